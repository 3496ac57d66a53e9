"""Pushing a ledger commit in a form that the remote accepts, and remembering how that went.

Commits are signed only for a remote that has turned down an unsigned one: a signature can cost its
owner a touch of a key, and the ledger is written often.
"""

import contextlib
import os
import time
from collections.abc import Callable

from brain.core import files
from brain.core.errors import Denied
from brain.core.times import DAY
from brain.git.authoring import signed_copy
from brain.git.network.errors import Rejected
from brain.git.network.remote import Remote
from brain.git.repository import Repository


class Publisher:
    def __init__(self, repo: Repository, remote: Remote, branch: str) -> None:
        self._repo = repo
        self._remote = remote
        self._branch = branch
        self._last_accepted = repo.clone_file("accepted")
        self._wants_signatures = repo.clone_file("signs")

    def swap(self, old: str | None, commit: str, before_push: Callable[[str], object]) -> str:
        """The commit that is now the remote's tip: this one, or a signed copy."""
        try:
            pushed = self._swap(old, commit, before_push)
        except Denied:
            files.remove(self._last_accepted)
            files.remove(self._wants_signatures)
            raise
        with contextlib.suppress(OSError):  # the write has been made, even if the disk is full
            files.write_atomically(self._last_accepted, b"")
        return pushed

    def was_accepted_lately(self) -> bool:
        file = self._last_accepted
        return os.path.exists(file) and time.time() - os.path.getmtime(file) < DAY

    def _swap(self, old: str | None, commit: str, before_push: Callable[[str], object]) -> str:
        def push(oid: str, *, signed: bool) -> str:
            before_push(oid)
            self._remote.swap(self._branch, old, oid, may_sign=signed)
            return oid

        can_sign = self._repo.is_set("commit.gpgsign")
        refusal = []
        if not (can_sign and os.path.exists(self._wants_signatures)):
            try:
                return push(commit, signed=False)
            except Rejected as error:
                if not can_sign:
                    raise
                refusal = error.findings
        try:
            signed = signed_copy(self._repo, commit, self._remote.timeout)
        except Denied as error:
            raise Denied.of([*refusal, error.finding]) from None
        files.write_atomically(self._wants_signatures, b"")
        return push(signed, signed=True)
