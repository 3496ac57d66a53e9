"""What a commit's seals are about, remembered, since there may be thousands of them."""

import contextlib
from collections.abc import Callable

from brain.config.policy_files import folder_or_default, policy_or_defaults
from brain.context import layout
from brain.context.kinds import may_hold_secrets
from brain.core.errors import BrainError
from brain.core.scopes.scope import Scope
from brain.git import cache
from brain.git.repository import Repository


def sealed_paths(repo: Repository, commit: str | None, brain_folder: str) -> list[list[str]]:
    """Of each seal: its entry, then what that imports."""
    seals = brain_folder + layout.SEALS_FOLDER
    folder = repo.objects.version(commit, seals[:-1])
    listed = repo.objects.tree(folder.oid) if folder and folder.is_folder else {}
    known: dict[str, list[str]] = (cache.load(repo, "sealed") if listed else None) or {}
    paths = {
        version.oid: known.get(version.oid) or _read(repo, version.oid, seals + name)
        for name, version in listed.items()
        if name.endswith(".json")
    }
    if paths.keys() - known.keys():
        cache.store(repo, "sealed", paths)
    return list(paths.values())


def importers(repo: Repository, commit: str | None, brain_folder: str) -> dict[str, list[str]]:
    """From each imported path, and each folder above it that a link could replace, to entries."""

    def work_out() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for entry, *imports in sealed_paths(repo, commit, brain_folder):
            for place in (each for path in imports for each in (*layout.folders_above(path), path)):
                found.setdefault(place, []).append(entry)
        return found

    folder = repo.objects.version(commit, brain_folder + layout.SEALS_FOLDER[:-1])
    return cache.remembered(repo, "importers", folder.oid, work_out) if folder else {}


def entries_importing(importing: dict[str, list[str]], path: str) -> list[str]:
    """A link to a folder imports that folder, with a final slash, and so whatever comes into it."""
    places = (path, *(f"{folder}/" for folder in layout.folders_above(path)))
    return [entry for place in places for entry in importing.get(place, ())]


def secrecy_in(repo: Repository, commit: str | None) -> Callable[[str], bool]:
    """It tells which files may hold secrets, among them what that commit seals or includes."""
    included = list(map(Scope.parse, policy_or_defaults(repo, commit).included))
    folder = folder_or_default(repo, commit)

    def is_secret(path: str) -> bool:
        is_sealed = bool(repo.objects.file(commit, layout.seal_path(folder, path)))
        return may_hold_secrets(path, is_entry=is_sealed or any(s.covers(path) for s in included))

    return is_secret


def _read(repo: Repository, oid: str, file: str) -> list[str]:
    """The empty path, which stands for all, if the seal does not say truly what it is for."""
    from brain.context.seals import parse_seal  # with hashlib

    with contextlib.suppress(BrainError):
        seal = parse_seal(repo.objects.read_markdown(oid, file), file)
        if file.endswith(layout.seal_path("", seal.path)):
            return [seal.path, *seal.imports]
    return [""]
