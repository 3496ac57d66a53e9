import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.config.agent_hooks import HOOKS_IN
from brain.setup.agents import json_text
from tests.agents.released import RELEASED_SETTINGS

CLIENTS = ("claude", "codex", "copilot", "gemini", "opencode", "cursor")
SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"
HOOK = "command -v brain >/dev/null || exec echo '{}'; brain agent hook"
THEIRS = {
    "permissions": {"deny": ["Read(caf\u00e9)"]},
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]
    },
}


def test_install_keeps_what_is_there_and_can_be_undone(a):
    original = "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n")
    a.write({SETTINGS: original})
    assert a.brain("agent", "install", "--json").json["written"] == [SETTINGS, SERVERS]
    merged = json.loads(a.read(SETTINGS)[1:])
    assert merged["permissions"] == THEIRS["permissions"]
    commands = [
        [group["hooks"][0]["command"] for group in groups] for groups in merged["hooks"].values()
    ]
    assert commands == [["lint", HOOK], *[[HOOK]] * 6]
    assert '\r\n\t"hooks"' in a.read(SETTINGS)
    assert a.brain("agent", "install", "--json").json["written"] == []
    a.brain("agent", "uninstall")
    assert (a.read(SETTINGS), (a.path / SERVERS).exists()) == (original, False)

    a.brain("agent", "install")
    a.write(a.replace(SETTINGS, '"lint"', '"lint --fix"'))
    a.brain("agent", "uninstall")
    assert json.loads(a.read(SETTINGS)[1:]) == json.loads(
        json.dumps(THEIRS).replace("lint", "lint --fix")
    )


def test_an_unreadable_file_changes_neither(a):
    for broken in ("{\n// comment\n}", '{"mcpServers": []}', '{"a": 1, "a": 2}'):
        a.write({SERVERS: broken})
        assert a.brain("agent", "install", "--json", code=2).codes == ["bad-json"]
        assert (a.read(SERVERS), (a.path / ".claude").exists()) == (broken, False)


@pytest.mark.parametrize("text", ["{\n// ours\n}", '{\n"a": 1,\n}'])
def test_what_plain_json_does_not_have_is_named(a, text):
    a.write({SETTINGS: text})
    named = "comment" if "//" in text else "trailing comma"
    assert f"with no {named}: line 2" in a.brain("agent", "install", code=2).text


def test_a_file_that_is_linked_for_two_clients_stays_too(a):
    a.brain("agent", "install", "claude")
    (a.path / ".cursor").mkdir()
    (a.path / ".cursor/mcp.json").symlink_to(f"../{SERVERS}")
    a.brain("agent", "install", "cursor")
    a.brain("agent", "uninstall", "cursor")
    assert "git-brain" in a.read(SERVERS)


def test_a_server_entry_of_the_user_s_own_is_never_removed(a):
    own = json.dumps({"mcpServers": {"git-brain": {"command": "/opt/brain", "args": ["mcp"]}}})
    a.write({SERVERS: own})
    for command in ("install", "uninstall"):
        a.brain("agent", command)
        assert a.read(SERVERS) == own


CODEX = ".codex/config.toml"
AS_PEOPLE_SAVE_THEM = {
    SERVERS: '{"mcpServers":{"db":{"command":"db","args":["\\u00e9",1.50]}}}',
    ".gemini/settings.json": '{\r\n\t// ours\r\n\t"hooks": {},\r\n'
    '\t"ui": {"a": "//"}, // last\r\n}\r\n',
    ".codex/config.toml": '# ours\r\nmodel = "x"\r\n\r\n[mcp_servers.db]\r\n'
    "command   = 'db' # why\r\n",
    "opencode.jsonc": '/* top */ {\n    "mcp": {\n        // none yet\n    }\n}',
    ".cursor/hooks.json": '{ "version": 1, "hooks": { "preToolUse": [ { "command": "x" } ] } }\n',
}


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(char in rest for char in part)


@pytest.mark.parametrize("has_receipts", [True, False])
def test_every_client_s_files_only_gain_our_entries(world, a, has_receipts):
    a.commit(AS_PEOPLE_SAVE_THEM)
    exclusions = a.read(".git/info/exclude")
    written = a.brain("agent", "install", *CLIENTS, "--json").json["written"]
    assert sorted(written) == sorted(a.git("ls-files", "-mo", "--exclude-standard").out.split())
    for path, original in AS_PEOPLE_SAVE_THEM.items():
        assert is_subsequence(original, a.read(path)), a.read(path)
    assert list(tomllib.loads(a.read(".codex/config.toml"))["mcp_servers"]) == ["db", "git-brain"]
    assert a.brain("agent", "install", *CLIENTS, "--json").json["written"] == []

    for receipt in () if has_receipts else (a.path / ".git/brain").glob("agent-*"):
        receipt.unlink()  # as in a teammate's clone
    a.brain("agent", "uninstall", *CLIENTS)
    changed = a.git("status", "--porcelain", "--ignored", "--", ":!.brain").out
    assert a.read(".git/info/exclude") == exclusions
    if has_receipts:
        assert changed == ""
    else:
        assert "??" not in changed
        assert [a.read(p) == AS_PEOPLE_SAVE_THEM[p] for p in (SERVERS, ".cursor/hooks.json")] == [
            True
        ] * 2
        assert not any("brain" in a.read(path) for path in AS_PEOPLE_SAVE_THEM)
        assert (
            "// last" in a.read(".gemini/settings.json"),
            "none yet" in a.read("opencode.jsonc"),
        ) == (True, True)


