from tests.world import TOKEN

HOSTILE = "line\n\x1b[2J\x1b]0;title\x07[bold]| <img src=x> `a` \u202e"


def test_a_signal_is_delivered_once_to_each_of_its_readers(world, a, b):
    c = world.clone("c")
    for checkout in (a, b, c):
        checkout.brain("start")
    a.brain("signal", "ready_for_review", "Have a look", "--to", b.session, "--about", TOKEN)
    a.brain("signal", "INFO", "To c's machine", "--to", "c")
    a.brain("signal", "CHECKPOINT", "To everyone", "--to", "all")
    first, second = b.inbox()
    assert (first["type"], first["from"], first["about"]) == ("READY_FOR_REVIEW", a.session, TOKEN)
    assert second["message"] == "To everyone"
    assert [signal["message"] for signal in c.inbox()] == ["To c's machine", "To everyone"]
    assert a.inbox() == b.inbox() == []
    assert len(b.brain("inbox", "--all", "--json").json["signals"]) == 2


def test_bad_signals(a):
    assert "Did you mean REVIEWED?" in a.brain("signal", "REVIEWD", "x", "--to", "all", code=2).err
    assert "16 KiB" in a.brain("signal", "INFO", "x" * 17000, "--to", "all", code=2).err
    assert a.brain("signal", "INFO", "x", "--to", "nobody", "--json").codes == ["unknown-recipient"]


def test_other_sessions_text_stays_text(world, a, b):
    a.brain("claim", "src/auth/", "--intent", HOSTILE)
    a.brain("signal", "INFO", HOSTILE, "--to", "all")
    a.brain("ask", HOSTILE, "--context", HOSTILE)
    shown = [b.brain(*command).text for command in (["status"], ["inbox"], ["log"], ["who", TOKEN])]
    shown.append(b.commit_refused({TOKEN: "x\n"}))
    page = world.remote.git("show", "brain-ledger:BRAIN-INDEX.md").out
    for text in (*shown, page):
        assert not {"\x1b", "\x07", "\u202e"} & set(text)
        assert "\n[bold]" not in text
    assert "  > line\n  > [bold]|" in shown[1]
    assert "\\[bold\\]\\| &lt;img src=x&gt; \\`a\\`" in page
    assert b.status()["claims"][0]["intent"] == HOSTILE


def test_a_handoff_moves_the_claims_in_one_write_and_carries_the_work(world, a, b):
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/", "docs/")
    a.commit({TOKEN: "half\n"}, message="Start the rotation")
    a.git("push", "-q")
    a.brain("handoff", "nobody", code=2)
    b.brain("start")
    before = world.ledger_commits()
    a.brain("handoff", b.session, "--note", "Tests are left")
    assert world.ledger_commits() == before + 1
    assert {claim["session"] for claim in b.status()["claims"]} == {b.session}
    (signal,) = b.inbox()
    assert (signal["type"], signal["message"]) == ("HANDOFF", "Tests are left")
    assert (signal["details"]["branch"], signal["details"]["files"]) == ("feature", [TOKEN])
    assert signal["details"]["commits"] == [f"{a.rev()} Start the rotation"]
    a.commit_refused({TOKEN: "no longer mine\n"})

    b.git("pull", "-q", "origin", "feature")
    b.commit({TOKEN: "whole\n"})
    b.git("push", "-q", "origin", "main")
    b.brain("release")
    assert a.claims() == []


def test_an_asker_with_no_session_hears_an_answer_given_in_its_own_clone(a):
    a.brain("answer", a.brain("ask", "Use a paid API?", "--json").json["id"], "yes")
    assert "answered yes by Tester" in a.inbox()[0]["message"]


def test_an_approval_is_a_signal_only_if_it_was_asked_for(a):
    a.write({TOKEN: "x\n", "README.md": "x\n"})
    a.git("add", "-A")
    a.brain("approve", "README.md")
    assert a.inbox() == []
    a.brain("ask", "--change", TOKEN)
    a.brain("approve", TOKEN)
    assert TOKEN in a.inbox()[0]["message"]


def test_a_question_gets_its_answer_in_the_inbox(a, b):
    a.brain("start")
    asked = a.brain("ask", "Use a paid API?", "--kind", "cost", "--json").json
    assert [(d["id"], d["kind"]) for d in b.status()["decisions"]] == [(asked["id"], "cost")]
    b.brain("answer", "d-unknown", "yes", code=2)
    b.brain("answer", asked["id"], "defer")
    assert len(a.status()["decisions"]) == 1
    b.brain("answer", asked["id"].upper(), "No")
    assert "answered no by Tester" in a.inbox()[0]["message"]
    assert a.status()["decisions"] == []
