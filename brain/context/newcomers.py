"""Files with no seal that would be loaded beside a sealed one, or in its place.

Only what a change brings needs a seal. What was there before stays as free as it was.
"""

from collections.abc import Sequence
from functools import cached_property

from brain.config.upstream import Upstream
from brain.context.kinds import INSTRUCTIONS, RULES, SETTINGS, is_folder_of_instructions, kind_of
from brain.context.layout import folder_of, folders_above
from brain.context.sealed import sealed_paths
from brain.core.changes import LINK, SUBMODULE
from brain.git import graph
from brain.git.files import CommitFiles, Files
from brain.git.repository import Repository


def family_of(path: str) -> str:
    """Its kind, where rules count as instructions: a client loads both without being asked."""
    kind = kind_of(path)
    return INSTRUCTIONS if kind == RULES else kind


class Newcomers:
    def __init__(
        self,
        repo: Repository,
        base: str | None,
        folder: str,
        files: Files,
        landed: Sequence[str] = (),
    ) -> None:
        """`files` are compared with `base`, whose seals count. What `landed` has is not new."""
        self._landed = landed
        self._repo, self._base, self._folder = repo, base, folder
        self._before, self._after = CommitFiles(repo, base), files

    def why_needs_seal(self, path: str) -> str:
        """Empty if it needs none."""
        if not (self._seals and self._may_matter(path)) or self._came_from_landed(path):
            return ""
        if moved := self._moved_to(path):
            return f"it takes the place of the sealed {moved}"
        old = self._before.mode(path)
        if old in (LINK, SUBMODULE):
            return ""
        mode = self._after.mode(path)
        if mode in (LINK, SUBMODULE) and (beneath := self._sealed_beneath(path, mode)):
            return f"it takes the place of a folder above the sealed {beneath}"
        if not old and (twin := self._by_lowered.get(path.lower(), path)) != path:
            return f"a disk that ignores letter case takes it for the sealed {twin}"
        is_stand_in = mode in (LINK, SUBMODULE) and is_folder_of_instructions(path)
        family = INSTRUCTIONS if is_stand_in or self._instructs(path) else family_of(path)
        peers = self._entries.get(family, [])
        if family == SETTINGS:  # each client has its own, and only a local file overrides them
            peers = [each for each in peers if each == path.replace(".local.", ".") != path]
        if peers and (is_stand_in or not old):
            return f"agents would load it beside the sealed {peers[0]}"
        return ""

    def _may_matter(self, path: str) -> bool:
        """By its name alone, since an audit asks about every file."""
        lowered = path.lower()
        return bool(
            lowered in self._by_lowered
            or lowered in self._folders
            or kind_of(path)
            or kind_of(path.rpartition("/")[2])
            or is_folder_of_instructions(path)
        )

    def _came_from_landed(self, path: str) -> bool:
        has_landed = any(self._repo.objects.file(tip, path) for tip in self._landed)
        return has_landed and not self._before.exists(path)

    def _moved_to(self, path: str) -> str:
        """A sealed file of its family that is gone, if this came or changed as that went."""
        family = family_of(path)
        for gone in (each for each in self._gone if family_of(each) == family) if family else ():
            if not self._before.exists(path) or (self._before.exists(gone) and self._differs(path)):
                return gone
        return ""

    def _differs(self, path: str) -> bool:
        from brain.context.cover import fingerprint_of  # with hashlib

        return fingerprint_of(self._before, path) != fingerprint_of(self._after, path)

    def _sealed_beneath(self, path: str, mode: str) -> str:
        """A link above an import needs no seal of its own, since the importer's covers it."""
        sealed = (p for paths in self._seals for p in (paths if mode == SUBMODULE else paths[:1]))
        return next((each for each in sealed if path.lower() in folders_above(each.lower())), "")

    def _instructs(self, path: str) -> bool:
        """Beside a sealed file, `claude.md` is more than a page."""
        folder = folder_of(path)
        return family_of(path) == INSTRUCTIONS or (
            kind_of(path.removeprefix(folder)) == INSTRUCTIONS
            and folder in map(folder_of, self._entries.get(INSTRUCTIONS, ()))
        )

    @cached_property
    def _seals(self) -> list[list[str]]:
        return [paths for paths in sealed_paths(self._repo, self._base, self._folder) if paths[0]]

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """Those that are sealed, by family."""
        found: dict[str, list[str]] = {}
        for entry, *_ in self._seals:
            if family := family_of(entry):
                found.setdefault(family, []).append(entry)
        return found

    @cached_property
    def _gone(self) -> list[str]:
        return [entry for entry, *_ in self._seals if not self._after.exists(entry)]

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self._by_lowered for folder in folders_above(path)}

    @cached_property
    def _by_lowered(self) -> dict[str, str]:
        return {path.lower(): path for paths in self._seals for path in paths}


def in_work_tree(
    repo: Repository, upstream: Upstream, folder: str, files: Files
) -> list[Newcomers]:
    """A work tree, as its next commit and its next push would be judged."""
    head, default_tip = repo.head(), upstream.tip()
    landed = list(filter(None, [default_tip, *upstream.landing_tips()]))
    bases = dict.fromkeys([head, head and graph.merge_base(repo, default_tip, head)])
    return [Newcomers(repo, base, folder, files, landed) for base in bases if base]
