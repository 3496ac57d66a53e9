"""What `brain doctor` says of the workflow, its owners and the branch rules."""

import pytest

from brain.git.repository import Repository
from brain.git.worktree import WorkTreeFiles
from brain.github.code_owners import CodeOwners
from brain.github.workflow_checks import CheckWorkflow
from brain.github.workflows import CHECK_WORKFLOW as CHECK
from tests.world import PROJECT

OWNERS = ".github/CODEOWNERS"
EDITED = "on: {pull_request: {types: [opened, synchronize, reopened, edited]}}"
ACTION = "uses: example/git-brain/actions/check@v1"
COMMAND = "run: brain check --base origin/$GITHUB_BASE_REF"
OUTDATED, SKIPPED = ["workflow-outdated"], ["check-can-be-skipped"]


def files_of(checkout, files):
    checkout.write(files)
    return WorkTreeFiles(Repository(str(checkout.path)))


def workflow(on=EDITED, job="", step=ACTION, more=""):
    return f"{on}\njobs:\n  brain-check:\n    {job}\n    steps:\n      - {step}\n        {more}\n"


def rules(**source):
    required = {"required_status_checks": [{"context": "brain-check", **source}]}
    return {
        "main": [{"type": "required_status_checks", "parameters": required}],
        "brain-ledger": [{"type": "deletion"}, {"type": "creation"}, {"type": "non_fast_forward"}],
    }


@pytest.fixture
def doctor(a, github):
    """The findings, in a repository where everything is set up."""
    a.brain("init", "--actions-from", "example/git-brain@v1")
    a.write({OWNERS: "*.md\n/.github/ @team/admins  # the check\n"})
    github.rules = rules(integration_id=15368)
    return lambda: a.with_env(**github.env).brain("doctor", "--json")


def test_the_required_check_its_source_its_owners_and_the_ledger_s_branch(a, github, doctor):
    assert doctor().codes == []
    github.rules = rules()
    assert doctor().codes == ["check-from-any-source"]
    github.rules = {}
    a.write({OWNERS: "/.github/* @team/admins\n"})
    assert doctor().codes == ["no-code-owner", "check-not-required", "ledger-unprotected"]


@pytest.mark.parametrize(
    ("status", "message", "code", "step"),
    [
        (403, "Upgrade to GitHub Pro or make this repository public", "rules-unavailable", "Pro"),
        (404, "Not Found", "github-failed", "GITHUB_REPOSITORY is wrong"),
        (301, "Moved Permanently", "github-failed", "present name"),
        (403, "Resource protected by SAML enforcement", "github-failed", "what GitHub reports"),
    ],
)
def test_rules_that_cannot_be_read(github, doctor, status, message, code, step):
    github.refusals = [(status, {}, message)]
    (finding,) = doctor().json["findings"]
    assert (finding["code"], finding["severity"]) == (code, "warning")
    assert message in finding["message"]
    assert step in finding["hint"]


def test_the_owners_file_needs_an_owner_and_so_does_one_that_would_hide_it(a, doctor):
    a.write({OWNERS: None, "docs/CODEOWNERS": "/.github/workflows/ @a\n/docs/ @a\n"})
    findings = doctor().json["findings"]
    assert [finding["path"] for finding in findings] == [OWNERS, "CODEOWNERS"]
    lines = findings[0]["hint"].split("`")[1::2]
    a.write({"docs/CODEOWNERS": "\n".join(lines)})
    assert doctor().codes == []

    a.write({OWNERS: "*.py @a\n"})
    assert [finding["path"] for finding in doctor().json["findings"]] == [CHECK]


