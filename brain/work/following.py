"""Looking in git for what has become of work, so that the rules need not.

- It has landed if `Landing` says so.
- It was abandoned if its session has ended and its branch is gone from the remote, unlanded; or if
  its own clone has deleted the branch, and no other branch there or on the remote has its commits.
- Not seeing a branch or a commit is no proof of either.
"""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from brain.claims.model import LANDING, SESSIONS, SHARED, STALE, WRITE, Claim, live_claims
from brain.claims.work import (
    ABANDONED,
    ABANDONED_WORK,
    DETACHED,
    LANDED,
    LANDING_LIMIT,
    MOVED,
    UNDONE,
    WORK,
    Progress,
    Sighting,
    Tip,
    Work,
    WorkNews,
)
from brain.core import clock
from brain.core.errors import ObjectMissing
from brain.core.scopes.scope import Scope
from brain.git import adding, graph, line_diffs
from brain.git.repository import Repository
from brain.work import worktrees
from brain.work.landing import Landing, changes_of, contains
from brain.work.stacking import works_of
from brain.workspace.workspace import Workspace

_MOST_COMMITS, _MOST_FILES, _MOST_RANGES = 100, 100, 50


def has_stopped(claim: Claim, now: float) -> bool:
    """Whether its state now depends on git rather than on its holder."""
    return claim.state_at(now) in (LANDING, STALE)


def is_in_use(repo: Repository, claim: Claim) -> bool:
    """Whether its holder has uncommitted changes in the scope. Only its own clone can see that."""
    theirs = worktrees.by_id(repo, claim.worktree)
    return bool(theirs and any(map(claim.area.covers, adding.changed_paths(theirs))))


