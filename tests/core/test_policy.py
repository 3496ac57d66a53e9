import pytest

from brain.config.file_types import declared_type
from brain.config.parser import parse_local_settings, parse_policy
from brain.config.policy import Policy, SessionMode
from brain.core.errors import BadInput
from brain.core.times import parse_duration

INHERITED = """\
version: "0.5"
feature_sets: {free: {agents: [a, b]}}
detectmode: {default: prod}
changelog:
  - {version: 0.1, date: 2026-03-14}
modes:
  prod: &base
    description: Everyday work
    permissions: {invariant: confirm, contexte: confirm, reference: write,
      personnel: false, forge: 1}
  review:
    <<: *base
    read_only: yes
"""


def parse(text):
    return parse_policy(text if isinstance(text, bytes) else text.encode(), "policy.yml")


def test_an_empty_file_means_the_defaults():
    assert parse("# nothing\n") == parse("claims:\nmodes:\n") == Policy()


def test_keys_of_other_tools_are_accepted_in_silence():
    policy = parse(INHERITED)
    granted = {
        "invariant": "confirm",
        "context": "confirm",
        "reference": "write",
        "personal": "false",
    }
    assert policy.modes == {
        "prod": SessionMode(False, granted),
        "review": SessionMode(True, granted),
    }
    assert policy.warnings == ()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffclaims:\r\n  ttl: 90m\r\n  require: true\r\n".encode(),
        "claims: {ttl: 1h30m, require: True}".encode("utf-16"),
        "# r\u00e8gles\nClaims:\n  TTL: 90M\n  Require: YES\n".encode(),
        b"---\nclaims:\n  ttl: '90m'\n  require: true\n...\n",
    ],
)
def test_ordinary_files_read_like_clean_ones(saved):
    assert parse(saved) == Policy(claim_ttl=5400, require_claims=True)


def test_a_near_miss_is_warned_of():
    (warning,) = parse("version: 1\ninvariant: [a]\n").warnings
    assert (warning.line, warning.hint) == (2, "Did you mean `invariants`?")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("language: en\npriority: [dev\nmodes: {}\n", 2, "not valid YAML"),
        ("claims:\n\tttl: 1h\n", 2, "not valid YAML"),
        ("language: en\nlanguage: fr\n", 2, "twice"),
        ("- a\n", 1, "key: value"),
        ("language: de\n", 1, "cannot be 'de'"),
        ("priority: dev\n", 1, "must be a list"),
        ("claims:\n  ttl: 90\n", 2, "not a duration"),
        ("claims:\n  ttl: 9h\n", 2, "8h"),
        ("modes:\n  prod:\n    permissions: {invariant: confrim}\n", 3, "cannot be 'confrim'"),
        ("ledger: {branch: --force}\n", 1, "does not allow"),
        ("default_branch: main\nledger: {branch: main}\n", 2, "of its own"),
        ("a: " + "[" * 100 + "]" * 100, 1, "64 levels"),
    ],
)
def test_errors_name_the_file_and_the_line(text, line, words):
    with pytest.raises(BadInput, match=words) as caught:
        parse(text)
    assert (caught.value.finding.path, caught.value.finding.line) == ("policy.yml", line)


def test_an_alias_bomb_is_refused():
    lines = ["k0: &k0 [x, x]"] + [f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}]" for n in range(1, 40)]
    with pytest.raises(BadInput, match="100,000 nodes"):
        parse("\n".join(lines))


def test_the_local_file():
    settings = parse_local_settings(b"instance: laptop\nmode: Dev\nkernel_path: /x\n", "local.yml")
    assert (settings.instance, settings.mode, settings.warnings) == ("laptop", "dev", ())


@pytest.mark.parametrize(
    ("text", "seconds"), [("45s", 45), ("90M", 5400), ("1h 30m", 5400), ("1.5h", 5400)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "90", "0s", "-5m", "2d", "m", "1e9s", "soon"])
def test_bad_durations(text):
    with pytest.raises(BadInput):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# T\n\n> **Type :** Invariant \u2014 ne pas modifier\n", "invariant"),
        ("\ufeff> **Type\u00a0:** R\u00e9f\u00e9rence\r\n", "reference"),
        ("> **type:** personal\n", "personal"),
        ("> **Type**: Context\n", "context"),
        ("```\n> **Type :** Invariant\n```\n", None),
        ("> **Type :** Orchestrateur\n", None),
        ("\n" * 100 + "> **Type :** Invariant\n", None),
    ],
)
def test_declared_types(text, expected):
    assert declared_type(text.encode()) == expected
