"""The commands and their options."""

import argparse

from brain import __version__
from brain.cli.parser import EXIT_CODES, Commands, Joined, Parser
from brain.decisions.model import QUESTION_KINDS

_HEADINGS = (
    ("start here", "demo init claim status release"),
    ("sessions and claims", "who start end renew handoff signal inbox log sync"),
    ("a human's decisions", "ask answer approve supervise notify"),
    ("trusted context", "audit revalidate scan distribute"),
    ("missions and pull requests", "check guardian mission lab"),
    ("agents and people", "agent mcp call ui"),
    ("setup", "install uninstall doctor import completion"),
)
_SCOPE = "a file, a folder, a glob, `.`, or a section such as docs/plan.md#Backend"
_MISSION = "default: the session's, or the one that the branch's commits name"


def build_parser(wanted: str = "") -> Parser:
    """With a `wanted` command, no more of it than that needs: the whole is a tenth of a run."""
    parser = Parser(
        prog="brain",
        usage="%(prog)s COMMAND [--json] [--help]",
        epilog=EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"git-brain {__version__}")
    parser.add_argument(
        "--manifest",
        action="store_const",
        dest="handler",
        const="tools.manifest",
        default=argparse.SUPPRESS,
        help="print the tools of `brain call`, with their JSON schemas",
    )
    parser.add_json()
    commands = Commands(parser, listed=False)
    for add in (
        _setup,
        _claims,
        _overview,
        _signals,
        _decisions,
        _supervisor,
        _context,
        _guardian,
        _missions,
        _lab,
        _agents,
    ):
        add(commands)
        if wanted in commands:
            return parser
    purpose = "Keep AI coding agents that share a repository out of each other's work."
    parser.description = f"{purpose}\n\n{commands.overview(_HEADINGS)}"
    return parser


