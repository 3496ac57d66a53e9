"""MYSECRETS, `notify`, and `doctor`'s look at the bot."""

import pytest

from tests.bot_api import GROUP, OWNER, TOKEN


@pytest.fixture
def user(a, telegram):
    return a.with_env(**telegram.env)


def test_notify_rings_only_when_urgent(world, telegram):
    outside = world.at("home").with_env(**telegram.env)
    for level in (["urgent"], ["update"], []):
        outside.brain("notify", "<b>Disk</b> is full", *level)
    assert [text[0] for text in telegram.texts()] == ["🔴", "✅", "💬"]
    assert [message["text"] for message in telegram.rings] == [
        "🔴 BRAIN ESCALATION\n<b>Disk</b> is full"
    ]
    assert "BRAIN_TELEGRAM_TOKEN" in world.at("home").brain("notify", "x", code=2).err


def test_secrets_come_from_a_file_only_if_git_ignores_it(a, telegram):
    secrets = (
        f"\ufeff## brain-supervisor\r\nexport BRAIN_TELEGRAM_TOKEN='{TOKEN}'\r\n"
        f"BRAIN_TELEGRAM_CHAT_ID = {OWNER}  # me\r\nOTHER=1\r\n"
    )
    user = a.with_env(BRAIN_TELEGRAM_API=telegram.env["BRAIN_TELEGRAM_API"], no_proxy="127.0.0.1")
    a.write({"MYSECRETS": secrets})
    assert user.brain("notify", "x", "--json", code=2).codes == ["secrets-not-ignored"]
    a.write({"MYSECRETS": None, ".brain/MYSECRETS": secrets})
    a.worktree("linked").with_env(**user.env).brain("notify", "x")
    a.git("add", "-f", ".brain/MYSECRETS")
    user.brain("notify", "x", code=2)
    assert len(telegram.sent) == 1


def test_half_a_setup_is_an_error_after_the_rest_of_the_pass(user):
    assert (
        "CHAT_ID is not set"
        in user.with_env(BRAIN_TELEGRAM_CHAT_ID="").brain("supervise", code=2).err
    )
    assert user.status()["supervisor"]["last_run"]


def test_doctor_checks_the_bot_and_finds_the_chat_id(user, telegram):
    assert user.brain("doctor", "--json").codes == []
    telegram.type("/start")
    for chat in ("", "99"):
        assert (
            f"Seen lately: {OWNER}"
            in user.with_env(BRAIN_TELEGRAM_CHAT_ID=chat).brain("doctor", code=1).out
        )
    assert user.with_env(BRAIN_TELEGRAM_CHAT_ID=str(GROUP)).brain("doctor", "--json").codes == [
        "nobody-may-answer"
    ]
    assert "401" in user.with_env(BRAIN_TELEGRAM_TOKEN="1:wrong").brain("doctor", code=1).out
    assert (len(telegram.queue), telegram.sent) == (1, [])
