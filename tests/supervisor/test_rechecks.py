import pytest

from tests.github_api import TOKEN as SECRET
from tests.guardian.missions import CONCEPT, MISSION, land, sample_pack, standing
from tests.world import POLICY, TOKEN


def pull_request(world, name, files):
    author = world.clone(name, install=False)
    author.commit(files)
    author.git("push", "-q", "origin", f"HEAD:refs/pull/{name}/head")
    return author.rev()


def test_a_check_is_started_again_once_for_each_change_of_verdict(world, a, github, supervise):
    trespass = github.open_pull(pull_request(world, "1", {TOKEN: "mine\n"}), "success")
    github.open_pull(
        pull_request(world, "2", {"a.txt": "\n"}), "failure", ".github/workflows/ci.yml"
    )
    head = pull_request(world, "3", {POLICY: "default_branch: main\n"})
    unapproved = github.open_pull(head, "failure")
    supervise(**github.env)
    assert github.reruns == []

    a.brain("claim", "src/auth/")
    a.brain("approve", POLICY, "--ref", head)
    assert "would start the check of pull request 3" in supervise("--dry-run", **github.env).out
    assert github.reruns == []
    github.refusals = [(403, {"Retry-After": "1"}), (502, {})]
    supervise(**github.env)
    supervise(**github.env)
    assert github.reruns == [trespass["id"], unapproved["id"]]

    trespass["conclusion"] = "failure"
    a.brain("release")
    supervise(**github.env)
    assert github.reruns[2:] == [trespass["id"]]


def test_a_spent_rate_limit_is_a_warning_that_keeps_the_token_secret(a, github, supervise):
    github.refusals = [(403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "9999999999"})]
    said = supervise(**github.env).text
    assert ("GitHub answered 403" in said, SECRET in said) == (True, False)


NEW_RUN = "Close and reopen the pull request"
TOO_OLD = "Unable to retry this workflow run because it was created over a month ago"


@pytest.mark.parametrize(
    ("status", "message", "step"),
    [
        (403, TOO_OLD, NEW_RUN),
        (403, "This workflow run cannot be retried", "50 times"),
        (404, "Not Found", NEW_RUN),
        (403, "This workflow is already running", "the next pass"),
        (403, "You have exceeded a secondary rate limit", "Try again later"),
        (307, "Moved Permanently", "present name"),
        (401, "Bad credentials", "has expired"),
        (403, "Resource not accessible by integration", "The token needs `actions: write`"),
    ],
)
def test_a_refused_re_run_names_its_true_cause(world, a, github, supervise, status, message, step):
    run = github.open_pull(pull_request(world, "1", {POLICY: "language: fr\n"}), "success")
    github.rerun_refusal = status, message
    (finding,) = supervise("--json", **github.env).json["findings"]
    assert f"{status} {message}" in finding["message"]
    assert step in finding["hint"]
    assert ("token needs" in finding["hint"]) == ("not accessible" in message)

    github.rerun_refusal = None
    supervise(**github.env)
    assert github.reruns == [run["id"]]


def test_a_card_is_answered_on_telegram(a, telegram, supervise):
    land(a, sample_pack() | {MISSION + "concept.md": CONCEPT})
    (card,) = a.brain("mission", "submit", "login", "--json").json["opened"]
    supervise()
    (question,) = telegram.rings
    assert "Is login worth building?" in question["text"]
    telegram.type(question["reply_markup"]["keyboard"][0][0]["text"])
    supervise()
    assert (telegram.texts(f"✅ {card}"), standing(a, "login")["mode"]) == (
        [f"✅ {card}: approve is recorded."],
        "tasking",
    )


def test_calls_follow_what_has_changed(world, github, supervise):
    a = world.project(policy="approvers: [lead]\ninvariants: [README.md]\n")
    author = world.clone("author", install=False)
    for number in range(1, 26):
        author.git("reset", "-q", "--hard", "origin/main")
        needs_a_yes = number % 2 == 0
        author.commit({"README.md" if needs_a_yes else f"{number}.txt": f"{number}\n"})
        author.git("push", "-q", "origin", f"HEAD:refs/pull/{number}/head")
        github.open_pull(author.rev(), "failure" if needs_a_yes else "success")

    def calls_beyond_the_list():
        github.calls.clear()
        supervise(**github.env)
        return len([path for path in github.calls if path != "pulls"])

    assert calls_beyond_the_list() == 25 + 12
    assert (calls_beyond_the_list() <= 4, github.reruns) == (True, [])

    a.brain("claim", "7.txt")
    github.review("lead", github.pulls[3]["head"]["sha"], number=4)
    assert calls_beyond_the_list() <= 4 + 2 * 3  # for each: its run, its reviews and a re-run
    assert github.reruns == [github.runs[3]["id"], github.runs[6]["id"]]
