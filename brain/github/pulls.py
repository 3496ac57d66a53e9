"""Pull requests as GitHub has them now, and the base that each one is judged against."""

import contextlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from brain.core.records import Json, field
from brain.github.api import GitHub, GitHubError

NEEDS = "pull-requests: read"


class PullRequest(NamedTuple):
    number: int
    base: str
    head: str
    is_from_fork: bool
    author: str = ""
    updated_at: str = ""
    branch: str = ""
    url: str = ""
    node: str = ""
    """Its id in GraphQL."""
    is_merged: bool = False
    merge_state: str = ""


def open_pull_requests(github: GitHub, **query: str) -> list[PullRequest]:
    listed = github.listing("pulls", needs=NEEDS, state="open", **query)
    return [pull for item in listed if (pull := _read(github, item))]


def base_to_judge(pull: PullRequest, others: Iterable[PullRequest], default_branch: str) -> str:
    """A check's result belongs to the commit, so a green one elsewhere would let it land."""
    lands = any((other.head, other.base) == (pull.head, default_branch) for other in others)
    return default_branch if lands else pull.base


def read_pull_request(github: GitHub, number: int) -> PullRequest:
    if not (pull := _read(github, github.get(f"pulls/{number}", needs=NEEDS))):
        raise GitHubError.strange_answer(f"pulls/{number}")
    return pull


def present_base(github: GitHub, number: int, default_branch: str) -> str:
    pull, others = read_pull_request(github, number), []
    if pull.base != default_branch:
        # A token may be able to read one and not to list. The supervisor lists them anyway.
        with contextlib.suppress(GitHubError):
            others = open_pull_requests(github, base=default_branch)
    return base_to_judge(pull, others, default_branch)


def _read(github: GitHub, pull: Json) -> PullRequest | None:
    head, base = field(pull, "head", dict), field(field(pull, "base", dict), "ref", str)
    if not (base and re.fullmatch("[0-9a-f]{40,64}", field(head, "sha", str))):
        return None
    home = field(field(head, "repo", dict), "full_name", str)
    is_from_fork = home.lower() != github.repository.lower()
    author = field(field(pull, "user", dict), "login", str)
    number, updated_at = field(pull, "number", int), field(pull, "updated_at", str)
    return PullRequest(
        *(number, base, head["sha"], is_from_fork, author, updated_at),
        branch=field(head, "ref", str),
        url=field(pull, "html_url", str) or f"pull request {number}",
        node=field(pull, "node_id", str),
        is_merged=bool(pull.get("merged")),
        merge_state=field(pull, "mergeable_state", str),
    )
