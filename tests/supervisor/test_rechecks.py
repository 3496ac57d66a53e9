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


def test_doctor_covers_the_required_check_its_owners_and_the_ledger_s_branch(a, github):
    a.brain("init", "--actions-from", "example/git-brain@v1")
    doctor = a.with_env(**github.env)
    assert doctor.brain("doctor", "--json").codes == [
        "no-code-owner",
        "check-not-required",
        "ledger-unprotected",
    ]
    a.write({".github/CODEOWNERS": "*.md\n/.github/ @team/admins  # the check\n"})
    required = {"required_status_checks": [{"context": "brain-check"}]}
    github.rules = {
        "main": [{"type": "required_status_checks", "parameters": required}],
        "brain-ledger": [{"type": "deletion"}, {"type": "creation"}, {"type": "non_fast_forward"}],
    }
    assert doctor.brain("doctor", "--json").codes == []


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
