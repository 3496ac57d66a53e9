"""A change that takes our hooks out of a client's settings passes, but never in silence."""

from collections.abc import Iterator

from brain.config.agent_hooks import HOOKS_IN, count_in, hooks_lost
from brain.core import limits
from brain.core.changes import Change, Version
from brain.core.findings import Finding
from brain.git.repository import Repository

_CLIENT_OF = {path: client for client, path in HOOKS_IN.items()}


def check_agent_hooks(repo: Repository, change: Change) -> Iterator[Finding]:
    client = _CLIENT_OF.get(change.path)
    if client and hooks_in(repo, change.new) < hooks_in(repo, change.old):
        yield hooks_lost(client)


def hooks_in(repo: Repository, version: Version | None) -> int:
    if not (version and version.is_file) or repo.objects.size(version.oid) > limits.MARKDOWN_BYTES:
        return 0
    return count_in(repo.objects.read(version.oid))
