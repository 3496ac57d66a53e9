"""The entries of a work tree: where they are, and the state of each."""

import contextlib
import os
from collections.abc import Iterator
from functools import cache, cached_property

from brain.config import policy_files
from brain.config.policy import PACK_FOLDER, SIGNERS_FILE
from brain.context.entries import TAMPERED, UNVERIFIED, Content, Entry
from brain.context.kinds import is_folder_of_instructions, kind_of, root_instructions
from brain.context.layout import ENTRY_FOLDERS, SEALS_FOLDER, is_seal, seal_path
from brain.context.newcomers import in_work_tree
from brain.context.verifier import EntryVerifier
from brain.core import files
from brain.core.errors import BadInput
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.progress import track
from brain.git.worktree import WorkTreeFiles
from brain.signatures.signers import Signers, pinned_signers
from brain.workspace.workspace import Workspace

MEMORIES = "memories"


class WorkTreeEntries:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.files = WorkTreeFiles(workspace.repo)
        self.folder = _brain_folder(workspace)
        newcomers = in_work_tree(workspace.repo, workspace.upstream, self.folder, self.files)
        self.verifier = EntryVerifier(self.files, self.folder, workspace.fresh_signers, newcomers)
        self._exists = cache(self.files.exists)

    @cached_property
    def paths(self) -> list[str]:
        """Entries that git ignores are still read by agents, where they are known to look."""
        present = files.list_folder(os.path.join(self.workspace.repo.root, self.folder))
        folders = [self.folder + name for name in present if name.lower() in ENTRY_FOLDERS]
        listed = {*self.files.listed(), *self.files.ignored(folders), *root_instructions()}
        others = (path for path in listed if not is_seal(path, self.folder))
        return sorted(p for p in others if self.kind_of(p) or self.verifier.why_needs_seal(p))

    def kind_of(self, path: str) -> str:
        if self.verifier.is_native(path):
            return MEMORIES
        return kind_of(path, self._exists, self.workspace.policy.included)

    @cached_property
    def proposed_signers(self) -> Signers | None:
        path = self.folder + SIGNERS_FILE
        return Signers(self.files.read_markdown(path), path) if self.files.is_file(path) else None

    def holds(self, path: str) -> bool:
        verifier = self.verifier
        is_layer = path.startswith(self.folder + PACK_FOLDER) and path.lower().endswith(".md")
        is_entry = is_layer or bool(self.kind_of(path)) or verifier.is_sealed(path)
        is_stand_in = is_folder_of_instructions(path) and verifier.stands_for_folder(path)
        is_entry = is_entry or is_stand_in or bool(verifier.why_needs_seal(path))
        return is_entry and self.files.exists(path)

    def audit(self, verifier: EntryVerifier | None = None) -> tuple[list[Entry], list[Finding]]:
        """The entries come without their text, which may not fit in memory."""
        sealed, findings = self._other_sealed_paths()
        paths = sorted(filter(self.files.exists, {*self.paths, *sealed}))
        inspected = map((verifier or self.verifier).inspect, track(paths, "Verifying"))
        entries = [entry._replace(content=Content(entry.content.id)) for entry in inspected]
        findings = [*self._findings_of(entries), *findings, *self._check_signers()]
        return entries, list(dict.fromkeys(findings))

    def _other_sealed_paths(self) -> tuple[list[str], list[Finding]]:
        """Those that only a seal names, such as what a link leads to; and the seals of nothing."""
        known = {seal_path(self.folder, path) for path in self.paths if self.files.exists(path)}
        paths, findings = [], []
        for file in self.files.listed(self.folder + SEALS_FOLDER):
            if file in known or not (is_seal(file, self.folder) and self.files.exists(file)):
                continue
            with contextlib.suppress(BadInput, OSError):
                if self.files.exists(path := self.verifier.read_seal(file).path):
                    paths.append(path)
                    continue
            hint = "Restore what it sealed, or delete it."
            findings.append(Finding("orphan-seal", WARNING, "this seals no file", hint, file))
        return paths, findings

    def _findings_of(self, entries: list[Entry]) -> Iterator[Finding]:
        first_with_id: dict[str, str] = {}
        for entry in entries:
            if not entry.is_verified and (
                entry.status != UNVERIFIED or self.workspace.policy.require_seal
            ):
                yield entry.finding(ERROR if entry.status == TAMPERED else WARNING)
            yield from entry.notes
            if entry.id and first_with_id.setdefault(entry.id, entry.path) != entry.path:
                message = f"its id {entry.id} is also that of {first_with_id[entry.id]}"
                hint = "Both are used; rename one to tell them apart."
                yield Finding("duplicate-id", WARNING, message, hint, entry.path)

    def _check_signers(self) -> Iterator[Finding]:
        proposed, in_force = self.proposed_signers, self.verifier.signers
        if proposed is None or pinned_signers(self.workspace.repo):
            return
        yield from (f._replace(severity=WARNING) for f in proposed.problems(proposed.origin))
        if in_force is None or in_force.text != proposed.text:
            message = "this is not the list in force, which is the default branch's"
            hint = "A change to it counts once it has landed there, and this clone has fetched it."
            yield Finding("signers-not-in-force", WARNING, message, hint, proposed.origin)


def _brain_folder(workspace: Workspace) -> str:
    """A sparse checkout may leave it out."""
    repo = workspace.repo
    at_head = policy_files.folders_in_commit(repo, repo.head())
    return at_head[0] if at_head and workspace.brain_folder is None else workspace.entries_folder
