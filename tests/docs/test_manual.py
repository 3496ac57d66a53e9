"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re
import shlex

import pytest

from brain.cli.index import all_commands
from brain.cli.reference import reference
from brain.commands.arguments import parameters_of
from brain.config.parser import parse_local_settings, parse_policy
from brain.config.policy import Policy
from tests.guardian.missions import land, light_task
from tests.guardian.packs import FOLDER
from tests.world import POLICY, PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
# These serve until stopped, start a client or install the project; other tests cover them.
NOT_RUN = r"(scripts/|pip |\.venv/|RACE_ROUNDS|brain (ui|demo|run|resume)\b)"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (PROJECT / page).read_text())


def run(checkout, page, before=None):
    """Each line of its shell examples, in order. `before` does what a reader would, by line."""
    ran = []
    for line in "".join(blocks(page, "sh")).splitlines():
        for start, step in (before or {}).items():
            if line.startswith(start):
                step()
        if line.startswith("brain answer"):
            asked = checkout.status()["decisions"][0]["id"]
            line = re.sub(r"answer \S+", f"answer {asked}", line)
        if not re.match(NOT_RUN, line):
            ran.append(checkout.run("bash", "-ec", line.replace("/tmp/", "../")))
    assert ran
    return ran


def test_the_readme(world):
    a = world.project(init=False)
    tested = "landing: {test: 'true'}\n"
    run(a, "README.md", {"brain task add": lambda: land(a, {POLICY: a.read(POLICY) + tested})})


def test_signatures(world, a):
    (world.root / "home/.ssh").mkdir()
    a.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", world.root / "home/.ssh/id_ed25519")
    a.write({".brain/Memory/deploys.md": blocks("docs/context.md", "markdown")[0]})
    a.brain("revalidate", "--all")
    run(a, "docs/signatures.md")
    assert a.audit() == {".brain/Memory/deploys.md": "trusted"}


def test_the_guardian_and_the_lab(world, a):
    plan = {".brain/missions/greet/task.md": light_task("greet")}
    run(a, "docs/guardian.md", {"brain mission take": lambda: a.write(plan)})
    exec(blocks("docs/guardian.md", "python")[0], add_on := {})
    assert add_on["CATALOGUE"].provider == "sql"

    other = world.repository()
    other.brain("guardian", "init", "standard")
    assert "workflows: match" in run(other, "docs/lab.md")[0].out
    other.write({"scenario.yml": blocks("docs/lab.md", "yaml")[0]})
    other.brain("lab", "scenarios", "run", "scenario.yml")


def test_the_sample_pack(a):
    texts = dict.fromkeys([FOLDER + "task.md", FOLDER + "layers/everyone.md"], "Text.\n")
    a.write({FOLDER + "pack.yml": blocks("docs/packs.md", "yaml")[0], "src/db/1.sql": ""} | texts)
    a.brain("guardian", "validate", "--strict")


def test_the_other_pages(a):
    for page in (
        "agents",
        "check",
        "claims",
        "context",
        "decisions",
        "ledger",
        "sharing",
        "supervisor",
        "tools",
    ):
        run(a, f"docs/{page}.md")
    a.run("python", "-c", blocks("docs/tools.md", "python")[0])


def test_the_configuration_shown_is_the_default():
    policy, local = (block.encode() for block in blocks("docs/configuration.md", "yaml"))
    assert parse_policy(policy, "p") == Policy(
        default_branch="main", ledger_remote="origin", auto="exclusive"
    )
    assert parse_local_settings(local, "l") == ("laptop", "dev", {}, ())


def test_the_command_reference_has_not_drifted():
    assert (PROJECT / "docs/commands.md").read_text() == reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_prose_exist_and_links_lead_somewhere(page):
    options = {
        " ".join(["brain", *c.words]): {"--json", *(p.flags[-1] for p in parameters_of(c.input))}
        for c in all_commands()
    }
    text = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    for example in re.findall(r"`(brain [a-z][^`]*)`", text):
        words = shlex.split(example)
        known = [
            name
            for name in options
            if f"{name} ".startswith(f"{example} ") or f"{example} ".startswith(f"{name} ")
        ]
        assert known, example
        assert {word for word in words if word.startswith("--")} <= options[known[0]], example
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