def test_a_file_that_two_clients_use_stays_until_the_last_goes(a):
    a.brain("agent", "install", "Claude,copilot")
    assert "Still set up: copilot" in a.brain("agent", "uninstall").out
    assert "git-brain" in a.read(SERVERS)
    a.brain("agent", "uninstall", "copilot")
    assert a.git("status", "--porcelain").out == ""
    assert "Did you mean codex?" in a.brain("agent", "install", "codx", code=2).text


def test_doctor_says_who_is_guarded_and_the_first_release_s_files_are_completed(a):
    a.commit(RELEASED_SETTINGS | {".gemini/settings.json": "{}"})
    said = a.brain("doctor").text
    assert ("Claude Code is set up" in said, "brain agent install gemini" in said) == (True, True)
    assert "agent-incomplete" in a.brain("doctor", "--json").codes
    assert a.brain("agent", "install", "claude", "codex", "--json").json["written"][0] == SETTINGS
    matchers = [group["matcher"] for group in json.loads(a.read(SETTINGS))["hooks"]["PreToolUse"]]
    assert matchers == ["Write|Edit|MultiEdit|NotebookEdit|Bash", "mcp__git-brain__.*"]
    assert "agent-incomplete" not in a.brain("doctor", "--json").codes
    assert "`/hooks`" in a.brain("doctor").text
    a.brain("agent", "uninstall")
    assert not (a.path / ".claude").exists()


def test_a_plugin_of_the_user_s_own_is_not_overwritten(a):
    a.write({".opencode/plugins/git-brain.js": "mine\n"})
    assert "did not write it" in a.brain("agent", "install", "opencode", code=2).text
    assert not (a.path / "opencode.json").exists()


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a/*",]}\\ \n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/"), inner, max_size=3),
)


@given(st.dictionaries(st.text("ab/"), VALUES, max_size=4), st.sampled_from([None, 0, 2, "\t"]))
def test_adding_an_entry_and_removing_it_gives_the_same_text(settings, indent):
    text = json.dumps(settings, indent=indent)
    added = json_text.added(text, ["hooks", "start"], {"c": 1}, as_item=True)
    assert json.loads(added) == settings | {"hooks": {"start": [{"c": 1}]}}
    assert json_text.removed(added, ["hooks"]) == text


@pytest.mark.parametrize("later", ["# notes\n", "\n# keep me\n[x]\na = 1\n"])
def test_what_was_added_after_our_table_stays(a, later):
    a.brain("agent", "install", "codex")
    a.write({CODEX: a.read(CODEX) + later})
    a.brain("agent", "uninstall", "codex")
    assert a.read(CODEX) == later


def test_a_server_that_was_entered_by_hand_is_completed_and_given_back(a):
    by_hand = '[mcp_servers.git-brain]\ncommand = "brain"\nargs = ["mcp"]\n'
    a.write({CODEX: by_hand})
    a.brain("agent", "install", "codex")
    assert 'default_tools_approval_mode = "approve"' in a.read(CODEX)
    a.brain("agent", "uninstall", "codex")
    assert a.read(CODEX) == by_hand


def test_settings_that_would_guard_nothing_are_named(a):
    off = {SETTINGS: '{"disableAllHooks": true}', ".gitignore": ".cursor/hooks.json\n"}
    a.write(off | {".gemini/settings.json": '{"hooksConfig": {"enabled": false}}'})
    for command in (["agent", "install", "claude", "gemini", "cursor"], ["doctor"]):
        codes = a.brain(*command, "--json").codes
        assert (codes.count("agent-hooks-off"), codes.count("agent-settings-ignored")) == (2, 1)


def test_an_ignored_file_may_hold_a_token_and_nobody_is_told_to_commit_it(a):
    servers = {"mcpServers": {"db": {"command": "db", "env": {"TOKEN": "made-up"}}}}
    a.write({".gitignore": f"{SERVERS}\n", SERVERS: json.dumps(servers)})
    installed = a.brain("agent", "install", "--json")
    assert (installed.json["written"], SERVERS in installed.json["local"]) == ([SETTINGS], True)
    for said in (installed.text, a.brain("doctor").text):
        assert ("git ignores this file" in said, "git add" in said) == (True, False)
    assert (a.path / f".git/brain/agent-{SERVERS}").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("client", CLIENTS)
def test_a_generator_that_drops_our_hooks_is_noticed(world, a, client):
    def is_told(done):
        return f"{HOOKS_IN[client]}: git-brain's hooks have gone" in done.text

    a.brain("agent", "install", client)
    assert not is_told(a.commit({}))
    a.git("push", "-q")
    a.git("switch", "-qc", "generated")
    teammate = world.clone("teammate")
    for checkout in (a, teammate):
        checkout.write({HOOKS_IN[client]: "{}\n"})
        assert is_told(checkout.brain("doctor"))
    assert is_told(a.commit({}))
    assert is_told(a.brain("check", "--base", "origin/main"))
    assert is_told(a.brain("doctor"))
    a.brain("agent", "uninstall", client)
    assert not is_told(a.brain("doctor"))


def test_codex_no_longer_requires_the_server(a):
    a.brain("agent", "install", "codex")
    present = a.read(CODEX)
    for command in ("install", "uninstall"):
        a.write({CODEX: present + "required = true\n"})
        a.brain("agent", command, "codex")
        assert a.read(CODEX) == present if command == "install" else not (a.path / CODEX).exists()


def test_claude_s_local_file_follows_the_committed_one_so_that_no_hook_runs_twice(a):
    a.brain("agent", "install")
    local = ".claude/settings.local.json"
    a.write({local: a.read(local).replace(HOOK, "brain agent hook")})
    a.agent_hook("SessionStart", source="startup")
    assert a.read(local) == a.read(SETTINGS)
