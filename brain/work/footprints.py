"""Deriving a branch's footprints from git and the disk.

- The committed part is what the branch changes since it left the default branch, less the work that
  it builds on, whoever made the commits.
- The uncommitted part is the disk against HEAD, whichever tool wrote it.
- Lines that another session was known to have are left out, so that their commit is refused.
"""

import contextlib
import os
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise, takewhile

from brain.claims.footprints import RESERVATION, UNRECORDED, Footprint, Lines
from brain.claims.model import HELD, LAPSED, SHARED, WRITE, Claim
from brain.claims.rules.sharing import Move, Share, Standing
from brain.claims.work import DETACHED, WORK, Tip, Work, branch_of
from brain.core import clock
from brain.core.changes import Change, may_be_numbered
from brain.core.errors import CannotEvaluate
from brain.core.lines import Hunk, joined, meet
from brain.core.scopes.scope import path_key
from brain.git import adding, diffs, graph, line_diffs
from brain.work import stacking
from brain.work.changes import Baseline, FileChange, is_free
from brain.work.collisions import Clash, Judge, snapshot
from brain.work.facing import Surroundings, footprints_on
from brain.work.landing import Landing, changes_of
from brain.work.lookup import ClaimLookup
from brain.workspace.workspace import Workspace

_MOST_RANGES = 200