def _whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _port(text: str) -> int:
    if _whole(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text} is not a port")
    return int(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _setup(commands: Commands) -> None:
    demo = commands.add("demo", "setup.demo", "watch two agents share a temporary repository")
    demo.add_argument("--keep", action="store_true", help="leave the folder, to explore it")
    init = commands.add(
        "init", "setup.init", "write the brain folder and workflows; install the hooks"
    )
    init.add_argument(
        "--actions-from", metavar="OWNER/REPO@REF", help="git-brain's repository on GitHub"
    )
    commands.add("install", "setup.install", "install the hooks in this clone, and sync")
    commands.add("uninstall", "setup.uninstall", "remove the hooks, restoring those found there")
    doctor = commands.add("doctor", "setup.doctor", "prove that the hooks and the ledger work")
    doctor.add_argument(
        "--repair", action="store_true", help="restore a deleted, rewound or corrupt ledger"
    )
    index = commands.add("import", "importing.import_index", "import a hand-kept BRAIN-INDEX.md")
    index.add_argument("file", metavar="FILE")


def _claims(commands: Commands) -> None:
    claim = commands.add_tool(
        "claim", "claims.claim", "claim scopes, all or none; exits 0 only if held"
    )
    claim.add_argument("scopes", nargs="+", metavar="SCOPE", help=_SCOPE)
    claim.add_argument("--ttl", metavar="TIME", help="such as 90m (default 2h, at most 8h)")
    claim.add_argument("--read", action="store_true", help="announce reading; blocks nobody")
    if_taken = claim.add_mutually_exclusive_group()
    if_taken.add_argument("--queue", action="store_true", help="if taken, queue and return")
    if_taken.add_argument("--wait", metavar="TIME", help="if taken, wait this long for it")
    if_taken.add_argument("--contest", action="store_true", help="if taken, have it arbitrated")
    claim.add_argument(
        "--offline", action="store_true", help="if the remote is unreachable, claim provisionally"
    )

    release = commands.add_tool(
        "release", "claims.release", "release claims; by default all of yours"
    )
    release.add_argument("scopes", nargs="*", metavar="SCOPE")
    release.add_argument("--now", action="store_true", help="do not wait for commits to land")
    release.add_argument("--session", metavar="ID", default="", help="release another session's")

    renew = commands.add_tool(
        "renew", "claims.renew", "give this session's claims their full time again"
    )
    renew.add_argument("--ttl", metavar="TIME", help="a new time to live")

    start = commands.add_tool(
        "start", "sessions.start", "start a session, or update this worktree's"
    )
    start.add_argument("--role", default="", help="what the session does in its team")
    start.add_argument("--mission", metavar="ID", default="", help="the mission it works on")
    for parser in (claim, start):
        parser.add_argument("--mode", metavar="M", help="the session's mode (default prod)")
        parser.add_argument("--intent", metavar="TEXT", default="", help="why; others see it")

    commands.add_tool("end", "sessions.end", "release this session's claims and end it")
    handoff = commands.add_tool(
        "handoff", "sessions.handoff", "give your claims to another session"
    )
    handoff.add_argument("session", metavar="SESSION")
    handoff.add_argument("--note", metavar="TEXT", default="", help="what it needs to know")


def _overview(commands: Commands) -> None:
    status = commands.add_tool(
        "status", "ledger.status", "show sessions, claims and open decisions"
    )
    who = commands.add_tool("who", "ledger.who", "show who has claimed these paths")
    who.add_argument("paths", nargs="+", metavar="PATH")
    log = commands.add_tool("log", "ledger.log", "show what happened, newest first")
    log.add_argument("-n", "--limit", type=_positive, default=50, metavar="N", help="default 50")
    for parser in (status, who, log):
        parser.add_argument("--no-sync", action="store_true", help="do not contact the remote")
    commands.add_tool(
        "sync", "ledger.sync", "send the outbox, fetch the ledger, free what has landed"
    )


def _signals(commands: Commands) -> None:
    signal = commands.add_tool("signal", "signals.send", "send a message to other sessions")
    signal.add_argument(
        "type",
        metavar="TYPE",
        help="READY_FOR_REVIEW, REVIEWED, BLOCKED_ON, HANDOFF, CHECKPOINT or INFO",
    )
    signal.add_argument("message", metavar="MESSAGE")
    signal.add_argument("--to", required=True, metavar="SESSION", help="or an instance, or `all`")
    signal.add_argument("--about", metavar="SCOPE", help="the scope that it concerns")
    inbox = commands.add_tool("inbox", "signals.inbox", "read the signals that wait for you")
    inbox.add_argument("--all", action="store_true", help="include those already read")


def _decisions(commands: Commands) -> None:
    ask = commands.add_tool("ask", "decisions.ask", "ask a human a question, or to allow a change")
    ask.add_argument("question", nargs="?", metavar="QUESTION")
    ask.add_argument("--change", nargs="+", metavar="PATH", help="ask to allow their staged change")
    ask.add_argument("--kind", type=str.lower, choices=QUESTION_KINDS, default=QUESTION_KINDS[0])
    ask.add_argument("--context", metavar="TEXT", default="", help="what led to the question")
    ask.add_argument("--impact", metavar="TEXT", default="", help="what depends on the answer")

    answer = commands.add("answer", "decisions.answer", "answer a decision (a human's step)")
    answer.add_argument("id", metavar="ID")
    answer.add_argument("answer", metavar="ANSWER", help="yes, no or defer (OUI, NON, DEFER)")

    approve = commands.add("approve", "decisions.approve", "allow a staged change (a human's step)")
    approve.add_argument("paths", nargs="+", metavar="PATH")
    for parser in (ask, approve):
        parser.add_argument("--ref", help="this branch's change, instead of the staged one")


def _supervisor(commands: Commands) -> None:
    supervise = commands.add(
        "supervise", "supervisor.supervise", "settle what can be, and ask a human the rest"
    )
    supervise.add_argument("--dry-run", action="store_true", help="print the plan; change nothing")
    supervise.add_argument("--watch", action="store_true", help="repeat until stopped")
    supervise.add_argument("--interval", metavar="TIME", help="between passes (default 30s)")

    notify = commands.add("notify", "supervisor.notify", "send one Telegram message")
    notify.add_argument("message", metavar="MESSAGE")
    notify.add_argument(
        "level",
        nargs="?",
        type=str.lower,
        choices=("urgent", "update", "info"),
        default="info",
        help="only urgent rings (default info)",
    )


def _context(commands: Commands) -> None:
    commands.add_tool("audit", "context.audit", "verify every entry; exits 1 if one is tampered")
    revalidate = commands.add(
        "revalidate", "context.revalidate", "vouch for entries as they are now (a human's step)"
    )
    revalidate.add_argument("paths", nargs="*", metavar="PATH", help="default: show each and ask")
    revalidate.add_argument("--all", action="store_true", help="every tampered entry, unasked")
    revalidate.add_argument(
        "--resign", action="store_true", help="sign again, with your key, what is trusted now"
    )
    revalidate.add_argument(
        "--tier", type=_whole, metavar="N", help="for a seal: 0 instructions (default), 1 reference"
    )
    revalidate.add_argument(
        "--allow-hidden", action="store_true", help="accept text that a reader cannot see"
    )

    scan = commands.add_tool("scan", "context.scan", "find the entries that fit a task")
    scan.add_argument("query", metavar="QUERY", nargs="+", action=Joined)
    scan.add_argument("--limit", type=_positive, default=10, metavar="N", help="default 10")

    distribute = commands.add(
        "distribute", "context.distribute", "give each agent the entries that fit its task"
    )
    distribute.add_argument("file", metavar="NODES_FILE", help="JSON or YAML; - for standard input")

    call = commands.add("call", "tools.call", "call a tool of `brain --manifest`; prints JSON")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument(
        "arguments", nargs="?", metavar="JSON", help="an object; - for standard input"
    )


def _guardian(commands: Commands) -> None:
    check = commands.add("check", "check.check", "say whether a change may land, as CI does")
    check.add_argument("--base", required=True, metavar="REF", help="what it would land on")
    check.add_argument("--head", default="HEAD", metavar="REF", help="the change (default HEAD)")
    check.add_argument("--pull-request", metavar="N", help="use its present base, from GitHub")
    check.add_argument("--mission", metavar="ID", help="default: those that its commits name")
    check.add_argument("--sarif", metavar="FILE", help="also write the findings there, as SARIF")

    guardian = commands.group("guardian", "write, validate and compare the guardian pack")
    init = guardian.add("init", "guardian.init", "write a starter pack")
    init.add_argument(
        "name", nargs="?", metavar="NAME", default="light", help="light (default) or standard"
    )
    _validate(guardian)
    diff = guardian.add_tool(
        "diff", "mission_guardian.diff", "show what the pack here grants or removes"
    )
    diff.add_argument("ref", metavar="REF", help="the commit to compare with")


def _validate(commands: Commands) -> None:
    validate = commands.add("validate", "guardian.validate", "list every finding about a pack")
    validate.add_argument(
        "folder", nargs="?", metavar="PACK_FOLDER", help="default: this repository's"
    )
    validate.add_argument("--strict", action="store_true", help="warnings count as errors")


def _missions(commands: Commands) -> None:
    mission = commands.group("mission", "take a mission through its pack's gates")
    new = mission.add_tool("new", "mission.new", "write a mission's first documents")
    new.add_argument("mission", metavar="ID")
    add = mission.add_tool("add", "mission.add", "write one more document from its template")
    add.add_argument("document", metavar="DOCUMENT", help="such as task, report or qa")
    add.add_argument("name", nargs="?", metavar="NAME", help="the task's id")
    status = mission.add_tool(
        "status", "mission_control.read_flowmap", "show the mode, the gates and the next step"
    )
    submit = mission.add_tool("submit", "mission.submit", "open the cards that are due")
    submit.add_argument("--again", action="store_true", help="also those that were turned down")
    packet = mission.add_tool("packet", "mission_control.read_packet", "print what a role is told")
    packet.add_argument("--role", metavar="R", help="default: the session's, or solo_agent")
    packet.add_argument("--task", metavar="TASK", help="the task to choose context for")
    dispatch = mission.add_tool("dispatch", "task.dispatch", "as leader, give a task to a session")
    dispatch.add_argument("--to", required=True, metavar="SESSION")
    take = mission.add_tool("take", "task.take", "as a solo agent, take a task")
    for parser in (status, submit, packet):
        parser.add_argument("mission", nargs="?", metavar="ID", help=_MISSION)
    for parser in (status, packet):
        parser.add_argument("--no-sync", action="store_true", help="do not contact the remote")
    for parser in (dispatch, take):
        parser.add_argument("task", metavar="TASK", help="the `id` of its document")
    for parser in (add, dispatch, take):
        parser.add_argument("--mission", metavar="ID", help=_MISSION)


def _lab(commands: Commands) -> None:
    lab = commands.group("lab", "try the work tree's pack on events and scenarios")
    lab.add_tool("registry", "lab.registry", "list the events, and who declares them")
    stream = lab.add_tool("stream", "lab.stream", "show the events of this branch and the ledger")
    stream.add_argument("-n", "--limit", type=_positive, metavar="N", help="default 50 of each")
    inspect = lab.add("inspect", "guardian.inspect", "say why each binding matches an event or not")
    inspect.add_argument("event", metavar="EVENT_JSON", help="the JSON itself, a file, or -")
    _validate(lab)
    scenarios = lab.add("scenarios", "guardian.scenarios", "dry-run, save or replay scenarios")
    scenarios.add_argument("action", nargs="?", choices=("run", "save", "replay"), default="replay")
    scenarios.add_argument(
        "words",
        nargs="*",
        metavar="ARGUMENT",
        help="run SCENARIO, or save NAME [SCENARIO]: a saved one's name, a file, or JSON",
    )


def _agents(commands: Commands) -> None:
    agent = commands.group("agent", "have Claude Code claim and check without being told")
    agent.add(
        "install", "agents.install", "add our hooks and MCP server to this project's settings"
    )
    agent.add("uninstall", "agents.uninstall", "take them out again")
    agent.add("hook", "agents.hook", "answer one of Claude Code's events, read from standard input")
    commands.add("mcp", "agents.mcp", "serve the tools over MCP, on standard input and output")
    ui = commands.add("ui", "agents.ui", "watch the team and its missions on a local page")
    ui.add_argument("--port", type=_port, default=0, metavar="N", help="default: any that is free")
    completion = commands.add(
        "completion", "agents.completion", "print a shell's completion script"
    )
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))
