"""An entry that a change touches must verify. Other entries are not its concern."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from brain.config.policy import Policy
from brain.context import layout
from brain.context.invariants import Classifier
from brain.context.kinds import INSTRUCTIONS, kind_of
from brain.context.newcomers import Newcomers, family_of
from brain.context.sealed import entries_importing, importers, sealed_paths
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import ERROR, WARNING, Finding
from brain.gate.proposal import Proposal

if TYPE_CHECKING:
    from brain.context.seals import Seal
    from brain.context.verifier import EntryVerifier
    from brain.signatures.signers import Signers


class EntryRule:
    def __init__(
        self,
        proposal: Proposal,
        classifier: Classifier,
        policy: Policy,
        signers: "Callable[[], Signers | None]",
        advise: "Callable[[EntryVerifier, Finding], Finding]" = lambda _, finding: finding,
    ) -> None:
        self._proposal = proposal
        self._folder = proposal.brain_folder
        self._classifier = classifier
        self._policy = policy
        self._signers = signers
        self._advise = advise
        self._exists = cache(lambda path: proposal.outcome(path) is not None)
        self._checked: set[str] = set()

    def check(self, change: Change) -> Iterator[Finding]:
        if self._is_native(change.path) and change.path not in self._checked:
            yield from self._inspect(change.path, as_native=True)
        if (
            change.new is None
            and self._has_seals
            and self._exists(layout.seal_path(self._folder, change.path))
        ):
            hint = (
                "If the file has moved, have a human revalidate it there. "
                f"Delete {layout.seal_path(self._folder, change.path)}."
            )
            yield Finding(
                "orphan-seal", WARNING, "this is gone, and its seal stays", hint, change.path
            )
        for path in self._others_touched(change):
            if path not in self._checked:
                yield from self._inspect(path, as_native=self.verifier.is_native(path))

    def why_invariant(self, change: Change) -> str | None:
        """Or a sealed file could be edited freely, once its seal was out of the way."""
        old = self._seal_in(change, before=True)
        if not (old and old.files):
            return None
        if not self._exists(old.path):
            is_last = family_of(old.path) == INSTRUCTIONS and not self._keeps_instructions_sealed
            return "without it, new instructions would need no seal" if is_last else None
        if change.new is None:
            return f"it is the seal of {old.path}, which stays"
        new = self._seal_in(change, before=False)
        is_demoted = new and old.trust_tier == 0 != new.trust_tier and self._signers()
        return f"{old.path} would no longer need a signature" if is_demoted else None

    def _inspect(self, path: str, *, as_native: bool) -> Iterator[Finding]:
        self._checked.add(path)
        entry = (self.verifier.inspect_native if as_native else self.verifier.inspect)(path)
        if not entry.is_verified and (entry.is_enforced or self._policy.require_seal):
            yield self._advise(self.verifier, entry.finding(ERROR))
        yield from entry.notes_on_text

    def _others_touched(self, change: Change) -> list[str]:
        path = change.path
        touched = [path] if kind_of(path, self._exists, self._policy.included) else []
        if self._has_seals or self._policy.require_seal:
            sealed = (self._seal_in(change, before=before) for before in (True, False))
            touched += [seal.path for seal in sealed if seal]
            if self._exists(layout.seal_path(self._folder, path)):
                touched.append(path)
            touched += layout.skills_over(path, self._exists)
            touched += entries_importing(self._importers, path)
            touched += [path] if change.new and self._newcomers.why_needs_seal(path) else []
        return list(filter(self._exists, touched))

    def _seal_in(self, change: Change, *, before: bool) -> "Seal | None":
        version = change.old if before else change.new
        if version and version.is_file and layout.is_seal(change.path, self._folder):
            from brain.context.seals import parse_seal  # with hashlib

            with contextlib.suppress(BadInput):  # inspecting its entry reports it
                return parse_seal(
                    self._proposal.repo.objects.read_markdown(version.oid, change.path), change.path
                )
        return None

    def _is_native(self, path: str) -> bool:
        """Before or after: adding a SKILL.md or moving the policy exempts no change."""
        folders = {self._folder, *self._classifier.brain_folders}
        is_after = any(layout.is_native(path, folder, self._exists) for folder in folders)
        return (is_after or self._classifier.is_entry(path)) and self._exists(path)

    @cached_property
    def _keeps_instructions_sealed(self) -> bool:
        proposal = self._proposal
        changed = {change.path for change in proposal.changes}
        before = (entry for entry, *_ in sealed_paths(proposal.repo, proposal.onto, self._folder))
        kept = [path for path in before if layout.seal_path(self._folder, path) not in changed]
        written = (self._seal_in(change, before=False) for change in proposal.changes)
        return INSTRUCTIONS in map(family_of, [*kept, *(seal.path for seal in written if seal)])

    @cached_property
    def _newcomers(self) -> Newcomers:
        proposal = self._proposal
        return Newcomers(proposal.repo, proposal.onto, self._folder, proposal.files)

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        return importers(self._proposal.repo, self._proposal.onto, self._folder)

    @cached_property
    def _has_seals(self) -> bool:
        """Most commits of most repositories stop here."""
        proposal, folder = self._proposal, self._folder + layout.SEALS_FOLDER
        return bool(proposal.repo.objects.version(proposal.onto, folder[:-1])) or any(
            change.path.startswith(folder) for change in proposal.changes
        )

    @cached_property
    def verifier(self) -> "EntryVerifier":
        from brain.context.verifier import (  # with all of context and signatures
            EntryVerifier,
        )

        return EntryVerifier(self._proposal.files, self._folder, self._signers, [self._newcomers])
