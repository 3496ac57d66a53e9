"""Which files are typed, and which are Invariants, according to a commit that is trusted."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from brain.config import policy_files
from brain.config.file_types import INVARIANT, declared_type
from brain.config.policy import BRAIN_FOLDERS, PACK_FOLDER, POLICY_FILE, SIGNERS_FILE, Policy
from brain.context.layout import is_native
from brain.core import limits
from brain.core.changes import FOLDER, Change, Version
from brain.core.errors import BadInput
from brain.core.scopes.markdown import is_markdown
from brain.core.scopes.scope import Scope, ScopeIndex, path_key
from brain.git import diffs
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace


def invariants_in(workspace: Workspace, scopes: Sequence[Scope]) -> list[str]:
    """As this branch or the default one has them."""
    repo, tips = workspace.repo, list(filter(None, [workspace.upstream.tip()]))
    commits = dict.fromkeys([repo.head(), *tips])
    classifiers = (Classifier(repo, workspace.policy, commit, tips) for commit in commits)
    return sorted({path for each in classifiers for path in each.invariants_in(scopes)})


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
        return policy_files.folders_or_default(self._repo, self._commit)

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
        present = {
            path: version
            for anchor in {scope.anchor for scope in scopes}
            for path, version in self._files_at(anchor)
        }
        found = {
            path
            for path, version in present.items()
            if wanted.covering(path) and self.why_invariant(Change(path, version, None))
        }
        return sorted(found | {s.text for s in scopes if self._listed.covering(s.text)})

    def _files_at(self, anchor: str) -> Iterator[tuple[str, Version]]:
        """In any letter case, and without listing the rest of a large repository."""
        objects = self._repo.objects
        found = [("", Version(FOLDER, self._commit))] if self._commit else []
        for wanted in filter(None, anchor.split("/")):
            found = [
                (posixpath.join(folder, name), version)
                for folder, tree in found
                for name, version in (objects.tree(tree.oid) if tree.is_folder else {}).items()
                if path_key(name) == wanted
            ]
        for place, version in found:
            beneath = (
                diffs.files_of(self._repo, version.oid) if version.is_folder else {"": version}
            )
            yield from ((f"{place}/{path}".strip("/"), each) for path, each in beneath.items())

    def _governs(self, path: str) -> bool:
        for folder in (f for f in BRAIN_FOLDERS if path.startswith(f)):
            name = path[len(folder) :]
            if name in (POLICY_FILE, SIGNERS_FILE) or name.startswith(PACK_FOLDER):
                top = folder + name.partition("/")[0]
                if any(
                    folder in policy_files.folders_in_commit(self._repo, tip)
                    and self._repo.objects.version(tip, top)
                    for tip in self._default_tips
                ):
                    return True
        return False

    def _is_invariant_entry(self, path: str) -> bool:
        if not (data := self.is_entry(path) and self._markdown(path)):
            return False

        from brain.context.native import NativeFile  # with hashlib and YAML

        try:
            return NativeFile(data, path).matter.text("mutability").lower() == INVARIANT
        except BadInput:
            return False

    def _markdown(self, path: str) -> bytes | None:
        version = self._repo.objects.file(self._commit, path) if is_markdown(path) else None
        if not (version and version.is_file):
            return None
        # The type is near the top.
        return self._repo.objects.read_start(version.oid, limits.MARKDOWN_BYTES)
