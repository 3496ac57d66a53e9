import pytest

from tests.bot_api import GROUP, OWNER
from tests.world import TOKEN


def tap(telegram, question, decision):
    labels = [button["text"] for button in question["reply_markup"]["keyboard"][0]]
    assert labels == [f"/{word} {decision}" for word in ("yes", "no", "defer")]
    telegram.type(labels[0])


@pytest.mark.parametrize(
    "answer",
    [
        lambda telegram, question, decision: telegram.type("OUI", reply_to=question),
        lambda telegram, question, decision: telegram.type(f"/Yes@brain_bot  {decision.upper()}"),
        tap,
        lambda telegram, question, decision: telegram.tap(question, "yes"),
    ],
    ids=["reply", "command", "button", "tap"],
)
def test_a_tie_rings_once_and_the_answer_moves_the_claim(b, tie, telegram, supervise, answer):
    supervise()
    supervise()
    (question,) = telegram.rings
    assert question["text"].startswith(
        f"🔴 BRAIN ESCALATION — {tie}\nContext: One agent on main wants src/auth/"
    )
    b.commit_refused({TOKEN: "not yet\n"})

    answer(telegram, question, tie)
    supervise()
    assert (telegram.queue, telegram.rings) == ([], [question])
    assert telegram.texts(f"✅ {tie}") == [f"✅ {tie}: YES is recorded."]
    b.git("fetch", "-q")
    b.commit({TOKEN: "mine now\n"})
    assert any("answered yes by Owner (Telegram)" in signal["message"] for signal in b.inbox())


def test_only_allowed_users_in_the_right_chat_count(a, tie, telegram, supervise):
    telegram.type(f"/yes {tie}", user=666, chat=666)
    telegram.type(f"/yes {tie}", chat=GROUP)
    telegram.type(f"/yes {tie}", forward_origin={"type": "user"})
    telegram.type(f"/yes@other_bot {tie}")
    supervise()
    assert (telegram.queue, telegram.texts(f"✅ {tie}")) == ([], [])

    group = {"BRAIN_TELEGRAM_CHAT_ID": str(GROUP)}
    telegram.type(f"/yes {tie}", chat=GROUP)
    assert supervise("--json", **group).codes == ["nobody-may-answer", "not-allowed"]
    assert [message["chat_id"] for message in telegram.rings] == [OWNER, GROUP]
    assert a.holder("src/auth/") == a.session

    telegram.type(f"/yes {tie}", user=666, chat=GROUP)
    telegram.type(f"/no {tie}", chat=GROUP)
    supervise(**group, BRAIN_TELEGRAM_USERS=f"1, {OWNER}")
    assert (a.holder("src/auth/"), a.status()["decisions"]) == (a.session, [])


def test_each_message_gets_its_own_acknowledgement(a, b, tie, telegram, supervise):
    for text in (
        "yes",
        f"/yes {tie} and d-another",
        "/yes d-nothing",
        f"/answer {tie} maybe",
        "/status",
        "chatter",
    ):
        telegram.type(text)
    for word in ("defer", "no", "yes"):
        telegram.type(f"/{word} {tie}")
    supervise()
    expected = ["/yes ID", "/yes ID", "no question d-nothing", "one of: yes, no, defer", b.session]
    expected += ["a later answer replaces", "a later answer replaces", "YES is recorded"]
    replies = [message["text"] for message in telegram.sent if "reply_parameters" in message]
    assert [words in reply for words, reply in zip(expected, replies, strict=True)] == [True] * 8
    assert a.holder("src/auth/") == b.session


def test_an_answer_behind_a_flood_or_with_a_lower_update_id_is_read(a, tie, telegram, supervise):
    telegram.type(f"/defer {tie}")
    supervise()
    telegram.next_update_id = 3
    for _ in range(150):
        telegram.type("spam", user=666, chat=666)
    telegram.type(f"/yes {tie}")
    supervise()
    assert (telegram.queue, a.status()["decisions"]) == ([], [])


def test_in_french(world, telegram, supervise):
    a = world.project(policy="language: fr\n")
    other = a.worktree("other")
    a.brain("claim", "src/")
    other.brain("claim", "src/", "--contest", code=1)
    supervise()
    lines = telegram.rings[0]["text"].split("\n")
    assert lines[0].startswith("🔴 BRAIN ESCALADE")
    assert [line.split(" :")[0] for line in lines[1:4]] == [
        "Contexte",
        "Décision requise",
        "Impact",
    ]
    assert lines[2:5:2] == [
        f"Décision requise : Donner src/ à {other.session} ?",
        "→ Réponds OUI / NON / DEFER",
    ]
    assert f"✅ BRAIN UPDATE — Session {a.session} ouverte" in telegram.texts("✅")[0]
    page = world.remote.git("show", "brain-ledger:SUPERVISOR-STATE.md").out
    assert "## Sessions actives\n| Session | Mode | Claim | Depuis |" in page
    assert "## Décisions en attente\n| ID | Type | Contexte | Posée le | Expire le |" in page
    assert (
        "## Historique escalades — 7 jours\n| Date | Type | Décision humaine | Résolution |" in page
    )


def test_updates_are_silent_batched_and_dropped_while_one_session_works(a, b, telegram, supervise):
    a.brain("claim", "alone/")
    supervise()
    assert telegram.sent == []
    b.brain("claim", "docs/")
    a.brain("handoff", b.session)
    supervise()
    supervise()
    (update,) = telegram.sent
    assert update["disable_notification"]
    assert [line.removeprefix("✅ BRAIN UPDATE — ") for line in update["text"].split("\n")] == [
        f"Session {b.session} opened",
        f"{b.session} holds docs/",
        f"HANDOFF {a.session} → {b.session}: alone/",
    ]


def test_a_long_question_is_split_stays_text_and_takes_a_reply_to_any_part(a, telegram, supervise):
    question = "<b>Pay?</b> *now*\nImpact: none " + "😀" * 3000 + " word" * 500
    a.brain("ask", question, "--kind", "cost")
    supervise()
    assert (len(telegram.sent), len(telegram.rings)) == (3, 1)
    whole = "".join(telegram.texts())
    assert question.replace("\n", " ") in whole
    assert whole.count("\nImpact:") == 1
    telegram.type("no", reply_to=telegram.sent[1])
    supervise()
    assert a.status()["decisions"] == []
