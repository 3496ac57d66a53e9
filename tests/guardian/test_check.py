"""The pull request check, on the checkout that GitHub makes."""

import json
import re

from markdown_it import MarkdownIt

from tests.guardian.missions import MISSION, approve, land, report, sample_pack
from tests.guardian.packs import FOLDER, PACK
from tests.keys import SIGNERS, Key
from tests.pull_requests import errors, merge_ref_checkout, verdict
from tests.world import POLICY, TOKEN, entry

MEMORY = ".brain/Memory/deploys.md"


def test_a_trespass_that_skipped_the_hooks_fails_until_the_claim_is_gone(world, a, intruder):
    intruder.commit({TOKEN: "trespass\n", POLICY: "ledger: {branch: elsewhere}\n"}, "--no-verify")
    assert verdict(world, intruder) == ["claim-conflict", "invariant-unapproved"]
    intruder.git("checkout", "origin/main", POLICY)
    intruder.commit({})
    a.brain("release")
    world.remote.script("hooks/pre-receive", "#!/bin/sh\n! grep -q brain-ledger\n")
    assert verdict(world, intruder) == []


def test_the_holder_s_own_work_passes(world, a, intruder):
    a.commit({TOKEN: "mine\n"})
    assert verdict(world, a) == []


def test_a_tampered_entry_fails_even_if_it_was_sealed_after_the_fork(world, a):
    land(a, {"AGENTS.md": "Be careful.\n"})
    author = world.clone("author", install=False)
    a.brain("revalidate", "AGENTS.md")
    land(a, {})
    author.commit({"AGENTS.md": "Be quick.\n"})
    assert verdict(world, author) == ["entry-tampered"]
    author.git("pull", "-q", "--no-edit")
    author.brain("revalidate", "AGENTS.md")
    author.commit({})
    assert verdict(world, author) == []


def test_adding_one_s_own_key_earns_nothing(world, a, owner):
    author, key = world.clone("author", install=False), Key(world, "author")
    author.write({SIGNERS: owner.line() + key.line(), MEMORY: entry()})
    (world.root / "mine").write_text(key.line())
    author.git("config", "brain.signers", world.root / "mine")
    key.at(author).brain("revalidate", "--all")
    author.stage({})
    key.at(author).brain("approve", SIGNERS)
    author.commit({})
    assert verdict(world, author) == ["entry-tampered", "invariant-unapproved"]

    author.git("config", "--unset", "brain.signers")
    owner.at(author).brain("revalidate", MEMORY)
    author.commit({})
    assert verdict(world, author) == ["invariant-unapproved"]
    owner.at(a).brain("approve", SIGNERS, "--ref", author.rev())
    assert verdict(world, author) == []


def test_relaxing_the_pack_changes_nothing_for_the_change_itself(world, tasking):
    author = world.clone("author", install=False)
    relaxed = sample_pack(PACK.replace("merge: [reported, work_accepted]", "merge: []"))
    author.commit(relaxed | {TOKEN: "work\n"}, message="Work\n\nBrain-Mission: login")
    assert verdict(world, author) == ["gate-fail", "gate-waiting", "invariant-unapproved"]
    tasking.brain("approve", FOLDER, "--ref", author.rev())
    author.commit({MISSION + "reports/auth.md": report("auth")})
    approve(author, tasking)
    assert verdict(world, author) == []


def test_a_changed_pack_has_its_scenarios_replayed(tasking):
    tasking.commit({FOLDER + "scenarios/s.yml": "expect: {mode: done}\n"}, "--no-verify")
    assert errors(tasking) == ["invariant-unapproved", "scenario-failed"]


def test_an_outsider_s_change_needs_one_yes_which_still_holds_days_later(world, tasking):
    outsider = world.clone("outsider", install=False)
    outsider.commit({TOKEN: "a fix\n", "src/db/1.sql": "select 1\n"})
    assert verdict(world, outsider) == ["card-waiting", "mission-missing"]
    tasking.brain("approve", ".", "--ref", outsider.rev())
    land(tasking, {"src/billing/invoice.py": "total = 1\n"})

    def days_later(checkout, *words):
        skip = "import sys, time; now = time.time; time.time = lambda: now() + 9 * 86400;"
        checkout.run(
            "python", "-c", f"{skip}from brain.cli.main import main; sys.exit(main())", *words
        )

    days_later(tasking, "supervise")
    days_later(merge_ref_checkout(world, outsider), "check", "--base", "origin/main")
    (outsider.path / TOKEN).chmod(0o755)
    outsider.commit({})
    assert "mission-missing" in verdict(world, outsider)


def test_none_of_the_head_s_code_is_run(world, tasking):
    author = world.clone("author", install=False)
    trap = f"open({str(world.root / 'ran')!r}, 'w')\n"
    modules = ("brain/__init__.py", "yaml.py", "pydantic.py", "sitecustomize.py", "trap.py")
    add_on = {"t-1.dist-info/entry_points.txt": "[git_brain.events]\nt = trap:X\n"}
    author.commit(dict.fromkeys(modules, trap) | add_on)
    assert verdict(world, author) == []
    assert not (world.root / "ran").exists()


def test_what_cannot_be_fetched_is_reported_and_never_passed(world, a):
    a.commit({TOKEN: "work\n"})
    runner = merge_ref_checkout(world, a)
    assert runner.brain("check", "--base", "nowhere", "--json", code=2).codes == ["unknown-ref"]
    runner.git("fetch", "-q", "--depth=1", "origin", "main")
    world.go_offline()
    runner.brain("check", "--base", "origin/main", code=3)
    base = runner.rev("origin/main")
    runner.git("remote", "remove", "origin")
    assert runner.brain("check", "--base", base, "--json", code=3).codes == ["history-missing"]


def test_an_author_s_text_forges_no_command_and_breaks_no_summary(world, tasking):
    hostile = "x\n::error::forged ##[error]forged | <img src=x> [a](b) ```,%0A"
    tasking.with_env(BRAIN_SESSION="holder").brain("claim", "src/auth/", "--intent", hostile)
    author = world.clone("author", install=False)
    files = {
        f"src/auth/{hostile}.py": "1\n",
        f"{MISSION}reports/{hostile}.md": "---\ntask: auth\n---\n",
    }
    relaxed = sample_pack(PACK.replace("May {path} change?", json.dumps(hostile)[1:-1]))
    author.commit(files | relaxed, message="Work\n\nBrain-Mission: login")
    page, sarif = world.root / "summary", world.root / "out.sarif"
    on_github = author.with_env(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(page))
    log = on_github.brain("check", "--base", "origin/main", "--sarif", sarif, code=1).text

    commands = [line for line in log.splitlines() if line.lstrip().startswith("::")]
    assert all(re.fullmatch(r"::error (file=[^,:]+,line=1,)?title=[^,:]+::.+", c) for c in commands)
    assert (len(commands), "##[" in log) == (3, False)
    html = MarkdownIt("commonmark").enable("table").render(page.read_text())
    assert ("<img" in html, "<a " in html, html.count("<table>"), html.count("<pre>")) == (
        False,
        False,
        2,
        2,
    )
    assert html.split("</table>")[0].count("<tr>") == 3
    for expected in (
        "Waiting for a human",
        "flowchart LR",
        f"--head {author.rev()}",
        "Changes to the pack",
    ):
        assert expected in html
    results = json.loads(sarif.read_text())["runs"][0]["results"]
    assert [r["ruleId"] for r in results] == [
        "claim-conflict",
        "invariant-unapproved",
        "gate-waiting",
    ]
