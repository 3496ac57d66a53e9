import pytest

from brain.context import kinds
from brain.context.foreign import read_foreign
from brain.context.layout import seal_path
from tests.terminal import on_terminal
from tests.world import PROJECT, entry

LOADED = {
    "AGENTS.override.md": "instructions",
    "web/GEMINI.md": "instructions",
    ".cursorrules": "rules",
    ".mcp.json": "settings",
    ".claude/rules/a/b.md": "rules",
    "web/.claude/agents/qa.MD": "subagents",
    ".claude/commands/git/ship.md": "commands",
    ".clinerules/hooks/PreToolUse": "settings",
    ".gemini/commands/plan.toml": "commands",
    ".claude/agent-memory/qa/MEMORY.md": "rules",
    ".claude/agent-memory/qa/flaky.md": "subagents",
    ".claude/workflows/ship.js": "settings",
    ".claude/loop.md": "commands",
    ".claude/launch.json": "settings",
    ".claude/scheduled_tasks.json": "settings",
    "REVIEW.md": "rules",
    ".gemini/.env": "settings",
    ".gemini/sandbox.Dockerfile": "settings",
    ".github/workflows/copilot-setup-steps.yml": "settings",
    "opencode.jsonc": "settings",
    "kit/.claude-plugin/plugin.json": "settings",
    "kit/agents/qa.md": "subagents",
    "prompts/tone.txt": "included",
}
PAGES = ["docs/gemini.md", "docs/CONTEXT.md", "src/agents/a.md", ".roo/rules/.DS_Store", "mcp.json"]
STRICT = "context: {require_seal: true, include: [prompts/]}\n"


def test_each_path_has_its_kind_and_the_shortcut_knows_them():
    found = {p: kinds.kind_of(p, LOADED.__contains__, ["prompts/"]) for p in [*LOADED, *PAGES]}
    assert found == LOADED | dict.fromkeys(PAGES, "")
    watched = kinds.telltales()
    assert [p for p in LOADED if not any(t in p.lower() for t in watched)] == list(LOADED)[-2:]
    assert not any(
        t in p for t in watched for p in ("src/app.py", "package.json", ".github/workflows/ci.yml")
    )


def test_the_manual_has_the_table():
    rows = (
        f"| {client} | "
        + "; ".join(f"{k}: " + ", ".join(f"`{g}`" for g in text.split()) for k, text in of.items())
        + " |\n"
        for client, of in kinds.LOADED.items()
    )
    assert "".join(rows) in (PROJECT / "docs/agent-files.md").read_text()


def test_a_required_seal_is_required_of_every_kind(world):
    a = world.project({"kit/.claude-plugin/plugin.json": "{}"}, policy=STRICT)
    for path in LOADED:
        a.git("reset", "-q", "--hard")
        assert f"{path}: this entry is unverified" in a.commit_refused({path: "x = 1\n"})
    a.write(dict.fromkeys(LOADED, "x = 1\n"))
    a.brain("revalidate", ".")
    a.commit({})


def test_adopting_shows_the_odd_first_and_then_each_kind(a):
    a.write({".claude/agents/a.md": "a\u202eb\n", ".claude/agents/b.md": "b\n", ".mcp.json": "{}"})
    a.write({"CLAUDE.local.md": "Mine.\n", ".gitignore": "CLAUDE.local.md\n"})
    shown = a.brain("revalidate", ".", "--dry-run", code=1).out
    assert shown.index("hidden text") < shown.index("settings") < shown.index("subagents")
    assert "would seal 2 entries" in on_terminal(a, "brain", "revalidate", ".", typed="n\n")
    assert not (a.path / ".brain/seals").exists()
    on_terminal(a, "brain", "revalidate", ".", typed="y\n")
    assert len(list((a.path / ".brain/seals").iterdir())) == 2


def test_settings_are_never_handed_out(a):
    secret = '{"deploy": "token"}'
    a.write(
        {".mcp.json": secret, ".claude/hooks/deploy.sh": secret, ".cursorrules": "Deploy token"}
    )
    (a.path / "GEMINI.md").symlink_to(".mcp.json")
    a.brain("revalidate", ".")
    a.write({"n.yml": "- {node_id: n, assigned_task: deploy token, floor: false}"})
    (bundle,) = a.brain("distribute", "n.yml", "--json").json["bundles"]
    assert [each["path"] for each in bundle["role_specific"]] == [".cursorrules"]


