"""Where work ends up: the remote, and its default branch as this clone last saw it."""

from functools import cached_property
from typing import TYPE_CHECKING

from brain.core.errors import BadInput
from brain.core.policy import POLICY_FILE, Policy
from brain.git import graph, policies
from brain.git.repository import FETCHED, Repository

if TYPE_CHECKING:
    from brain.git.remote import Remote

_USUAL_NAMES = ("main", "master", "trunk", "develop")


class Upstream:
    def __init__(self, repo: Repository, policy: Policy) -> None:
        self._repo = repo
        self._policy = policy
        self._just_fetched: str | None = None

    @cached_property
    def remote_name(self) -> str | None:
        remotes = self._repo.remotes()
        wanted = self._policy.ledger_remote or (remotes[0] if len(remotes) == 1 else "origin")
        return wanted if wanted in remotes else None

    def remote(self) -> "Remote | None":
        """None only if the clone has no remote at all: a wrong name must not go unnoticed."""
        from brain.git.remote import Remote

        if self.remote_name:
            return Remote(self._repo, self.remote_name, self._policy.network_timeout)
        if remotes := self._repo.remotes():
            raise BadInput(
                "unknown-remote",
                f"there is no remote {self._policy.ledger_remote or 'origin'} for the ledger",
                f"Set `ledger.remote` in {POLICY_FILE} to one of: {', '.join(remotes)}.",
            )
        return None

    @cached_property
    def branch(self) -> str:
        """The default branch's name: as recorded, or else the best guess."""
        if self._policy.default_branch:
            return self._policy.default_branch
        tracked = f"refs/remotes/{self.remote_name}/"
        declared = self._repo.symbolic_ref(f"{tracked}HEAD").removeprefix(tracked)
        if declared and declared != self._policy.ledger_branch:
            return declared
        for namespace in (tracked, "refs/heads/"):
            for name in _USUAL_NAMES:
                if self._repo.objects.commit(namespace + name):
                    return name
        main_head = self._repo.git.attempt(
            "symbolic-ref", "--quiet", "--short", "HEAD", env={"GIT_DIR": self._repo.common_dir}
        )
        return main_head.text or "main"

    def _known_tips(self) -> list[str]:
        """The user's fetches and ours each give one. With no remote, the local branch does."""
        refs = [f"refs/heads/{self.branch}"]
        if self.remote_name:
            refs = [f"refs/remotes/{self.remote_name}/{self.branch}", FETCHED + self.branch]
        tips = (self._repo.objects.commit(ref) for ref in refs)
        return list(dict.fromkeys(tip for tip in tips if tip))

    def tip_seen_by_user(self) -> str | None:
        """What they would merge. Our own copy may be older, and must not excuse a revert to it."""
        return next(iter(self._known_tips()), None)

    def tip(self) -> str | None:
        """The newest that this clone knows of."""
        if self._just_fetched:
            return self._just_fetched
        tips = self._known_tips()
        if len(tips) == 2 and graph.is_ancestor(self._repo, *tips):
            return tips[1]
        return tips[0] if tips else None

    def fetch(self) -> None:
        """The caller holds the clone's lock: parallel fetches into one ref fail."""
        if remote := self.remote():
            self._just_fetched = remote.fetch(self.branch)


def trusted_policy(repo: Repository, claimed: Policy) -> Policy:
    """The default branch's own policy. A checkout could name any branch, so it is asked last."""
    for upstream in (Upstream(repo, Policy()), Upstream(repo, claimed)):
        if policies.folders_in_commit(repo, tip := upstream.tip()):
            policy = policies.policy_or_defaults(repo, tip)
            return policy._replace(default_branch=policy.default_branch or upstream.branch)
    return claimed
