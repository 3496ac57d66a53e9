import re
import sys

import pytest

from brain.cli.main import main
from brain.cli.parser import build_parser
from tests.terminal import on_terminal
from tests.world import POLICY

COMMANDS = """init install uninstall doctor demo sync log status who import start end claim release
renew handoff show signal inbox ask answer approve revalidate audit supervise notify scan distribute
land catch-up task run resume call check guardian mission lab agent mcp ui completion""".split()  # noqa: SIM905
FINDING_KEYS = {"code", "severity", "path", "line", "message", "hint"}


def test_every_command_has_help_and_json(world):
    listed = world.at(".").brain("--help").out
    for command in COMMANDS:
        assert re.search(rf"^ +{command}\b", listed, re.MULTILINE)
        assert "--json" in world.at(".").brain(command, "--help").out


def test_every_subcommand_has_help_and_json(capsys):
    groups = {
        "guardian": "init validate diff",
        "mission": "new add status submit packet dispatch take",
        "task": "add list take cancel",
        "agent": "install uninstall hook",
        "lab": "registry stream inspect validate scenarios",
    }
    for group, commands in groups.items():
        assert main([group]) == 2
        for command in commands.split():
            with pytest.raises(SystemExit):
                main([group, command, "--help"])
            assert "--json" in capsys.readouterr().out


def test_help_lists_every_command_once_and_five_first():
    parser = build_parser()
    listed = re.findall(r"(?m)^  ([a-z][a-z-]+) ", parser.format_help())
    assert listed[:5] == ["demo", "init", "claim", "status", "release"]
    assert sorted(listed) == sorted(COMMANDS) == sorted(parser._actions[-1].choices)


def test_completion_in_bash(world):
    script = """eval "$(brain completion bash)"; read -ra words <<<"$(complete -p brain)"
    COMP_LINE='brain mission di' COMP_POINT=16 COMP_TYPE=9; "${words[-2]}" brain; echo $COMPREPLY"""
    assert world.at(".").run("bash", "-c", script).out.strip() == "dispatch"


@pytest.mark.parametrize(("command", "module"), [("mcp", "mcp"), ("ui", "flask")])
def test_a_missing_extra_gets_one_line(command, module, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, module, None)
    assert main([command]) == 2
    assert capsys.readouterr().err.endswith(f"extra: pip install 'git-brain[{command}]'\n")


def test_git_brain_is_the_same_command(a):
    assert "Did you mean claim?" in a.git("brain", "clam", code=2).err
    a.inside("src").git("brain", "claim", "auth")
    assert a.claims() == [("src/auth/", "held")]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ([], "usage"),
        (["clam"], "usage"),
        (["claim"], "usage"),
        (["claim", "x", "--queue", "--contest"], "usage"),
        (["claim", "x", "../outside"], "outside-repository"),
        (["claim", "x", "--ttl", "90"], "bad-duration"),
        (["claim", "x", "--ttl", "9h"], "bad-duration"),
        (["claim", "x", "--wait", "soon"], "bad-duration"),
        (["ask"], "usage"),
        (["log", "-n", "0"], "usage"),
    ],
)
def test_bad_input_is_one_message_and_changes_nothing(world, command, code):
    solo = world.repository()
    done = solo.brain(*command, "--json", code=2)
    assert (done.json["ok"], done.codes, done.err) == (False, [code], "")
    assert set(done.json["findings"][0]) == FINDING_KEYS
    assert done.json["findings"][0]["hint"]
    assert (solo.git("for-each-ref").out, solo.session) == ("", None)


def test_an_unknown_option_is_named_with_a_guess_and_text_is_no_option(a):
    said = a.brain("claim", "--queu", code=2).err
    assert "no option --queu\n  next: Did you mean --queue? See `brain claim --help`" in said
    assert a.brain("help", "claim").out == a.brain("claim", "--help").out
    a.brain("ask", "--force=yes is it safe?")
    a.brain("claim", "--intent=--odd", "--", "--dashes")


def test_outside_a_repository(world):
    for command in ("status", "init", "doctor", "audit"):
        assert "git init" in world.at("home").brain(command, code=2).err


def test_a_broken_policy_names_its_file_and_line(a):
    a.write({POLICY: "language: en\nclaims: {ttl: 1h\n"})
    assert f"{POLICY}:2: " in a.brain("claim", "src/", code=2).err
    (finding,) = a.brain("doctor", "--json", code=1).json["findings"]
    assert (finding["path"], finding["line"]) == (POLICY, 2)


def test_two_brain_folders(a):
    a.write({"brain/brain-compose.yml": ""})
    assert a.brain("status", "--json", code=2).codes == ["two-brain-folders"]


def test_a_session_id_that_a_trailer_cannot_carry(a):
    assert "BRAIN_SESSION" in a.with_env(BRAIN_SESSION="one\ntwo").brain("claim", "x", code=2).err


def test_colour_only_on_a_terminal_and_never_from_users_text(a):
    a.brain("claim", "app/[id]/", "--intent", "[red]plain[/red] :smile:")
    coloured = on_terminal(a, "brain", "status")
    assert "\x1b[32mheld" in coloured
    assert "[red]plain[/red] :smile:" in coloured
    assert "\x1b" not in on_terminal(a.with_env(NO_COLOR="1"), "brain", "status")
    assert "\x1b" not in a.brain("status").text
