"""Where the pack and the missions are, and which paths a pack can govern."""

import re
from collections.abc import Iterable

from brain.config.policy import MISSIONS_FOLDER, PACK_FOLDER, POLICY_FILE, SIGNERS_FILE
from brain.core.errors import BadInput
from brain.core.scopes.scope import Scope, ScopeIndex

UNAVAILABLE = "GUARDIAN_PACK_UNAVAILABLE"
_OWN_FOLDERS = (PACK_FOLDER, MISSIONS_FOLDER, "seals/", "memory/", "skills/")


def is_name(text: str) -> bool:
    """Of a mission, a document or a scenario: it becomes a file name and a trailer."""
    return re.fullmatch(r"\w([\w.-]{0,78}\w)?", text) is not None


def checked_name(typed: str, what: str) -> str:
    if not is_name(typed):
        hint = "Use up to 80 letters, digits, dashes, dots and underscores, such as fix-login."
        raise BadInput("bad-name", f"{typed!r} cannot name {what}", hint)
    return typed


def mission_folder(brain_folder: str, mission: str) -> str:
    return f"{brain_folder}{MISSIONS_FOLDER}{mission}/"


def split_mission_path(brain_folder: str, path: str) -> tuple[str, str] | None:
    """The mission, and the path inside its folder."""
    if not path.startswith(start := brain_folder + MISSIONS_FOLDER):
        return None
    mission, _, inside = path[len(start) :].partition("/")
    return (mission, inside) if inside else None


def missions_among(brain_folder: str, paths: Iterable[str]) -> list[str]:
    places = filter(None, (split_mission_path(brain_folder, path) for path in paths))
    return sorted({mission for mission, _ in places})


def governed(globs: Iterable[str], brain_folder: str, paths: Iterable[str]) -> list[str]:
    """git-brain's own files have rules of their own, and must stay free to mend a pack."""
    index = ScopeIndex((Scope.parse(glob), glob) for glob in globs)

    def is_own(path: str) -> bool:
        name = path[len(brain_folder) :] if path.startswith(brain_folder) else ""
        return name.lower().startswith(_OWN_FOLDERS) or name in (POLICY_FILE, SIGNERS_FILE)

    return [path for path in paths if index.covering(path) and not is_own(path)]
