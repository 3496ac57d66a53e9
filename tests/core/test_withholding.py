import time

import pytest

from brain.core.withholding import WITHHELD, whole_words, withhold

# Made up, and written in pieces so that no scanner takes this file for a leak.
RANDOM = "q7Zk2Lm9Xw4Rt8Vb1Nc6Yh3Jd5Fg0PsAeUiO"
COMMIT = "1b0a54e9c3d7f2a8b6e4051d9c7a3f8e2b6d4c10"
KEY = "-----BEGIN RSA PRIVATE" + " KEY-----\nshort\nlines\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("use {} now", "ghp_" + RANDOM),
        ("use {} now", "ghp_" + "a" * 36),
        ("{}, then", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("{}", "sk_live_" + "a1" * 30),
        ("la clé est {}.", "sk-ant-api03-" + RANDOM + "_" + RANDOM[::-1]),
        ("{}", "xoxb-" + "1234567890-1234567890-" + RANDOM[:24]),
        ("{}", "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0." + "abc-def"),
        ("aws {}", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYz8Qw3Lk9Tm"),
        ("cannot reach https://{}@example.com/r.git", "me:p@ss!word"),
        ("https://{}@example.com/r.git", COMMIT),
        ('+DB_PASSWORD = "{}"', "correct horse"),
        ('{{"password": "{0}", "api_key": "{0}"}}', "hunter"),
        ("export DB_PASSWORD={}", "hun$ter"),
        ("password: {}", "hunter22"),
        ("API_TOKEN={}", COMMIT),
        ("Authorization: Bearer {}", COMMIT),
        ("Authorization: Basic {}", "dXNlcjpodW50ZXIy"),
        ("use {} now", "sk-" + COMMIT[:32]),
        ("use {} now", "sk-or-v1-" + COMMIT),
        ("use {} now", "sk-proj-" + RANDOM + "-" + RANDOM),
        ("use {} now", "sk_test_" + COMMIT[:24]),
        ("use {} now", "xapp-1-A0123ABCDEF-" + "1234567890123-" + COMMIT),
        ("use {} now", "github_pat_" + RANDOM[:22] + "_" + RANDOM),
        ("use {} now", "hf_" + "abcdefghijKlmnopqrstUvwxyzabcdefgh"),
        ("use {} now", "AIza" + "Syabcdefghij-klmnopqrst_uvwxyzabcde"),
        ("+HEROKU_TOKEN={}", "550e8400-e29b-41d4-a716-446655440000"),
        ("export APP_KEY='{}'", "base64:abc123def456"),
        ("curl -u admin:{}", "Pa55w0rdZq9"),
        ("run `curl -sSu me@example.com:{}` again", "hun!ter"),
        ("curl -X POST --user 'admin:{}' localhost", "correct horse"),
        ('curl --proxy-user "admin:{}" localhost', "hunter"),
        ("+  -u admin:{} \\", "hunter"),
        ("mysql --password {} shop", "hunter22"),
        ("before\n{}\nafter", KEY),
        ("cut short: {}", KEY[:40]),
        ("x " * 250 + "{}" + " x" * 500, "AKIA" + "IOSFODNN7EXAMPLE"),
    ],
)
def test_a_secret_goes_whole_and_nothing_else_does(around, secret):
    assert withhold(around.format(secret)) == around.format(WITHHELD)
    assert withhold(around.format(WITHHELD)) == around.format(WITHHELD)


@pytest.mark.parametrize(
    "text",
    [
        f'Revert "{COMMIT}": see key {COMMIT}; blob={COMMIT}',
        "pass sess-20261229-1724-rotate-auth-tokens-3fa9c1 the claim c-7k3f9qa2mn: d-7k3f9qa",
        "src/components/UserProfile/AvatarUploadV2Dialog.test.tsx, build/Assets/" + COMMIT,
        "Fix the password: reset flow. The secret: nobody knows; key: src/auth/token2.py",
        "Déploiement : le mot de passe est secret ; « l'équipe » s'en occupe dès aujourd'hui",
        'password = read_password(file2); api_key = os.environ["KEY"]; secret: ${SECRET_1}',
        "ssh://git@example.com:22/team/service.git at 8.8.8.8, PWD=/home/me",
        "id: 550e8400-e29b-41d4-a716-446655440000 APARTMENTS12",
        "MAX_TOKEN=100000 SORT_KEY=created_at_desc SSH_KEY=/home/me/id_ed25519 GH_TOKEN=$TOKEN_2",
        f"sk-learn-pipeline-refactoring-v2, task-{COMMIT}, and a --password option",
        "docker run -u node:staff app; git push -u origin main:main",
        'curl -u admin:$PASSWORD localhost; curl -u "$NAME:$PASSWORD" localhost',
        "me ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + RANDOM,
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert withhold(text) == text


def test_text_is_not_cut_inside_a_word():
    assert [whole_words("use abcdef now", n) for n in (9, 10, 14)] == [
        "use",
        "use abcdef",
        "use abcdef now",
    ]


@pytest.mark.parametrize(
    "unit", ["pwd", "//", "eyJ", "password=", "://:", "sk_", "TOKEN=", "_KEY=a:", "curl -u"]
)
def test_the_longest_message_is_filtered_quickly(unit):
    started = time.process_time()
    withhold(unit * (16_384 // len(unit)))
    assert time.process_time() - started < 3
