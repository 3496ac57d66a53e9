"""No change goes where git's merge with another session's lines would conflict."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from brain.claims.footprints import UNRECORDED, Collision, Lines, goes_first
from brain.claims.model import SHARED, WRITE, Claim
from brain.claims.wording import (
    describe_collision,
    describe_lateness,
    describe_lines,
)
from brain.claims.work import DETACHED, WORK, Work
from brain.core.changes import Change, Version
from brain.core.errors import BadInput, ObjectMissing
from brain.core.findings import ERROR, INFO, WARNING, Finding
from brain.core.lines import Hunk, line_numbers, without
from brain.core.text import quoted, shell_words
from brain.gate.context import CheckContext
from brain.gate.crossings import Crossing
from brain.gate.proposal import STAGED, Branch
from brain.gate.provenance import Provenance
from brain.git import graph
from brain.git.graph import Commit
from brain.work.changes import Baseline, FileChange, is_free, lines_of_part
from brain.work.collisions import Clash, Judge
from brain.work.excerpts import what_they_made
from brain.work.facing import Facing, Surroundings
from brain.work.landing import Landing
from brain.work.stacking import carried

if TYPE_CHECKING:
    from brain.gate.review import Review


class LinesRule:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._proposal = context.proposal
        self._repo = context.proposal.repo

    def check(self, proposed: Change) -> Iterator[Finding | Crossing]:
        return self._check_as(proposed.path, proposed)

    def check_former_names(self, removal: Change) -> Iterator[Finding | Crossing]:
        """To remove a file that the branch has renamed is to remove the one that others know."""
        if not self._repo.objects.file(self._baseline.fork, removal.path):
            for name in set(self._surroundings.old_names(removal.path)):
                yield from self._check_as(name, removal)

    def _check_as(self, path: str, proposed: Change) -> Iterator[Finding | Crossing]:
        context, was_renamed = self._context, path != proposed.path
        facing = self._surroundings.of(path, proposed.new)
        claims = [
            *context.claims.covering(path),
            *(f.claim for f in facing if not f.is_claimed),
        ]
        mine = [claim for claim in claims if self._is_mine(claim, path, wholly=False)]
        exclusive = [c for c in mine if c.access == WRITE and c.blocks_at(context.now, False)]
        rivals = [
            each
            for each in facing
            if not self._is_mine(each.claim, path, wholly=True)
            and all(c.area.part for c in exclusive)
        ]
        warns = self._proposal.is_edit and context.policy.shares_edits and self._is_behind(path)
        if not (rivals or warns) or self.is_free(path):
            return
        stored = self._proposal.as_stored(proposed)
        change = FileChange(self._baseline, path, stored.new)
        # What earlier edits or commits did has been judged, and is again when it is pushed.
        fresh = change.beyond(stored.old)
        shown = stored.old if self._proposal.is_edit else stored.new
        for rival in (each for each in rivals if not self._is_stacked_on_it(each, mine)):
            own = [c for c in mine if c.access == SHARED and c != rival.claim and not was_renamed]
            hunks = without(fresh, self._brought_in(change, rival))
            for clash in self._judge.clashes(change, hunks, own, [rival]):
                if clash.is_combined:
                    yield self._combined(change, clash, shown)
                elif lost := _outside_parts(clash.lost, exclusive, change):
                    yield from self._collision(proposed, change, clash, lost, shown)
        if warns and (outdated := change.changed_upstream(fresh)) and not self._is_a_hot_fix():
            yield self._outdated(change, outdated, shown)

    def is_free(self, path: str) -> bool:
        return is_free(self._repo, self._context.policy, self._proposal.judge, path)

    def _is_behind(self, path: str) -> bool:
        file, baseline = self._repo.objects.file, self._baseline
        landed = file(baseline.default_tip, path)
        return landed != file(self._proposal.base, path) and landed != file(baseline.fork, path)

    def _is_a_hot_fix(self) -> bool:
        upstream, head = self._context.upstream, self._proposal.base
        starts = [upstream.tip(), *upstream.landing_tips()]
        return bool(head) and graph.nearest(self._repo, str(head), starts) != starts[0]

    def _is_mine(self, claim: Claim, path: str, *, wholly: bool) -> bool:
        """A branch that builds on the holder's commits has their turns, but is not the holder's."""
        context, commits = self._context, self._proposal.commits_changing(path)
        if not self._proposal.ref and claim.belongs_to(
            context.session, context.worktree, context.now
        ):
            return True
        if (work := context.state[WORK].get(claim.id)) is not None:  # it stands for pushed commits
            is_its_branch = context.upstream.tip_of(work.remote_branch) in self._proposal.heads
            return is_its_branch or (not wholly and bool(carried(work, self._commit_ids)))
        if wholly:
            return bool(commits) and all(self._is_its_work(claim, c, path) for c in commits)
        return any(self._provenance.is_holders(claim, commit) for commit in commits)

    def _is_its_work(self, claim: Claim, commit: Commit, path: str) -> bool:
        """Until it is pushed, a reviewer's change meets the holder's newer lines like any other."""
        if self._provenance.is_as_the_holder_made_it(claim, commit):
            return True
        if not isinstance(self._proposal, Branch):
            return False
        if self._provenance.is_holders(claim, commit):  # the forge has rebased its branch
            return self._review.is_on_its_branch(claim, commit)
        return self._review.is_part_of_work(claim, commit, path)

    def _is_stacked_on_it(self, rival: Facing, mine: Sequence[Claim]) -> bool:
        """A stack lands in order, so the work above never stops the review of the work below."""
        work = self._context.state[WORK].get(rival.footprint.work)
        below = work.builds_on.keys() if work and isinstance(self._proposal, Branch) else ()
        is_below = any(key in below for claim in mine for key in claim.works)
        return is_below and not (work and carried(work, self._commit_ids))

    def _brought_in(self, change: FileChange, rival: Facing) -> list[Hunk]:
        """Integrating is not trespassing: what this has of their commits is not its change."""
        work = self._context.state[WORK].get(rival.footprint.work)
        commit = carried(work, self._commit_ids) if work else ""
        return change.hunks_of(change.version_in(commit)) if commit else []

    def _combined(self, change: FileChange, clash: Clash, shown: Version | None) -> Finding:
        lines = [each.theirs.after(change.hunks_of(shown)) for each in clash.lost]
        message = describe_collision(clash.facing.claim, clash.facing.footprint, lines, change.path)
        message += ", and both changes will be kept"
        hint = "`brain land` combines them, and so does `brain catch-up` once that work has landed."
        if not self._context.is_pull_request and (made := what_they_made(self._repo, clash)):
            message += f". It has put there: {quoted(made, 600)}"
            hint = f"Do not write the same thing. {hint}"
        return Finding("lines-combined", INFO, message, hint, change.path)

    def _collision(
        self,
        proposed: Change,
        change: FileChange,
        clash: Clash,
        lost: list[Collision],
        shown: Version | None,
    ) -> Iterator[Crossing]:
        if not (severity := self._severity(proposed.path, clash, lost)):
            return
        rival, footprint, stops, _ = clash.facing
        building_on = self._building_on(clash, lost)
        lines = [each.theirs.after(change.hunks_of(shown)) for each in lost]
        message, hint = describe_collision(rival, footprint, lines, change.path), ""
        message += f"; {clash.flaw}" if clash.flaw else ""
        if not stops:
            hint = "Nobody holds those lines, but whichever lands second will conflict."
        elif severity == WARNING and all(each.my_turn != UNRECORDED for each in lost):
            message = describe_lateness(rival, describe_lines(lines))
        elif severity == WARNING:
            message += ". Your commits are older, but land only after that work"
        # A trial logs its findings, and no file content goes into the ledger.
        elif self._context.policy.enforces_claims and (made := what_they_made(self._repo, clash)):
            message += f". They now read: {quoted(made, 300)}"
        if footprint.base and not self._repo.objects.has(footprint.base):
            hint = "Run `brain sync` and try again: this clone lacks the version that they changed."
        elif stops and not clash.facing.is_claimed:
            hint = f"A reviewer added those lines. {building_on or 'Do other work first.'}"
        places = (each.place.after(change.hunks_of(shown)) for each in lost)
        first = next((n for n, _ in line_numbers((each.start, each.end) for each in places)), None)
        finding = Finding("lines-conflict", severity, message, hint, change.path, first)
        steps = [
            commit.changes[proposed.path]
            for commit in self._proposal.commits_changing(proposed.path)
            if not self._provenance.is_as_the_holder_made_it(rival, commit)
        ]
        yield Crossing(
            rival, proposed, steps, finding, building_on, tuple(c.theirs.turn for c in lost)
        )

    def _severity(self, path: str, clash: Clash, lost: list[Collision]) -> str:
        """What was made in good faith is never undone, but it lands second."""
        proposal = self._proposal
        if not clash.facing.stops:
            return WARNING
        if proposal.is_edit:
            return ERROR
        is_recorded = all(each.my_turn != UNRECORDED for each in lost)
        if isinstance(proposal, Branch) and proposal.lands:
            return "" if goes_first(clash.collisions) else ERROR
        commits, since = proposal.commits_changing(path), int(clash.facing.claim.since)
        if clash.facing.needs_proof and any(commit.oid == STAGED for commit in commits):
            return ERROR  # the turn of a rename says nothing of when these lines were written
        is_older = all(commit.oid != STAGED and commit.committed_at < since for commit in commits)
        return WARNING if is_recorded or is_older else ERROR

    def _building_on(self, clash: Clash, lost: list[Collision]) -> str:
        """The step that gets the holder's commits. Empty unless it would work here and now."""
        footprint, commits = clash.facing.footprint, [each.theirs.commit for each in lost]
        if footprint.branch == DETACHED or not all(map(self._repo.objects.commit, commits)):
            return ""
        work = self._context.state[WORK].get(footprint.work) or Work("", footprint.branch)
        is_local = work.clone == self._context.clone and commits[-1] not in work.turns
        name = (
            work.branch
            if is_local
            else f"{self._context.upstream.remote_name}/{work.remote_branch}"
        )
        return f"Build on that work with `brain catch-up {shell_words(name)}`, then try again."

    def _outdated(self, change: FileChange, hunks: list[Hunk], shown: Version | None) -> Finding:
        lines = [Lines(hunk.start, hunk.end).after(change.hunks_of(shown)) for hunk in hunks]
        message = (
            f"the default branch has changed {describe_lines(lines)} since this branch left it"
        )
        hint = "Run `brain catch-up` first, or this edit may conflict with that change."
        return Finding("lines-outdated", WARNING, message, hint, change.path)

    @cached_property
    def _baseline(self) -> Baseline:
        proposal = self._proposal
        tip = proposal.judge if isinstance(proposal, Branch) else self._context.upstream.tip()
        return Baseline(self._repo, tip, proposal.heads)

    @cached_property
    def _judge(self) -> Judge:
        landing = Landing(self._repo, self._context.upstream, self._context.state)
        return Judge(landing, self._context.policy, self._proposal.before, self._proposal.after)

    @cached_property
    def _surroundings(self) -> Surroundings:
        return Surroundings(self._context.state, self._context.claims, self._baseline)

    @cached_property
    def _commit_ids(self) -> list[str]:
        return [commit.oid for commit in self._proposal.commits]

    @cached_property
    def _provenance(self) -> Provenance:
        return Provenance(self._context)

    @cached_property
    def _review(self) -> "Review":
        from brain.gate.review import Review  # an edit never needs it

        return Review(self._context, self._provenance)


def _outside_parts(
    lost: list[Collision], held: Sequence[Claim], change: FileChange
) -> list[Collision]:
    """A section or a function that was claimed comes before any lines that turn up in it."""
    parts: list[Lines] = []
    for claim in held:
        with contextlib.suppress(ObjectMissing, BadInput):
            parts += (
                lines_of_part(change.baseline.repo, change.base.oid, claim.area)
                if change.base
                else ()
            )
    return [each for each in lost if not any(each.place.lies_in(part) for part in parts)]