@pytest.mark.parametrize(
    ("text", "is_owned"),
    [
        ("/.github/* @a", False),
        (".github/* @a", False),
        ("/* @a", False),
        ("/ @a", False),
        ("workflows/* @a", False),
        ("/.GitHub/ @a", False),
        ("/.github/workflows/*.y[a-z]l @a", False),
        ("/.github/workflows/*.{yml,yaml} @a", False),
        ("/.github/ maintainers", False),
        ("/.github/ # @a", False),
        ("* @a\n/.github/workflows/", False),
        ("/.github/\\ @a", False),
        pytest.param("* @a\n".encode("utf-16"), False, id="utf-16"),
        pytest.param("* @a\n" + "#" * 3_000_000, False, id="too large"),
        ("* @a", True),
        ("*.yml a@example.com", True),
        (".github @a", True),
        ("workflows/ @a", True),
        ("**/workflows @a", True),
        ("/.github/** @org/a.team @b", True),
        ("/.github/workflows/*\t@a #why", True),
        ("\ufeff/.github/ @a\r\n\r\n", True),
        ("* @a\n/.github/*", True),
        ("* @a\n!/.github/", True),
        ("* @a\n/.github/\\ old\n/.github/\\#1\n\\#x\n../y\nz\\", True),
    ],
)
def test_code_owners_are_read_as_github_reads_them(world, text, is_owned):
    assert CodeOwners(files_of(world.repository(), {OWNERS: text})).owns(CHECK) == is_owned


def test_a_path_with_a_space_or_a_hash_can_be_owned(world):
    owners = CodeOwners(files_of(world.repository(), {OWNERS: "my\\ check\\#2.yml @a\n"}))
    assert owners.owns(".github/workflows/my check#2.yml")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (workflow(), []),
        (workflow("'on':\n  pull_request_target:\n    types: edited"), []),
        (workflow("on: workflow_call"), []),
        (workflow("on: push", job="if: github.ref_name == 'main'"), []),
        (workflow("on: pull_request"), OUTDATED),
        (workflow("on: [push, pull_request]"), OUTDATED),
        (workflow("on:\n  pull_request: # edited\n  issues: {types: [edited]}"), OUTDATED),
        (workflow("on: {pull_request: {types: [opened], branches: [edited]}}"), OUTDATED),
        (workflow(more="with: {base: '${{ github.event.pull_request.base.sha }}'}"), OUTDATED),
        (workflow(more="with: {base: origin/main}"), []),
        (workflow(step=COMMAND), OUTDATED),
        (workflow(step=f"{COMMAND} --pull-request $NUMBER"), []),
        (workflow(job="if: github.event.action != 'edited' || github.event.changes.base"), SKIPPED),
        (workflow(more="if: github.actor != 'bot'"), SKIPPED),
        (workflow(more="continue-on-error: true"), SKIPPED),
        (workflow(job="needs: build"), SKIPPED),
        (workflow(job="needs: build\n    if: ${{ !cancelled() }}"), []),
        (workflow("on: [pull_request"), ["yaml-syntax"]),
        ("- brain check --base main\n", []),
        ((PROJECT / ".github/workflows/check.yml").read_text(), []),
    ],
    ids=lambda value: "" if isinstance(value, str) else None,
)
def test_workflows_are_read_as_people_write_them(world, text, codes):
    found = CheckWorkflow(files_of(world.repository(), {CHECK: text}), CHECK).findings()
    assert [finding.code for finding in found] == codes


def test_an_older_workflow_is_reported_on_any_forge_with_a_step_that_works(a):
    a.write({CHECK: workflow("on:\n  pull_request:\n  merge_group:")})
    (finding,) = a.brain("doctor", "--json").json["findings"]
    assert (finding["code"], finding["path"]) == ("workflow-outdated", CHECK)
    a.write(a.replace(CHECK, "pull_request:", finding["hint"].split("`")[3]))
    assert a.brain("doctor", "--json").codes == []


def test_a_workflow_that_no_pull_request_starts_is_no_check(a, doctor):
    a.write({CHECK: workflow("on: push")})
    assert doctor().codes == ["no-check-workflow"]


def test_a_merge_queue_must_not_squash_and_must_run_the_check(a, github, doctor):
    def found():
        return [(each["code"], each["severity"]) for each in doctor().json["findings"]]

    queue = {"merge_method": "SQUASH"}
    github.rules["main"].append({"type": "merge_queue", "parameters": queue})
    assert found() == [("queue-squashes", "warning")]
    queue["merge_method"] = "MERGE"
    assert found() == []
    a.write({CHECK: workflow()})
    assert found() == [("no-merge-group", "warning")]
    github.rules["main"].pop()
    assert found() == [("no-merge-group", "info")]
