"""Crashes, outages and rivals: nothing is lost, and the token is never shown."""

import itertools
import sys
import time

import pytest

from tests.bot_api import GROUP, OWNER, TOKEN, Refusal
from tests.world import eventually, finish

# The real command, with a lease of 1 s to wait out instead of 22. It dies after its Nth effect: a
# push to the ledger, or a call to Telegram.
DYING = """
import itertools, os, sys
from brain.cli.main import main
from brain.git.network.remote import Remote
from brain.supervisor.telegram import notifier
from brain.supervisor.telegram.bot import Bot

notifier.LEASE_SECONDS, notifier.CONNECT_TIMEOUT, notifier.READ_TIMEOUT = 1, -60, 0
effects = itertools.count(1)

def fatal(effect):
    def run(*args, **options):
        result = effect(*args, **options)
        if next(effects) == int(sys.argv[1]):
            os._exit(9)
        return result
    return run

Remote.swap, Bot.call = fatal(Remote.swap), fatal(Bot.call)
sys.exit(main(["supervise"]))
"""


def test_a_crash_between_any_two_effects_loses_nothing(a, telegram, runner):
    for fatal_effect in itertools.count(1):
        answered, unsent = (
            a.brain("ask", f"{n} {fatal_effect}?", "--json").json["id"] for n in "AB"
        )
        telegram.type(f"/yes {answered}")
        died = runner().run(sys.executable, "-P", "-c", DYING, fatal_effect, code=None).code
        runner().run(sys.executable, "-P", "-c", DYING, 0)
        assert set(telegram.texts(f"✅ {answered}")) == {f"✅ {answered}: YES is recorded."}
        assert telegram.texts(f"🔴 BRAIN ESCALATION — {unsent}")
        assert (telegram.queue, telegram.texts(answered)) == ([], [])
        if died != 9:
            break
    # Read, write, confirm, lease, acknowledge, escalate, record: only the eighth run lives.
    assert (died, fatal_effect) == (0, 8)
    assert len(a.status()["decisions"]) == 8


def test_a_crash_repeats_at_most_the_question_in_flight(a, telegram, runner):
    for number in range(3):
        a.brain("ask", f"Question {number}?")
    # Read, write, lease, send, record, send, record, send.
    runner().run(sys.executable, "-P", "-c", DYING, 8, code=9)
    runner().run(sys.executable, "-P", "-c", DYING, 0)
    assert [ring["text"].split("Question ")[1][0] for ring in telegram.rings] == list("0122")


def test_an_answer_is_not_confirmed_until_the_ledger_has_it(world, a, tie, telegram, supervise):
    telegram.type(f"/yes {tie}")
    world.remote.script("hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    supervise(code=3)
    assert (len(telegram.queue), telegram.sent) == (1, [])
    world.remote.write({"hooks/pre-receive": None})
    supervise()
    assert a.status()["decisions"] == []


def test_two_supervisors_at_once_do_not_both_send(tie, telegram, runner):
    telegram.intercept = lambda method, _, served: time.sleep(
        method == "sendMessage" and not served
    )
    started = [clone.start("brain", "supervise") for clone in (runner(), runner(), runner())]
    assert [finish(process).code for process in started] == [0, 0, 0]
    assert (len(telegram.rings), len(telegram.sent)) == (1, 2)


@pytest.mark.parametrize("method", ["*", "sendMessage"])
def test_an_outage_exits_3_after_the_rest_of_the_pass(world, tie, telegram, supervise, method):
    telegram.fail(method, Refusal(502, f"Bad Gateway at /bot{TOKEN}/"))
    assert TOKEN not in supervise(code=3).text
    assert tie in world.remote.git("show", "brain-ledger:SUPERVISOR-STATE.md").out
    telegram.fail(method, None, times=0)
    supervise()
    assert len(telegram.rings) == 1


def test_rate_limits_and_passing_errors_are_waited_out(tie, telegram, supervise):
    telegram.seconds_between_messages = 1
    telegram.fail("sendMessage", Refusal(500, "Internal Server Error"), times=1)
    supervise()
    assert (len(telegram.sent), telegram.calls.count("sendMessage")) == (2, 4)


def test_a_webhook_stops_the_reading_but_not_the_asking(tie, telegram, supervise):
    telegram.webhook = True
    assert "webhook" in supervise(code=3).err
    assert len(telegram.rings) == 1


def test_an_upgraded_group_is_followed(a, tie, telegram, supervise):
    upgraded = -1001234567890123
    telegram.migrated[GROUP] = upgraded
    telegram.chats.add(upgraded)
    group = {"BRAIN_TELEGRAM_CHAT_ID": str(GROUP), "BRAIN_TELEGRAM_USERS": str(OWNER)}
    assert str(upgraded) in supervise(**group).err
    telegram.type("non", chat=upgraded, reply_to=telegram.rings[0])
    supervise(**group)
    assert a.status()["decisions"] == []


def test_the_token_is_in_no_output_and_no_exception(a, telegram):
    telegram.close()
    for token, code in ((TOKEN, 3), (f"{TOKEN}\n", 3), (f"{TOKEN} x", 2)):
        user = a.with_env(**telegram.env | {"BRAIN_TELEGRAM_TOKEN": token})
        shown = (
            user.brain("supervise", "--json", code=code).text + user.brain("doctor", code=1).text
        )
        debugging = user.with_env(BRAIN_DEBUG="1").start("brain", "notify", "x").communicate()[1]
        assert "Traceback" in debugging
        assert "SECRET" not in shown + debugging


def test_watch_outlives_a_failed_pass_and_stops_cleanly(world, a, telegram, runner):
    watching = runner().start("brain", "supervise", "--watch", "--interval", "0.2s")
    eventually(lambda: telegram.calls)
    world.go_offline()
    eventually(lambda: "unreachable" in watching.stderr.readline())
    world.go_online()
    a.brain("ask", "Still there?")
    eventually(lambda: telegram.rings)
    watching.terminate()
    assert finish(watching).code == 0