class Survey:
    def __init__(
        self, workspace: Workspace, uncommitted: Collection[str] = (), branch: str = ""
    ) -> None:
        """Of the branch that is checked out; or of another, without the disk."""
        self._workspace, self._identity = workspace, workspace.identity
        self._repo = repo = workspace.repo
        self._state, self._now = workspace.ledger.read(), clock.now()
        self._is_checked_out = not branch
        self._head = head = repo.objects.commit(f"refs/heads/{branch}") if branch else repo.head()
        self.branch = branch or repo.branch() or DETACHED
        self._tip = Tip(self._identity.clone, self.branch, head or "", self._identity.worktree)
        self._work = self._state[WORK].get(self._tip.key) or Work(self._tip.clone, self.branch)
        self._baseline = baseline = Baseline(repo, workspace.upstream.tip(), [head] if head else [])
        self._claims = ClaimLookup(repo, self._state)
        self._surroundings = Surroundings(self._state, self._claims, baseline)
        self._landing = Landing(repo, workspace.upstream, self._state)
        after = (lambda: head) if branch else (lambda: snapshot(repo, uncommitted))
        self._judge = Judge(self._landing, workspace.policy, lambda: baseline.fork, after)
        self.contested: set[str] = set()
        """Files in which some lines were left out."""

    def committed(self) -> dict[str, tuple[int, ...]]:
        """For `Note.committed`."""
        file, against = self._repo.objects.file, (self._baseline.default_tip, *self._below)

        def checksums(change: Change) -> tuple[int, ...]:
            others = [change.old, *(file(commit, change.path) for commit in against)]
            return tuple(zlib.crc32(repr(each).encode()) for each in (change.new, others))

        return {each.path: checksums(each) for each in self._changes if each.path in self._left}

    def files_held(self) -> set[str]:
        own = self._claims.of_session(self._identity.session)
        return {f.path for claim in own for f in claim.footprints if f.work == self._tip.key}

    def standing(self, is_dirty: bool, is_deserted: bool) -> list[Standing]:
        """If it is news. Changes that it has brought along are no longer another branch's."""
        upstream, work = self._workspace.upstream, self._work
        releases = filter(upstream.is_landing_branch, map(branch_of, self._builds_on))
        target, fork = next(releases, upstream.branch), self._baseline.fork or ""
        tip = self._tip._replace(tip=self._tip.tip if self._left else "")
        now = Standing(tip, target, fork, self._builds_on, is_dirty, is_deserted)
        own = (w for w in self._state[WORK].values() if w.worktree == tip.worktree and w != work)
        left = (each for each in own if each.is_dirty and self._is_checked_out)
        clean = [_standing_of(each)._replace(is_dirty=False) for each in left]
        is_known = now == _standing_of(work) and work.session == self._identity.session
        is_idle = not (tip.tip or is_dirty or work.session)
        return clean if is_known or is_idle else [*clean, now]

    def shares(
        self, paths: set[str], changed: set[str], reserving: Mapping[str, Change]
    ) -> list[Share]:
        """Those from which the ledger has something to learn. One bad file stops no other."""
        if self._work.tip and not all(
            self._repo.objects.file(self._baseline.fork, p) for p in paths
        ):
            paths = paths | {old for old, name in self._renames.items() if name in paths}
        new = (path for path in changed if not self._own(path))
        wanted = {
            *filter(self._own, paths),
            *(p for p in new if self._may_share(p, p in reserving)),
        }
        file, fork, shares = self._repo.objects.file, self._baseline.fork, []
        line_diffs.compare(self._repo, ((file(fork, p), file(self._head, p)) for p in wanted))
        for path in sorted(wanted):
            with contextlib.suppress(CannotEvaluate):
                shares.append(self.share(path, path in changed, reserving.get(path)))
        return list(filter(None, shares))

    def is_in_the_ledger(self, path: str) -> bool:
        return any(not claim.is_untracked for claim in self._own(path))

    def change_on_disk(self, path: str) -> FileChange:
        return FileChange(self._baseline, path, adding.on_disk(self._repo, path))

    def own_hunks(self, change: FileChange) -> list[Hunk]:
        """Of a change on disk, which also has whatever is being merged."""
        return change.beyond(*map(change.version_in, (*self._below, *self._merging)))

    def clashes(
        self, change: FileChange, hunks: Sequence[Hunk], *, is_written: bool = True
    ) -> Iterator[Clash]:
        """With the lines of other sessions that came first."""
        session, worktree = self._identity.session, self._identity.worktree
        facing = self._surroundings.of(change.path, change.result) if hunks else []
        others = (
            each for each in facing if not each.claim.belongs_to(session, worktree, self._now)
        )
        policy, mine = self._workspace.policy, self._own(change.path)
        judge = self._judge if is_written else Judge(self._landing, policy, lambda: None, None)
        found = judge.clashes(change, hunks, mine, [each for each in others if each.stops])
        return (clash for clash in found if not clash.is_combined)

    @cached_property
    def _builds_on(self) -> dict[str, str]:
        return stacking.work_below(self._workspace, self._state, self._tip) if self._left else {}

    @cached_property
    def _below(self) -> list[str]:
        """Commits whose changes are not this branch's own."""
        commits = filter(self._repo.objects.commit, self._builds_on.values())
        return [*commits, *self._landing.finished_tips(self._work)]

    @cached_property
    def _merging(self) -> Sequence[str]:
        return self._repo.heads_being_merged()

    @cached_property
    def _changes(self) -> list[Change]:
        default = self._baseline.default_tip
        return changes_of(self._repo, default, self._head) if default and self._head else []

    @cached_property
    def _left(self) -> frozenset[str]:
        """The files whose commits have yet to land. Halfway through a rebase, there are none."""
        if self._repo.is_rebasing() or not (self._head and self._baseline.default_tip):
            return frozenset()
        squash = self._work.squashed_in if self._work.tip == self._head else ""
        now_at = self._work._replace(tip=self._head, squashed_in=squash)
        left = self._landing.left_of(now_at)
        return left if left and not self._is_only_visiting() else frozenset()

    def _is_only_visiting(self) -> bool:
        """Someone else's pushed branch becomes this worktree's work with its first commit."""
        upstream = self._workspace.upstream
        if self._work.tip or self._head != upstream.last_fetched(self.branch):
            return False
        copy = f"refs/remotes/{upstream.remote_name}/{self.branch}"
        return not graph.revisions(self._repo, "-g", "--grep-reflog=update by push", copy)

    def _own(self, path: str) -> list[Claim]:
        session, worktree = self._identity.session, self._identity.worktree
        return [
            claim
            for claim in self._claims.covering(path)
            if claim.access == SHARED and not claim.behind and claim.state_at(self._now) != LAPSED
            if path_key(claim.scope) == path_key(path)
            and claim.belongs_to(session, worktree, self._now)
        ][:1]

    def _may_share(self, path: str, is_edit: bool) -> bool:
        """Whether the session's work in this file is recorded by its lines, unasked."""
        workspace, repo, session = self._workspace, self._repo, self._identity.session
        covering = [c for c in self._claims.covering(path) if c.state_at(self._now) == HELD]
        whole = [c.session for c in covering if c.access == WRITE and not c.area.part]
        here = {claim.session for claim in covering if claim.worktree == self._tip.worktree}
        if not (workspace.policy.shares_edits or any(c.access == SHARED for c in covering)):
            return False
        if session in whole or (here - {session} and not is_edit):
            return False
        if whole and not is_edit and workspace.policy.enforces_claims:
            self.contested.add(path)
            return False
        if is_edit and not repo.objects.file(self._head, path) and repo.is_ignored(path):
            return False
        if workspace.policy.enforces_claims and self._has_a_taken_number(path):
            self.contested.add(path)
            return False
        is_left_free = is_free(repo, workspace.policy, self._head, path)
        return workspace.claims_unasked(path) and not is_left_free

    def _has_a_taken_number(self, path: str) -> bool:
        if not may_be_numbered(path) or self._repo.objects.file(self._head, path):
            return False
        from brain.work.numbering import find_taken_number  # few changes add a numbered file

        def is_own(claim: Claim) -> bool:
            return claim.belongs_to(self._identity.session, self._tip.worktree, self._now)

        repo, claims, head = self._repo, self._claims, self._head
        taken = find_taken_number(repo, claims, path, base=head, landed=None, is_own=is_own)
        return bool(taken and os.path.lexists(os.path.join(repo.root, path)))

    def share(self, path: str, is_new_work: bool, reserving: Change | None = None) -> Share | None:
        claim = next(iter(self._own(path)), None)
        known = [f for f in claim.footprints if f.path == path] if claim else []
        new, change = self._footprint(path, reserving)
        before = next((each for each in known if each.key == new.key), None)
        footprints = [new] if _outline(new) != _outline(before) else []
        for old in known if self._is_checked_out else ():  # its uncommitted lines have come along
            kept = old.keeping(lambda lines: lines.commit)
            if old.worktree == new.worktree and old.key != new.key and kept != old:
                footprints.append(kept)
        is_new_work = is_new_work and bool(new.lines)
        if not (footprints or (is_new_work and claim and not claim.is_fresh(self._now))):
            return None
        bases = sorted({each.base for each in known} - {new.base})
        moves = (Move(base, new.base, tuple(change.move_from(base))) for base in bases)
        exclusive = [] if claim else [c for c in self._claims.covering(path) if c.access == WRITE]
        below = stacking.claims_below(self._repo, self._state, exclusive, self._identity.session)
        claim_id = claim.id if claim else f"c-{os.urandom(5).hex()}"
        return Share(claim_id, path, tuple(footprints), tuple(moves), is_new_work, below)

    def _footprint(self, path: str, reserving: Change | None) -> tuple[Footprint, FileChange]:
        repo, tip = self._repo, self._tip
        change = FileChange(self._baseline, path, repo.objects.file(self._head, path))
        empty = Footprint(path, tip.clone, tip.branch, tip.worktree, change.base_id)
        if is_free(repo, self._workspace.policy, self._head, path):
            return empty, change
        lines = self._unless_taken(change, self._committed_hunks(change), is_committed=True)
        versions = [change.result, *map(change.version_in, (*self._below, *self._merging))]
        if self._is_checked_out:
            change = self.change_on_disk(path)
            lines += self._unless_taken(change, change.beyond(*versions), is_committed=False)
            versions.append(change.result)
        if reserving:
            until, wanted = self._now + RESERVATION, FileChange(self._baseline, path, reserving.new)
            lines += [Lines(h.start, h.end, until=until) for h in wanted.beyond(*versions)]
            versions.append(reserving.new)
        footprint = empty._replace(lines=tuple(_at_most(lines)))
        texts = (line_diffs.lines_in(repo, each) for each in (change.base, *versions))
        length = max(len(text or [b""]) for text in texts) if footprint.is_whole else 0
        footprint = footprint._replace(length=length)
        if change.base and not change.result and (name := self._renames.get(path)):
            footprint = footprint._replace(renamed_to=name, moved=self._moved_lines(path, name))
        elif not change.base and change.result:
            old = next((old for old, new in self._renames.items() if new == path), "")
            moved = self._moved_lines(old, path) if old else ()
            footprint = footprint._replace(renamed_from=old, moved=moved)
        return footprint, change

    def _moved_lines(self, old: str, new: str) -> tuple[Lines, ...]:
        committed = FileChange(self._baseline, old, self._repo.objects.file(self._head, new))
        made_by = self._makers(committed, committed.hunks, new)
        lines = [Lines(hunk.start, hunk.end, commit=made_by[hunk]) for hunk in committed.hunks]
        if self._is_checked_out:
            on_disk = FileChange(self._baseline, old, adding.on_disk(self._repo, new))
            lines += (Lines(hunk.start, hunk.end) for hunk in on_disk.beyond(committed.result))
        return tuple(_at_most(lines))

    @cached_property
    def _renames(self) -> dict[str, str]:
        fork, has_lost_a_file = self._baseline.fork, any(not each.new for each in self._changes)
        return (
            diffs.renames(self._repo, fork, self._head)
            if has_lost_a_file and fork and self._head
            else {}
        )

    def _committed_hunks(self, change: FileChange) -> list[Hunk]:
        """Work that it builds on may itself build on this branch, whose lines then stay its own."""
        if change.path not in self._left:
            return []
        below = filter(None, map(self._state[WORK].get, self._builds_on))
        commits = (work.builds_on.get(self._tip.key, "") for work in below)
        lent = filter(self._repo.objects.commit, commits)
        own = {h.identity for commit in lent for h in change.hunks_of(change.version_in(commit))}
        own |= {hunk.identity for hunk in change.beyond(*map(change.version_in, self._below))}
        return [hunk for hunk in change.hunks if hunk.identity in own]

    def _unless_taken(
        self, change: FileChange, hunks: Sequence[Hunk], *, is_committed: bool
    ) -> list[Lines]:
        clashes = self.clashes(change, hunks) if self._workspace.policy.enforces_claims else ()
        taken = [c.place for clash in clashes for c in clash.lost if c.my_turn == UNRECORDED]
        mine = self._own(change.path) if taken else ()
        own = (f for claim in mine for f in footprints_on(change.path, claim, self._now))
        recorded = [lines for footprint in own for lines in change.on_own_base(footprint)]
        made_by, result = self._makers(change, hunks, change.path) if is_committed else {}, []
        for hunk in hunks:
            lines = Lines(hunk.start, hunk.end, commit=made_by.get(hunk, ""))
            if any(meet(hunk, each) for each in taken):
                self.contested.add(change.path)
                result += [lines.within(each) for each in recorded if meet(each, hunk)]
            else:
                result.append(lines)
        return result

    def _makers(self, change: FileChange, hunks: Sequence[Hunk], name: str) -> dict[Hunk, str]:
        """For each hunk, the oldest recorded tip since which it has been as it is now."""
        file = self._repo.objects.file
        had = cache(lambda commit: {h.identity for h in change.hunks_of(file(commit, name))})

        def maker(hunk: Hunk) -> str:
            return [self._tip.tip, *takewhile(lambda c: hunk.identity in had(c), self._earlier)][-1]

        return {hunk: maker(hunk) for hunk in hunks}

    @cached_property
    def _earlier(self) -> list[str]:
        """The recorded tips that are still in the branch, newest first."""
        tips = [each for each in self._work.own_tips if each != self._head]
        selection = (self._tip.tip, f"^{self._baseline.default_tip}")
        commits = graph.revisions(self._repo, *selection) if tips else ()
        return [each for each in commits if each in tips]


def _standing_of(work: Work) -> Standing:
    return Standing(
        Tip.of(work), work.target, work.fork, work.builds_on, work.is_dirty, work.is_deserted
    )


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
