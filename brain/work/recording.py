"""Telling the ledger what a look has found, as one write with the session's last."""

from collections.abc import Collection, Sequence

from brain.claims.model import WAITING
from brain.claims.rules import sharing
from brain.claims.rules.sharing import Share, Standing
from brain.claims.work import DETACHED
from brain.core.records import from_json
from brain.work import untracked
from brain.work.footprints import Survey
from brain.work.lookup import ClaimLookup
from brain.work.notes import Note, Reservation
from brain.work.requests import turns_in_the_way
from brain.workspace.workspace import Workspace


class Recorder:
    def __init__(self, workspace: Workspace, old: Note, new: Note) -> None:
        self._workspace, self._old, self._note = workspace, old, new
        is_sharing = workspace.policy.shares_edits or old.is_sharing
        self._follows_commits = is_sharing and not workspace.repo.is_rebasing()

    def record(
        self,
        changed: set[str],
        undone: set[str],
        editing: Sequence[Reservation],
        branches: Collection[str],
    ) -> Note:
        """Only what has `changed` makes a claim, so that a late report undoes no release."""
        old, due = self._old, changed | undone
        left = [old.branch] if old.is_followed(self._note.looked_at) else []
        for branch in {*branches, *left} - {self._note.branch, DETACHED}:
            self._record_other_branch(branch)
        survey = Survey(self._workspace, self._note.uncommitted)
        if self._note.place != old.place and self._follows_commits:
            now = survey.committed()
            due |= {p for p in {*now, *old.committed} if now.get(p) != old.committed.get(p)}
            changed = changed | {p for p in now if now[p][:1] != old.committed.get(p, ())[:1]}
            due.update(self._note.uncommitted if self._note.place[:2] != old.place[:2] else ())
            left_out = tuple(path for path in self._note.left_out if path not in changed)
            self._note = self._note._replace(committed=now, left_out=left_out)
        changed = changed | set(old.contested).difference(self._note.left_out)
        shares = survey.shares(due | changed, changed, {e.change.path: e.change for e in editing})
        note = self._note = self._note._replace(contested=tuple(sorted(survey.contested)))
        is_dirty = bool(note.uncommitted or note.reserved)
        if shares or note.contested or note.denials or note.is_sharing:
            self._defer(survey, shares, survey.standing(is_dirty, note.is_deserted))
        if note.denials and note.head != old.head:
            self._end_needless_waits(survey)
        return self._note

    def _end_needless_waits(self, survey: Survey) -> None:
        """A branch that now builds on the holder's may change the lines that it waited for."""
        from brain.claims.rules import lifecycle  # few sessions wait

        workspace, denials = self._workspace, self._note.denials
        claims = ClaimLookup(workspace.repo, workspace.ledger.read())
        waits = (c for c in claims.of_session(workspace.identity.session) if c.behind)
        over = [
            claim.id
            for claim in waits
            if claim.state == WAITING and claim.scope in denials
            if not turns_in_the_way(survey, claim.scope, denials[claim.scope])
        ]
        if over:
            workspace.write_later(lifecycle.withdraw.call(over))

    def _record_other_branch(self, branch: str) -> None:
        """It may have got commits, and been left before any look."""
        tip = self._workspace.repo.objects.commit(f"refs/heads/{branch}")
        if tip and self._follows_commits and (branch, tip) != self._old.place[:2]:
            paths = set((survey := Survey(self._workspace, branch=branch)).committed())
            if shares := survey.shares(paths | survey.files_held(), paths, {}):
                self._defer(survey, shares, survey.standing(False, False))

    def _defer(self, survey: Survey, shares: list[Share], standings: list[Standing]) -> None:
        """Every reader replays the outbox, so it is kept short."""
        workspace, identity = self._workspace, self._workspace.identity
        if (shares or survey.contested) and not identity.session:
            identity.begin_session(survey.branch)
        self._note = self._note._replace(is_sharing=True)
        shares = untracked.sort_out(workspace, shares, survey.is_in_the_ledger)
        if not (identity.session and (shares or standings)):
            return
        last = workspace.last_unsent()
        earlier = last if last and last.kind == sharing.share.kind else None
        stored = earlier.arguments if earlier else {}
        merged: dict[tuple[str, str], Share] = {}
        for each in (*(from_json(Share, s) for s in stored.get("shares", ())), *shares):
            key = (each.claim, each.path)
            merged[key] = merged[key].followed_by(each) if key in merged else each
        before = (from_json(Standing, each) for each in stored.get("standings", ()))
        latest = list({each.tip.key: each for each in (*before, *standings)}.values())
        ttl, has_left = workspace.policy.claim_ttl, identity.has_left
        call = sharing.share.call(list(merged.values()), ttl, latest, has_left)
        workspace.write_later(call, instead_of=earlier)
