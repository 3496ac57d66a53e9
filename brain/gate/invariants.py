"""Which files are typed, and which are Invariants, according to a commit that is trusted."""

from collections.abc import Sequence
from functools import cached_property

from brain.context.layout import is_native
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.filetypes import INVARIANT, declared_type
from brain.core.policy import (
    BRAIN_FOLDERS,
    PACK_FOLDER,
    POLICY_FILE,
    SIGNERS_FILE,
    Policy,
)
from brain.core.scopes import Scope, ScopeIndex, is_markdown
from brain.git import diffs, policies
from brain.git.repository import Repository


class Classifier:
    def __init__(
        self, repo: Repository, policy: Policy, commit: str | None, default_tips: Sequence[str]
    ) -> None:
        self._repo = repo
        self._commit = commit
        self._default_tips = default_tips
        self._listed = ScopeIndex((Scope.parse(glob), glob) for glob in policy.invariants)

    @cached_property
    def brain_folders(self) -> list[str]:
        return policies.folders_or_default(self._repo, self._commit)

    def file_type(self, path: str) -> str | None:
        data = self._markdown(path)
        return declared_type(data) if data else None

    def is_entry(self, path: str) -> bool:
        def exists(sibling: str) -> bool:
            return self._repo.objects.file(self._commit, sibling) is not None

        return any(is_native(path, f, exists) for f in self.brain_folders) and exists(path)

    def why_invariant(self, change: Change) -> str | None:
        """Adding a file is free, except for the signers and a pack that already governs."""
        path = change.path
        if self._governs(path):
            return "it governs the repository"
        if change.old is None:
            signers = (folder + SIGNERS_FILE for folder in self.brain_folders)
            return "it decides whose signature counts" if path in signers else None
        if globs := self._listed.covering(path):
            return f"it matches `{globs[0]}` under `invariants`"
        if self.file_type(path) == INVARIANT:
            return "it is typed so"
        return "its mutability says so" if self._is_invariant_entry(path) else None

    def invariants_in(self, scopes: Sequence[Scope]) -> list[str]:
        wanted = ScopeIndex((scope, scope) for scope in scopes)
        present = diffs.files_of(self._repo, self._commit) if self._commit else {}
        found = {
            path
            for path, version in present.items()
            if wanted.covering(path) and self.why_invariant(Change(path, version, None))
        }
        return sorted(found | {s.text for s in scopes if self._listed.covering(s.text)})

    def _governs(self, path: str) -> bool:
        for folder in (f for f in BRAIN_FOLDERS if path.startswith(f)):
            name = path[len(folder) :]
            if name in (POLICY_FILE, SIGNERS_FILE) or name.startswith(PACK_FOLDER):
                top = folder + name.partition("/")[0]
                if any(
                    folder in policies.folders_in_commit(self._repo, tip)
                    and self._repo.objects.version(tip, top)
                    for tip in self._default_tips
                ):
                    return True
        return False

    def _is_invariant_entry(self, path: str) -> bool:
        if not (data := self.is_entry(path) and self._markdown(path)):
            return False

        from brain.context.native import Document

        try:
            return Document(data, path).matter.text("mutability").lower() == INVARIANT
        except BadInput:
            return False

    def _markdown(self, path: str) -> bytes | None:
        version = self._repo.objects.file(self._commit, path) if is_markdown(path) else None
        return self._repo.objects.read(version.oid) if version and version.is_file else None