def test_what_may_hold_secrets_is_never_shown(world):
    def files(word):
        secret = [".gemini/.env", ".mcp.json", "prompts/keys.json", "prompts/.env.local"]
        return dict.fromkeys(secret, f"deploy {word}\n") | {script: f"echo {len(word)}\n"}

    script = ".claude/hooks/start.sh"
    a = world.project(files("walrus"), policy="context: {include: [prompts/]}\n")
    a.brain("revalidate", ".")
    a.commit({})
    a.git("push", "-q")
    a.stage(files("walrus-two"))
    assert "no question shows it" in a.brain("ask", "--change", ".mcp.json", code=1).text
    a.stage({".vscode/mcp.json": "walrus\n"})
    a.brain("ask", "--change", ".vscode/mcp.json", script, code=None)
    shown = [
        on_terminal(a.with_env(NO_COLOR="1"), "brain", "revalidate", typed="n\n" * 5),
        a.brain("audit", "--everywhere", code=1).text,
        world.remote.git("log", "-p", "brain-ledger").out,
    ]
    assert [("walrus" in text, "+echo 10" in text) for text in shown] == [(False, True)] * 3
    assert a.call("context.scan", query="deploy walrus")["results"] == []


@pytest.mark.parametrize("path", ["prompts/keys.json", ".netrc"])
def test_nor_is_it_shown_where_it_has_no_seal(world, path):
    a = world.project({path: "walrus\n"}, policy="context: {include: [prompts/]}\n")
    a.stage({path: "walrus-two\n"})
    shown = a.brain("show", a.brain("ask", "--change", path, "--json").json["id"]).out
    assert "it may hold secrets" in shown
    assert "walrus" not in shown + world.remote.git("log", "-p", "brain-ledger").out


def test_installing_says_when_it_needs_a_seal(a):
    assert "needs-seal" not in a.brain("agent", "install", "copilot", "--json").codes
    a.brain("revalidate", ".mcp.json")
    a.commit({})
    a.write({".claude/settings.json": "{}"})
    a.brain("revalidate", ".claude/settings.json")
    assert "`brain revalidate .claude/settings.json`" in a.brain("agent", "install").text


def test_a_memory_with_the_name_of_another_tool_s_file_stays_native(a):
    a.write({".brain/Memory/GEMINI.md": entry("Notes.\n")})
    assert a.brain("revalidate", "--all", "--json").json["written"] == [".brain/Memory/GEMINI.md"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_command_in_toml_is_read_as_one(encoding):
    data = 'description = "Plan it"\r\nprompt = """\r\nThink.\r\n"""\r\n'.encode(encoding)
    content, _ = read_foreign(data, ".gemini/commands/plan.toml")
    assert (content.description, content.body) == ("Plan it", "Think.\n")
    assert "not valid TOML" in read_foreign(b"prompt = ", ".gemini/commands/a.toml")[1][0].message


@pytest.mark.parametrize("staging", ["-u", "-A"])
def test_a_skill_s_untracked_files_may_be_added_or_left(a, staging):
    skill, output = "s/SKILL.md", "s/out.txt"
    a.commit({skill: "---\ndescription: d\n---\n"})
    a.write({skill: "---\ndescription: e\n---\n", output: "1\n"})
    a.brain("revalidate", "s")
    a.git("add", staging, ".")
    a.git("add", seal_path(".brain/", skill))
    a.git("commit", "-qm", "Reseal")
    assert a.brain("audit", "--json").codes == []
    a.write({output: "2\n"})
    a.brain("audit", code=0 if staging == "-u" else 1)
    assert "tampered" in a.commit_refused({})


def test_a_command_s_argument_hint_is_ordinary():
    text = b"---\r\nargument-hint: [file] | --all\r\ndescription: Lint\r\nroles: qa\r\n---\r\n"
    content, notes = read_foreign(text, ".claude/commands/lint.md")
    assert (content.description, content.roles, notes) == ("Lint", ("qa",), [])
