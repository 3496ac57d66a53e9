"""Working a session's footprints out from its branches and its files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile

from brain.claims.footprints import RESERVATION, UNRECORDED, Footprint, Lines
from brain.claims.model import DETACHED, LAPSED, SHARED, WRITE, Claim
from brain.claims.rules.sharing import Move, Share
from brain.coordination.landing import LandingTarget
from brain.coordination.lookup import ClaimLookup
from brain.coordination.sharing.changes import Baseline, FileChange, is_free
from brain.coordination.sharing.collisions import find_clashes, footprints_on, sharers
from brain.coordination.stacking import foundations
from brain.core import clock
from brain.core.changes import Change, Version
from brain.core.lines import WHOLE, Hunk, joined, meet
from brain.core.scopes.scope import Scope, path_key
from brain.git import adding, graph
from brain.git.line_diffs import lines_in
from brain.ledger.state import State
from brain.workspace.workspace import Workspace

_MOST_COMMITS = 20
_MOST_RANGES = 200


class Survey:
    def __init__(self, workspace: Workspace, state: State) -> None:
        self._workspace = workspace
        self._repo = repo = workspace.repo
        self._now = clock.now()
        self._session, self._worktree = workspace.identity.session, workspace.identity.worktree
        self._clone = workspace.identity.clone
        self.claims = ClaimLookup(repo, state)
        self.branch, self.head = repo.branch() or DETACHED, repo.head()
        self.default_tip = workspace.upstream.tip()
        self._landed = LandingTarget.of(repo, workspace.upstream)
        self.baseline = cache(lambda tip: Baseline(repo, self.default_tip, [tip] if tip else []))
        self.own = {
            path_key(claim.scope): claim
            for claim in self.claims.of_session(self._session)
            if claim.access == SHARED and not claim.behind and claim.state_at(self._now) != LAPSED
        }

    def shared_files(self) -> set[str]:
        claims, root = self.own.values(), self._repo.root
        named = {c.scope for c in claims if os.path.isfile(os.path.join(root, c.scope))}
        return named | {footprint.path for claim in claims for footprint in claim.footprints}

    def change_on_disk(self, path: str) -> FileChange:
        return FileChange(self.baseline(self.head), path, adding.on_disk(self._repo, path))

    def rivals_on(self, path: str) -> list[Claim]:
        others = sharers(self.claims.covering(path), self._now)
        return [c for c in others if not c.belongs_to(self._session, self._worktree, self._now)]

    def mine_on(self, path: str) -> list[Claim]:
        return [claim] if (claim := self.own.get(path_key(path))) else []

    def share(
        self,
        path: str,
        branches: Iterable[str] = (),
        *,
        is_new_work: bool = False,
        reserving: Change | None = None,
    ) -> Share | None:
        """None if the ledger has nothing to learn. `branches` may have new commits."""
        claim = self.own.get(path_key(path))
        known = {f.key: f for f in claim.footprints if f.path == path} if claim else {}
        names = {self.branch, *branches}
        names |= {f.branch for f in known.values() if f.worktree == self._worktree}
        footprints, moves = [], set()
        for branch in sorted(names):
            old = known.get((path, self._clone, branch))
            new, change = self._footprint(path, branch, old, reserving)
            if _outline(new) != _outline(old):
                footprints.append(new)
                bases = {f.base for f in known.values()} - {new.base} if change else set()
                moves |= {Move(b, new.base, tuple(change.move_from(b))) for b in bases if change}
        is_due = is_new_work and claim and not claim.is_fresh(self._now)
        if not (footprints or is_due):
            return None
        claim_id = claim.id if claim else f"c-{os.urandom(5).hex()}"
        exclusive = [] if claim else [c for c in self.claims.covering(path) if c.access == WRITE]
        below = foundations(self._repo, self.head, exclusive, self._session)
        return Share(claim_id, path, tuple(footprints), tuple(sorted(moves)), is_new_work, below)

    def _footprint(
        self, path: str, branch: str, old: Footprint | None, reserving: Change | None
    ) -> tuple[Footprint, FileChange | None]:
        repo, is_current = self._repo, branch == self.branch
        empty = Footprint(path, self._clone, branch, self._worktree)
        tip = self.head if is_current else repo.objects.commit(f"refs/heads/{branch}")
        if is_free(repo, self._workspace.policy, self.head, path):
            return empty, None
        if not (tip or is_current):  # its commits may live on elsewhere: a sync finds out
            is_taken_along = not old or old.commits == tuple(self._contained(old))
            return empty if not old or is_taken_along else old.keeping(lambda x: x.commit), None
        baseline = self.baseline(tip)
        change = FileChange(baseline, path, repo.objects.file(tip, path))
        commits = self._commits(change, tip)
        lines = self._unless_taken(change, change.hunks if commits else [], commits)
        versions = [change.result]
        if is_current:
            change = FileChange(baseline, path, adding.on_disk(self._repo, path))
            lines += self._unless_taken(change, change.beyond(*versions))
            versions.append(change.result)
        if is_current and reserving:
            until, wanted = self._now + RESERVATION, FileChange(baseline, path, reserving.new)
            lines += [Lines(h.start, h.end, until=until) for h in wanted.beyond(*versions)]
            versions.append(reserving.new)
        is_whole = any(each.end == WHOLE for each in lines)
        new = empty._replace(
            base=change.base.oid if change.base else "",
            length=self._longest(change.base, *versions) if is_whole else 0,
            lines=tuple(_at_most(lines)),
            commits=tuple(commits),
        )
        return new.keeping(bool), change

    def _contained(self, footprint: Footprint) -> list[str]:
        return self.baseline(self.head).contained(footprint.commits)

    def _commits(self, change: FileChange, tip: str | None) -> list[str]:
        """Those with work that has yet to land."""
        if not (tip and self.default_tip and change.hunks):
            return []
        if change.upstream_hunks and change.has_landed(tip):
            return []
        if self._landed.others_have(tip, Scope.of_path(change.path)):
            return []
        selection = (f"--max-count={_MOST_COMMITS}", tip, f"^{self.default_tip}")
        return graph.revisions(self._repo, *selection, paths=[change.path]) or [tip]

    def _unless_taken(
        self, change: FileChange, hunks: Sequence[Hunk], commits: Sequence[str] = ()
    ) -> list[Lines]:
        """Lines that were known to be another's are not recorded, so that the commit is refused."""
        path, now = change.path, self._now
        mine = self.mine_on(path)
        rivals = self.rivals_on(path) if self._workspace.policy.enforces_claims else []
        clashes = find_clashes(change, hunks, mine, rivals, now)
        taken = [c.place for clash in clashes for c in clash.lost if c.my_turn == UNRECORDED]
        footprints = (f for claim in mine for f in footprints_on(path, claim, now)) if taken else ()
        recorded = [lines for footprint in footprints for lines in change.on_own_base(footprint)]
        made_by = _makers(change, hunks, commits)
        result = []
        # Where the default branch has since changed what landed, the two no longer look alike.
        landed = [h for h in change.changed_upstream(made_by) if change.has_landed(made_by[h])]
        for hunk in (each for each in hunks if each not in landed):
            lines = Lines(hunk.start, hunk.end, commit=made_by.get(hunk, ""))
            if any(meet(hunk, each) for each in taken):
                result += [lines.within(each) for each in recorded if meet(each, hunk)]
            else:
                result.append(lines)
        return result

    def _longest(self, *versions: Version | None) -> int:
        return max(len(lines_in(self._repo, version) or [b""]) for version in versions)


