"""Where work ends up: the remote, and its branches as this clone last saw them."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from brain.config.policy import POLICY_FILE, Policy
from brain.core import files
from brain.core.errors import BadInput
from brain.core.scopes.scope import Scope
from brain.core.text import shell_words
from brain.git import graph
from brain.git.repository import FETCHED, Repository

if TYPE_CHECKING:
    from brain.git.network.remote import Remote

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_DECLARED = "default-branch"


class Upstream:
    def __init__(self, repo: Repository, policy: Policy) -> None:
        self._repo = repo
        self._policy = policy
        self._just_fetched: str | None = None
        self.heads: dict[str, str] | None = None
        """Every branch of the remote, once this process has asked it."""

    @cached_property
    def remote_name(self) -> str | None:
        remotes = self._repo.remotes()
        wanted = self._policy.ledger_remote or (remotes[0] if len(remotes) == 1 else "origin")
        return wanted if wanted in remotes else None

    def remote(self) -> "Remote | None":
        """None only if the clone has no remote at all: a wrong name must not go unnoticed."""
        from brain.git.network.remote import Remote

        if self.remote_name:
            return Remote(self._repo, self.remote_name, self._policy.network_timeout)
        if remotes := self._repo.remotes():
            wanted = self._policy.ledger_remote or "origin"
            raise BadInput(
                "unknown-remote",
                f"there is no remote {wanted} for the ledger",
                f"Add the shared one with `git remote add {shell_words(wanted)}` and its URL, "
                f"or set `ledger.remote` in {POLICY_FILE} to one of: {', '.join(remotes)}.",
            )
        return None

    @cached_property
    def branch(self) -> str:
        """The default branch's name: as recorded, or else the best guess."""
        if self._policy.default_branch:
            return self._policy.default_branch
        if known := self._branch_by_remote() or self._usual_name_in("refs/heads/"):
            return known
        main_head = self._repo.git.attempt(
            "symbolic-ref", "--quiet", "--short", "HEAD", env={"GIT_DIR": self._repo.common_dir}
        )
        return main_head.text or "main"

    @property
    def label(self) -> str:
        """The default branch, as a user would name the remote's."""
        return f"{self.remote_name}/{self.branch}" if self.remote_name else self.branch

    def default_branch_is_unconfirmed(self) -> bool:
        """A clone of one branch has only that branch's word for which is the default."""
        return bool(self.remote_name and not self._branch_by_remote())

    def ask_remote(self) -> None:
        """The caller holds the clone's lock."""
        if remote := self.remote():
            name = remote.default_branch()
            if name and name != self._policy.ledger_branch and remote.fetch(name):
                files.write_atomically(self._repo.clone_file(_DECLARED), os.fsencode(name))

    def _branch_by_remote(self) -> str:
        tracked = f"refs/remotes/{self.remote_name}/"
        declared = self._repo.symbolic_ref(f"{tracked}HEAD").removeprefix(tracked)
        if declared and declared != self._policy.ledger_branch:
            return declared
        return files.read_line(self._repo.clone_file(_DECLARED)) or self._usual_name_in(tracked)

    def _usual_name_in(self, namespace: str) -> str:
        return next((n for n in _USUAL_NAMES if self._repo.objects.commit(namespace + n)), "")

    def known_tips(self) -> list[str]:
        """The user's fetches and ours each give one. With no remote, the local branch does."""
        refs = [f"refs/heads/{self.branch}"]
        if self.remote_name:
            refs = [f"refs/remotes/{self.remote_name}/{self.branch}", FETCHED + self.branch]
        tips = (self._repo.objects.commit(ref) for ref in refs)
        return list(dict.fromkeys(tip for tip in tips if tip))

    def tip_seen_by_user(self) -> str | None:
        """What they would merge. Our own copy may be older, and must not excuse a revert to it."""
        return next(iter(self.known_tips()), None)

    def tip(self) -> str | None:
        """The newest that this clone knows of."""
        if self._just_fetched:
            return self._just_fetched
        tips = self.known_tips()
        if len(tips) == 2 and graph.is_ancestor(self._repo, *tips):
            return tips[1]
        return tips[0] if tips else None

    def fetch(self) -> None:
        """The caller holds the clone's lock: parallel fetches into one ref fail."""
        if remote := self.remote():
            self._just_fetched = remote.fetch(self.branch)

    def is_landing_branch(self, name: str) -> bool:
        globs = map(Scope.parse, self._policy.landing_branches)
        is_named = name != self._policy.ledger_branch and any(glob.covers(name) for glob in globs)
        return is_named or name == self.branch

    def landing_heads(self) -> dict[str, str]:
        """Those beside the default branch. A commit that the remote has named may not be here."""
        if not self._policy.landing_branches:
            return {}
        heads = self.branches()
        return {
            n: tip for n, tip in heads.items() if n != self.branch and self.is_landing_branch(n)
        }

    def landing_tips(self) -> list[str]:
        return sorted(set(filter(self._repo.objects.commit, self.landing_heads().values())))

    def tip_of(self, name: str) -> str | None:
        """Of a branch of the remote, if this clone has that commit."""
        if self.heads is None:
            return self.last_fetched(name)
        return self._repo.objects.commit(self.heads[name]) if name in self.heads else None

    def last_fetched(self, name: str) -> str | None:
        return self._repo.objects.commit(f"refs/remotes/{self.remote_name}/{name}")

    def is_tracked_by(self, name: str) -> bool:
        """Whether the local branch of that name is a checkout of the remote's."""
        remote, merge = (self._repo.setting(f"branch.{name}.{key}") for key in ("remote", "merge"))
        return (remote, merge) == (self.remote_name, f"refs/heads/{name}")

    def branches(self) -> dict[str, str]:
        """The remote's, as it has just listed them, or else as last fetched."""
        if self.heads is not None:
            return self.heads
        folder = f"refs/remotes/{self.remote_name}/" if self.remote_name else "refs/heads/"
        return self._repo.branches_under(folder)
