"""Looking in git for the work behind claims, so that the rules need not."""

import contextlib
from collections.abc import Iterable
from functools import cache

from brain.claims.model import (
    DETACHED,
    LANDING,
    READ,
    SESSIONS,
    SHARED,
    STALE,
    WRITE,
    Claim,
    Pushed,
    Work,
)
from brain.claims.teamwork import Progress
from brain.coordination.landing import LandingTarget
from brain.coordination.remote_branches import RemoteBranches
from brain.coordination.stacking import contains
from brain.coordination.uncommitted import UncommittedEdits
from brain.core import clock
from brain.core.errors import ObjectMissing
from brain.core.scopes.scope import Scope
from brain.git import graph
from brain.workspace.workspace import Workspace


def has_stopped(claim: Claim, now: float) -> bool:
    """Whether its state now depends on git rather than on its holder."""
    return claim.access != READ and claim.state_at(now) in (LANDING, STALE)


class WorkInspector:
    def __init__(self, workspace: Workspace, branch: str = "") -> None:
        """`branch` stands in for the one that is checked out, if it exists."""
        self._repo = workspace.repo
        self._identity = workspace.identity
        self._clone = workspace.identity.clone
        upstream = workspace.upstream
        self._default = LandingTarget.of(self._repo, upstream, remembers=True)
        self._remote_branches = RemoteBranches(self._repo, upstream, self._default)
        self._edits = UncommittedEdits(self._repo)
        self._read_state = cache(workspace.ledger.read)
        self._remote, self._default_branch = (
            workspace.upstream.remote_name,
            workspace.upstream.branch,
        )
        tip = self._repo.objects.commit(f"refs/heads/{branch}") if branch else None
        self._head = LandingTarget(self._repo, tip or self._repo.head())
        self._branch = branch if tip else self._repo.branch() or DETACHED

    def work_at_head(self, scope: Scope) -> tuple[Work, ...]:
        head = self._head.tip
        if head is None or self._repo.is_rebasing() or self._default.has(head, scope):
            return ()
        return (Work(self._clone, self._branch, head),)

    def observe(self, claims: Iterable[Claim]) -> list[Progress]:
        """As a bystander: only the branches that each claim already names are followed."""
        reports = []
        for claim in claims:
            with contextlib.suppress(ObjectMissing):  # it only looks unlanded for longer
                reports.append(self._observe(claim))
        return self._worth_telling(reports)

    def sightings(self, claims: Iterable[Claim]) -> list[Progress]:
        """Where the remote has their branches. For a write that is made anyway."""
        found = (Progress(c.id, pushed=self._remote_branches.sightings(c)) for c in claims)
        return self._worth_telling(found)

    def pushes(self, claims: Iterable[Claim], branch: str, tip: str) -> list[Progress]:
        """As the holder, about to push `tip` to that branch of the remote."""
        session, worktree, now = self._identity.session, self._identity.worktree, clock.now()
        reports = []
        for claim in (each for each in claims if each.belongs_to(session, worktree, now)):
            seen = next((p.seen for p in claim.pushed if p.branch == branch), "")
            sent = [
                Pushed(branch, work.branch, tip, seen)
                for work in claim.work
                if work.clone == self._clone and contains(self._repo, tip, [work.tip], claim.area)
            ]
            if sent and sent[-1] not in claim.pushed:
                reports.append(Progress(claim.id, pushed=(sent[-1],)))
        return reports

    def report_own(self, claims: Iterable[Claim]) -> list[Progress]:
        """As the holder, acting on what is checked out."""
        session, worktree, now = self._identity.session, self._identity.worktree, clock.now()
        return self._worth_telling(
            self._progress(claim, self.work_at_head(claim.area), is_holder=True)
            for claim in claims
            if claim.access == WRITE and claim.belongs_to(session, worktree, now)
        )

    def squashes_in(self, commit: str, claims: Iterable[Claim]) -> list[Progress]:
        """Claims whose work is in a commit about to be pushed, but not in its ancestry."""
        pushed = LandingTarget(self._repo, commit)
        return [
            Progress(claim.id, squashed_in=commit)
            for claim in claims
            if claim.work
            and claim.squashed_in != commit
            and not self._default.has_all_work_of(claim)
            and pushed.has_all_work_of(claim._replace(squashed_in=""))
            and not all(graph.is_ancestor(self._repo, work.tip, commit) for work in claim.work)
        ]

    def _observe(self, stored: Claim) -> Progress:
        remote, is_held = self._remote_branches, not has_stopped(stored, clock.now())
        sightings = remote.sightings(stored)
        claim = stored._replace(pushed=(*stored.pushed, *sightings))
        if is_held or claim.access == SHARED:
            report = self._landed(claim)
        else:
            report = self._progress(claim, (), is_holder=False)
        added_to = tuple(p.branch for p in sightings if remote.was_added_to(stored, p))
        was_seen = {each.branch for each in stored.pushed if each.seen}
        if added_to or not (is_held and was_seen.issuperset(p.branch for p in sightings)):
            report = report._replace(pushed=sightings, added_to=added_to)
        if is_held:
            return self._while_held(claim, report)
        deleted = {work.branch for work in claim.work if remote.was_deleted(claim, work)}
        if not deleted or self._read_state()[SESSIONS].get(claim.session):
            return report
        gone = tuple(w for w in claim.work if w in report.gone or w.branch in deleted)
        added = tuple(work for work in report.added if work.branch not in deleted)
        is_abandoned = gone != report.gone or added != report.added
        return report._replace(gone=gone, added=added, is_abandoned=is_abandoned)

    def _while_held(self, claim: Claim, report: Progress) -> Progress:
        if claim.access == SHARED or not report.gone:
            return report
        has_landed = self._default.has_squash_of(claim) or all(
            self._repo.objects.commit(work.tip) and self._has_landed(claim, work)
            for work in report.gone
        )
        is_in_use = claim.automatic and claim.clone == self._clone and self._edits.touch(claim)
        tips = (*(work.tip for work in report.gone), *(p.seen for p in claim.pushed if p.seen))
        landed = tuple(dict.fromkeys(tips)) if has_landed else ()
        return report._replace(landed=landed, is_in_use=is_in_use)

    def _landed(self, claim: Claim) -> Progress:
        """What a held or a shared claim's branches have gained, only its holder reports."""
        followed = {(work.clone, work.branch): work for work in self._branches_of(claim)}

        def is_over(work: Work) -> bool:
            now_at = followed[work.clone, work.branch]
            if is_squashed and (claim.access == SHARED or now_at == work):
                return True
            return bool(self._repo.objects.commit(now_at.tip)) and self._is_over(claim, now_at)

        is_squashed = self._default.has_squash_of(claim)
        gone = tuple(filter(is_over, claim.work))
        return Progress(claim.id, gone=gone, landed_at=(self._default.tip or "") if gone else "")

    def _progress(self, claim: Claim, at_head: tuple[Work, ...], *, is_holder: bool) -> Progress:
        squashed = self._default.has_squash_of(claim)
        at_head = tuple(work for work in at_head if not self._has_landed(claim, work))
        remaining = list(at_head)
        for work in self._branches_of(claim):
            tip = self._repo.objects.commit(work.tip)
            landed = (squashed and work in claim.work) or (tip and self._is_over(claim, work))
            superseded = at_head and (
                (work.clone, work.branch) == (self._clone, self._branch)
                or (tip and self._head.has(tip, claim.area))
            )
            if not (landed or superseded):
                remaining.append(work if is_holder else self._unless_rewritten(claim, work))
        gone = tuple(work for work in claim.work if work not in remaining)
        return Progress(
            claim.id,
            added=tuple(work for work in remaining if work not in claim.work),
            gone=gone,
            landed_at=(self._default.tip or "") if gone and not remaining else "",
            tip=at_head[0].tip if at_head and at_head[0].tip != claim.tip else "",
            superseded=tuple(
                w.tip for w in gone if remaining and self._is_left_pushed(w, remaining)
            ),
        )

    def _is_left_pushed(self, old: Work, remaining: list[Work]) -> bool:
        repo = self._repo
        tips = [work.tip for work in remaining if repo.objects.commit(work.tip)]
        if not repo.objects.commit(old.tip) or any(
            graph.is_ancestor(repo, old.tip, t) for t in tips
        ):
            return False
        return not graph.revisions(repo, "--max-count=1", old.tip, "--not", "--remotes")

    def _unless_rewritten(self, claim: Claim, work: Work) -> Work:
        """What the ledger records counts as the holder's, so only the holder records a rewrite."""
        for recorded in claim.work:
            is_same_branch = (recorded.clone, recorded.branch) == (work.clone, work.branch)
            if is_same_branch and self._repo.objects.commit(recorded.tip):
                return work if graph.is_ancestor(self._repo, recorded.tip, work.tip) else recorded
        return work

    def _is_over(self, claim: Claim, work: Work) -> bool:
        return self._has_landed(claim, work) or self._is_discarded(work, claim.area)

    def _has_landed(self, claim: Claim, work: Work) -> bool:
        return (
            self._default.has(work.tip, claim.area)
            or self._remote_branches.has_landed(claim, work)
            or any(
                contains(self._repo, self._repo.objects.commit(tip), [work.tip], claim.area)
                for tip in claim.landed
            )
        )

    def _is_discarded(self, work: Work, scope: Scope) -> bool:
        """Its own clone has deleted the branch, and it lives on in no other, here or pushed."""
        repo = self._repo
        if work.clone != self._clone or work.branch == DETACHED:
            return False
        sees_all_pushes = not self._remote or "*" in repo.setting(f"remote.{self._remote}.fetch")
        if not sees_all_pushes or repo.objects.commit(f"refs/heads/{work.branch}"):
            return False
        if not graph.revisions(repo, "--max-count=1", work.tip, "--not", "--branches", "--remotes"):
            return False
        unpushed = LandingTarget(repo, repo.objects.commit(f"refs/heads/{self._default_branch}"))
        return not unpushed.has(work.tip, scope)

    def _branches_of(self, claim: Claim) -> list[Work]:
        """Those in this clone at their present tips. A deleted one keeps its last."""
        named = {(work.clone, work.branch): work.tip for work in claim.work}
        if claim.clone == self._clone and claim.branch and claim.state != LANDING:
            named.setdefault((self._clone, claim.branch), "")
        followed = []
        for (clone, branch), tip in named.items():
            if clone == self._clone:
                tip = self._repo.objects.commit(f"refs/heads/{branch}") or tip
            if tip:
                followed.append(Work(clone, branch, tip))
        return followed

    def _worth_telling(self, reports: Iterable[Progress]) -> list[Progress]:
        news = [report for report in reports if report != Progress(report.claim)]
        self._default.save()
        return news
