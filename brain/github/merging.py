"""Opening a pull request, and asking GitHub or Gitea to merge it. No rule is ever bypassed."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from brain.core.records import Json, field
from brain.github.api import Cause, GitHub, GitHubError
from brain.github.pulls import PullRequest, open_pull_requests, read_pull_request

_TO_OPEN, _TO_MERGE = "pull-requests: write", "contents: write"
_NOT_NOW = (400, 405, 409, 422)
_HELD_BY_A_RULE = ("blocked", "behind", "dirty", "draft")
_PAUSES = (0.2, 0.5, 1, 1, 2, 2, 3, 5, 5, 10, 10, 20)
_LONGEST_TITLE, _LONGEST_BODY = 250, 60_000
_AUTO_MERGE = """
mutation(
  $pullRequestId: ID!, $expectedHeadOid: GitObjectID!, $mergeMethod: PullRequestMergeMethod!
) {
  enablePullRequestAutoMerge(input: {
    pullRequestId: $pullRequestId, expectedHeadOid: $expectedHeadOid, mergeMethod: $mergeMethod
  }) { clientMutationId }
}"""


class MergeAnswer(NamedTuple):
    is_merged: bool = False
    is_scheduled: bool = False
    why: str = ""
    """Why it is not merged yet."""


def open_or_update(github: GitHub, branch: str, head: str, base: str, text: str) -> PullRequest:
    """Returns it once the forge has seen `head`. A new one's title is the text's first line."""
    said: Json = {}
    if not (pull := _find(github, branch)):
        title, _, body = text.partition("\n")
        new = {"title": title[:_LONGEST_TITLE], "body": body.strip()[:_LONGEST_BODY]}
        new |= {"head": branch, "base": base}
        said = github.send("POST", "pulls", new, needs=_TO_OPEN, or_else=_NOT_NOW)[1]
    elif pull.base != base:  # it was opened on the work below it
        github.send("PATCH", f"pulls/{pull.number}", {"base": base}, needs=_TO_OPEN)
    # A request that was repeated after a lost answer finds its own pull request in the way.
    number = field(said, "number", int) or (found.number if (found := _find(github, branch)) else 0)
    if not number:
        raise GitHubError(f"no pull request was opened for {branch}: {_why(said)}", Cause.OTHER)
    for _ in _patiently(github):
        if (pull := read_pull_request(github, number)).head == head:
            return pull
    raise GitHubError(f"pull request {number} is not at the commit that was tested", Cause.OUTAGE)


def ask_to_merge(github: GitHub, pull: PullRequest, method: str, message: str) -> MergeAnswer:
    """Now if its rules allow, and otherwise as soon as they do. `message` follows the subject."""
    if github.is_gitea:
        return _on_gitea(github, pull, method, message)
    answer = _merge_or_enqueue(github, pull, method, message)
    if answer.is_merged or answer.is_scheduled:
        return answer
    wanted = {
        "pullRequestId": pull.node,
        "expectedHeadOid": pull.head,
        "mergeMethod": method.upper(),
    }
    try:
        refusal = github.mutate(_AUTO_MERGE, wanted, needs=_TO_OPEN)
    except GitHubError as error:
        refusal = str(error)
    if "clean status" in refusal:  # its rules have been met meanwhile
        return _merge_or_enqueue(github, pull, method, message)
    if refusal:
        return answer._replace(why=f"{answer.why}; and auto-merge was refused: {refusal}")
    return answer._replace(is_scheduled=True)


def _merge_or_enqueue(github: GitHub, pull: PullRequest, method: str, message: str) -> MergeAnswer:
    """A rule that is not met shows only in the poll, and a queue refuses to be given a method."""
    path = f"pulls/{pull.number}/merge"
    direct = {"sha": pull.head, "merge_method": method, "commit_message": message}
    body = {"sha": pull.head, "merge_action": "merge_queue"}
    if not _has_a_queue(github, pull.base):
        body = direct | {"merge_action": "direct_merge"}
    status, said = github.send(
        "PUT", f"{path}-async", body, needs=_TO_MERGE, or_else=(*_NOT_NOW, 404)
    )
    if status == 404:  # an older server, whose call would let an administrator past the rules
        if pull.merge_state in _HELD_BY_A_RULE:
            return MergeAnswer(why=f"its state is {pull.merge_state}")
        status, said = github.send("PUT", path, direct, needs=_TO_MERGE, or_else=_NOT_NOW)
        return MergeAnswer(is_merged=status < 300, why=_why(said))
    request = field(field(said, "details", dict), "uuid", str) or field(said, "uuid", str)
    for _ in _patiently(github):
        if not (request and said.get("status", "pending") == "pending"):
            break
        said = github.get(f"{path}-async/{quote(request, safe='')}", needs=_TO_MERGE)
    if (state := said.get("status")) in ("enqueued", "pending"):
        why = "it is in the merge queue" if state == "enqueued" else "GitHub is merging it"
        return MergeAnswer(is_scheduled=True, why=why)
    return MergeAnswer(is_merged=state == "merged", why=_why(said))


def _on_gitea(github: GitHub, pull: PullRequest, method: str, message: str) -> MergeAnswer:
    path, why = f"pulls/{pull.number}/merge", ""
    body: Json = {"Do": method, "head_commit_id": pull.head, "MergeMessageField": message}
    for _ in _patiently(github):
        status, said = github.send("POST", path, body, needs=_TO_MERGE, or_else=_NOT_NOW)
        if status < 300:
            return MergeAnswer(is_merged=True)
        if "try again later" not in (why := _why(said)).lower():  # it is still comparing them
            break
    body["merge_when_checks_succeed"] = True
    status, said = github.send("POST", path, body, needs=_TO_MERGE, or_else=_NOT_NOW)
    return MergeAnswer(status == 200, status == 201 or "already scheduled" in _why(said), why)


def _find(github: GitHub, branch: str) -> PullRequest | None:
    owner = github.repository.partition("/")[0]
    pulls = open_pull_requests(github, head=f"{owner}:{branch}")
    return next((each for each in pulls if each.branch == branch and not each.is_from_fork), None)


def _has_a_queue(github: GitHub, branch: str) -> bool:
    with contextlib.suppress(GitHubError):  # some plans have no rules to list
        rules = github.listing(f"rules/branches/{quote(branch)}", needs="metadata: read")
        return any(rule.get("type") == "merge_queue" for rule in rules)
    return False


def _why(said: Json) -> str:
    reason = field(field(said, "details", dict), "message", str) or field(said, "message", str)
    return " ".join(reason.split()).rstrip(".")[:300] or "it gave no reason"


def _patiently(github: GitHub) -> Iterator[None]:
    """At once, and then less and less often for a minute."""
    yield
    for pause in _PAUSES:
        github.pause(pause)
        yield