class Follower:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repo, self._upstream = workspace, workspace.repo, workspace.upstream
        self._identity, self._clone = workspace.identity, workspace.identity.clone
        self._state, self._now = workspace.ledger.read(), clock.now()
        self._landing = Landing(self._repo, self._upstream, self._state)
        self.works = [work for work in self._state[WORK].values() if work.tip]

    @cached_property
    def claims(self) -> list[Claim]:
        return live_claims(self._state, self._now)

    def at_head(self, scope: Scope, branch: str = "") -> tuple[Tip, ...]:
        """The branch, by default the one that is checked out, if it has commits to land there."""
        tip = self._tip_of(branch)
        known = self._state[WORK].get(tip.key) or Work(tip.clone, tip.branch)
        if known.tip != tip.tip:
            known = known._replace(tip=tip.tip, squashed_in="")
        return () if self._repo.is_rebasing() or self._landing.has(known, scope) else (tip,)

    def report_own(self, branch: str = "") -> list[WorkNews]:
        """As the holder of exclusive claims. Only it may say that it has rewritten its work."""
        session, worktree, here = (
            self._identity.session,
            self._identity.worktree,
            self._tip_of(branch),
        )
        own = (
            c
            for c in self.claims
            if c.access == WRITE and c.belongs_to(session, worktree, self._now)
        )
        reports: list[WorkNews] = []
        for claim in () if self._repo.is_rebasing() else own:
            works, at_head = works_of(self._state, claim), self.at_head(claim.area, branch)
            added = tuple(tip for tip in at_head if tip not in map(Tip.of, works))
            if at_head:
                gone = [
                    w
                    for w in works
                    if w.key != here.key and contains(self._repo, here.tip, [w.tip], claim.area)
                ]
            else:  # it was undone; if it has landed, `observe` says so
                gone = [
                    w for w in works if w.key == here.key and not self._landing.has(w, claim.area)
                ]
            reports += (
                [Progress(claim.id, added, tuple(map(Tip.of, gone)))] if added or gone else []
            )
        return reports

    def observe(self, works: Iterable[Work], leaving: Sequence[str] = ()) -> list[WorkNews]:
        """As a bystander. The sessions in `leaving` are about to be ended."""
        by_work: dict[str, list[Claim]] = {}
        for claim in self.claims:
            for key in claim.works:
                by_work.setdefault(key, []).append(claim)
        reports: list[WorkNews] = []
        for work in works:
            is_live = work.session not in leaving and self._state[SESSIONS].get(work.session)
            with contextlib.suppress(ObjectMissing):  # it only looks unlanded for longer
                reports += list(self._observe(work, by_work.get(work.key, []), bool(is_live)))
        return reports

    def unrecorded(self, leaving: Sequence[str] = ()) -> list[WorkNews]:
        """Commits of this clone's exclusive claims, whose holders stopped without a word."""
        reports: list[WorkNews] = []
        for claim in (c for c in self.claims if (c.clone, c.access) == (self._clone, WRITE)):
            if not (has_stopped(claim, self._now) or claim.session in leaving):
                continue
            known = {
                w.branch: w.tip
                for w in self.works
                if w.key in claim.works and w.clone == self._clone
            }
            for branch in {*known, *([claim.branch] if claim.state != LANDING else [])}:
                tip, old = self._local_tip(branch), self._repo.objects.commit(known.get(branch, ""))
                if tip and tip != old and (not old or graph.is_ancestor(self._repo, old, tip)):
                    added = (
                        t._replace(worktree=claim.worktree)
                        for t in self.at_head(claim.area, branch)
                    )
                    reports += [Progress(claim.id, (each,)) for each in added]
        return reports

    def task_news(self) -> list[WorkNews]:
        """A task's commits count even if they hold no line, or a look has seen them land first."""
        reports: list[WorkNews] = []
        for work in (w for w in self._state[WORK].values() if w.tasks and w.clone == self._clone):
            with contextlib.suppress(ObjectMissing):
                local, last = self._local_tip(work.branch), next(iter(work.own_tips), "")
                if local and local != work.tip and self._landing.left_of_commit(local):
                    reports.append(Sighting(Tip.of(work), moved_to=local))
                elif last and not work.tip and self._landing.has(work._replace(tip=last)):
                    reports.append(Sighting(Tip.of(work), end=LANDED))
        return reports

    def pushed_branches(self) -> list[WorkNews]:
        """Those with no session, as far as this clone has their commits."""
        repo, upstream, reports = self._repo, self._upstream, []
        known = {work.remote_branch for work in self.works} | {self._workspace.policy.ledger_branch}
        tips = {
            name: tip
            for name, tip in (upstream.branches() if upstream.remote_name else {}).items()
            if name not in known
            and not upstream.is_landing_branch(name)
            and repo.objects.commit(tip)
        }
        dates = graph.dates(repo, tips.values()) if self._workspace.policy.shares_edits else {}
        for name, tip in tips.items():
            if dates.get(tip, 0) < self._now - LANDING_LIMIT or self._state[ABANDONED_WORK].get(
                tip
            ):
                continue
            with contextlib.suppress(ObjectMissing):
                is_related = graph.merge_base(repo, self._landing.tip, tip)
                if is_related and not self._landing.has(Work("", name, tip=tip)):
                    reports.append(self._seen(Work("", name), tip))
        return list(reports)

    def sightings(self) -> list[WorkNews]:
        """Of commits that others have added to any work's branch."""
        found = []
        for work in self.works:
            with contextlib.suppress(ObjectMissing):
                found.append(self._sighting(work))
        return [each for each in found if each.is_added_to]

    def pushes(self, branch: str, tip: str) -> list[WorkNews]:
        """As the holder, about to push `tip` to that branch of the remote."""
        own = [work for work in self.works if work.worktree == self._identity.worktree]
        sent = [work for work in own if work.tip == tip] or [
            work for work in own if work.branch == branch and contains(self._repo, tip, [work.tip])
        ]
        is_tracking = self._upstream.is_tracked_by(branch)
        return [
            Sighting(Tip.of(work), branch, tip, is_tracking)
            for work in sent
            if (work.remote_branch, work.sent) != (branch, tip)
            and not (work.seen and work.remote_branch == work.branch != branch)  # only a copy
        ]

    def squashes_in(self, commit: str) -> list[WorkNews]:
        """Work that is in a commit about to land, but not in its ancestry."""
        return [
            Sighting(Tip.of(work), squashed_in=commit)
            for work in self.works
            if work.squashed_in != commit
            and contains(self._repo, commit, [work.tip])
            and not graph.is_ancestor(self._repo, work.tip, commit)
            and not self._landing.has(work)
        ]

    def _observe(self, work: Work, claims: list[Claim], is_live: bool) -> Iterator[WorkNews]:
        sighting, recorded = self._sighting(work), Tip.of(work)
        local = self._local_tip(work.branch) if work.clone == self._clone else None
        now_at = work._replace(seen=sighting.seen or work.seen)
        if (tip := local or (work.tip if work.clone else now_at.seen)) != work.tip:
            now_at = now_at._replace(tip=tip, squashed_in="")
        left = self._landing.left_of(now_at, claims)
        end = LANDED if left == frozenset() else self._other_end(now_at, is_live)
        if end == LANDED and work.tasks and local not in (None, "", work.tip):
            end = LANDED if self._landing.has(work, claims=claims) else UNDONE
        for claim in claims:
            paths = {each.path for each in claim.footprints} if claim.access == SHARED else ()
            is_left = left is None or (left & paths if paths else any(map(claim.area.covers, left)))
            if end or not is_left:
                landed_at = "" if is_left else self._landing.tip or ""
                is_kept = claim.automatic and claim.access == WRITE and is_in_use(self._repo, claim)
                yield Progress(claim.id, (), (recorded,), landed_at, end == ABANDONED, is_kept)
        is_news = sighting.is_added_to or not (is_live and work.seen) or work.seen in work.turns
        if work.handed_back.reason and tip != work.tip and local and not end:
            yield sighting._replace(moved_to=local)
        elif end or (sighting.seen and is_news):
            yield sighting._replace(end=end)

    def _other_end(self, work: Work, is_live: bool) -> str:
        repo, remote = self._repo, self._upstream.remote_name
        if not is_live and self._landing.is_rejected(work):
            return ABANDONED
        if work.clone != self._clone or self._local_tip(work.branch):
            return ""
        own = (w.tip for w in self.works if w.worktree == work.worktree and w.key != work.key)
        if any(contains(repo, repo.objects.commit(tip), [work.tip]) for tip in own):
            return MOVED
        sees_all_pushes = not remote or "*" in repo.setting(f"remote.{remote}.fetch")
        if not (sees_all_pushes and repo.objects.commit(work.tip)):
            return ""
        kept_by = ["--all"] if work.branch == DETACHED else ["--branches", "--remotes"]
        if not graph.revisions(repo, "--max-count=1", work.tip, "--not", *kept_by):
            return ""
        is_pushed = work.seen and self._upstream.tip_of(work.remote_branch)
        is_squashed_here = contains(repo, self._local_tip(self._upstream.branch), [work.tip])
        return "" if is_pushed or is_squashed_here else ABANDONED

    def _sighting(self, work: Work) -> Sighting:
        """Where its branch is on the remote, if that is news."""
        repo, upstream, name = self._repo, self._upstream, work.remote_branch
        nothing, is_listed = Sighting(Tip.of(work)), name in (upstream.heads or ())
        if not name or upstream.is_landing_branch(name):  # where work lands, nothing is one's own
            return nothing
        tip = (upstream.tip_of if is_listed else upstream.last_fetched)(name)
        if tip is None and not (work.seen or work.was_tracking) and upstream.is_tracked_by(name):
            # `git push -u` sets that only on success, and a prune leaves it.
            tip = repo.objects.commit(work.sent)
        if tip is None or tip == work.seen:
            return nothing
        is_later = repo.objects.commit(work.seen) and graph.is_ancestor(repo, work.seen, tip)
        if work.seen and not (is_listed or is_later):
            return nothing  # this clone's last fetch may be older than what the ledger knows
        if not work.clone:
            return self._seen(work, tip)
        own = list(filter(repo.objects.commit, work.own_tips))
        unlanded = (each for each in own if self._landing.left_of_commit(each))
        if tip not in own and any(contains(repo, tip, [each]) for each in unlanded):
            known = filter(repo.objects.commit, (*own, work.seen, self._landing.tip or ""))
            added = graph.revisions(repo, f"--max-count={_MOST_COMMITS}", tip, "--not", *known)
            is_added_to = any(each.session != work.session for each in graph.describe(repo, added))
            return self._seen(work, tip) if is_added_to else nothing._replace(seen=tip)
        is_behind = (graph.is_ancestor(repo, tip, each) for each in own)
        if tip in own or (any(is_behind) and self._landing.left_of_commit(tip)):
            return nothing._replace(seen=tip)
        return nothing

    def _seen(self, work: Work, tip: str) -> Sighting:
        """With commits that no session's footprint has."""
        return Sighting(
            Tip.of(work if work.clone else work._replace(tip=tip)),
            seen=tip,
            fork=graph.merge_base(self._repo, self._landing.tip, tip) or "",
            is_added_to=True,
            ranges={} if work.clone else dict(self._ranges(tip)),
            committed_at=graph.dates(self._repo, [tip])[tip],
        )

    def _ranges(self, tip: str) -> Iterator[tuple[str, str]]:
        changes = changes_of(self._repo, self._landing.tip, tip)[:_MOST_FILES]
        line_diffs.compare(self._repo, ((each.old, each.new) for each in changes))
        for path, old, new in changes:
            hunks = line_diffs.hunks_between(self._repo, old, new)[:_MOST_RANGES]
            yield path, " ".join([old.oid if old else "", *(f"{h.start} {h.end}" for h in hunks)])

    def _tip_of(self, branch: str) -> Tip:
        tip = self._local_tip(branch)
        name = branch if tip else self._repo.branch() or DETACHED
        return Tip(self._clone, name, tip or self._repo.head() or "", self._identity.worktree)

    def _local_tip(self, branch: str) -> str | None:
        return self._repo.objects.commit(f"refs/heads/{branch}") if branch else None