def _makers(change: FileChange, hunks: Sequence[Hunk], commits: Sequence[str]) -> dict[Hunk, str]:
    """For each hunk, the oldest commit since which it has been as it is now."""
    had = cache(lambda commit: {h.identity for h in change.hunks_of(change.version_in(commit))})

    def maker(hunk: Hunk) -> str:
        return [commits[0], *takewhile(lambda c: hunk.identity in had(c), commits[1:])][-1]

    return {hunk: maker(hunk) for hunk in hunks} if commits else {}


def _at_most(lines: list[Lines]) -> Iterator[Lines]:
    """Past the limit, the narrowest gaps between ranges of one kind are filled in."""
    for commit, until in dict.fromkeys((each.commit, each.until) for each in lines):
        spans = joined((s.start, s.end) for s in lines if (s.commit, s.until) == (commit, until))
        gaps = sorted(((a[1], b[0]) for a, b in pairwise(spans)), key=lambda gap: gap[0] - gap[1])
        for start, end in joined([*spans, *gaps[_MOST_RANGES - 1 :]]):
            yield Lines(start, end, commit=commit, until=until)


def _outline(footprint: Footprint | None) -> object:
    """All but the turns, which cut a range into pieces."""
    if not (footprint and footprint.lines):
        return None
    kinds = {(lines.commit, lines.until) for lines in footprint.lines}
    spans = {
        kind: joined((s.start, s.end) for s in footprint.lines if (s.commit, s.until) == kind)
        for kind in kinds
    }
    return (footprint._replace(lines=()), spans)
