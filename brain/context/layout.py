"""Where native entries, skills and seals are."""

import re
from collections.abc import Callable

ENTRY_FOLDERS = ("memory", "skills")
SKILL_FILES = ("SKILL.md", "skill.md", "Skill.md")
SEALS_FOLDER = "seals/"
_NEVER_NATIVE = ("AGENTS.md", "CLAUDE.md")


def is_native(path: str, brain_folder: str, exists: Callable[[str], bool]) -> bool:
    if not path.startswith(brain_folder):
        return False
    top, _, below = path[len(brain_folder) :].lower().partition("/")
    if top not in ENTRY_FOLDERS or not below.endswith(".md"):
        return False
    name = path.rpartition("/")[2]
    if name.lower() in ("readme.md", "skill.md") or name in _NEVER_NATIVE:
        return False
    return not skills_over(path, exists, beneath=brain_folder)


def folder_of(path: str) -> str:
    """With its final slash; empty at the root."""
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """Outermost first, without final slashes."""
    return [path[:place] for place, char in enumerate(path) if char == "/"]


def skills_over(path: str, exists: Callable[[str], bool], beneath: str | None = None) -> list[str]:
    """The SKILL.md of each folder that holds the path, innermost first."""
    found, folder = [], folder_of(path)
    while folder != beneath:
        found += [folder + name for name in SKILL_FILES if exists(folder + name)][:1]
        if not folder:
            break
        folder = folder_of(folder[:-1])
    return found


def seal_path(brain_folder: str, path: str) -> str:
    """A flat name, so that no tool takes a seal for the file that it is about."""
    import hashlib  # it loads OpenSSL

    label = "-".join(re.findall("[a-z0-9]+", path.lower()))[-60:].strip("-")
    digest = hashlib.sha256(path.encode(errors="surrogateescape")).hexdigest()[:16]
    return f"{brain_folder}{SEALS_FOLDER}{label}-{digest}.json"


def is_seal(path: str, brain_folder: str) -> bool:
    return folder_of(path) == brain_folder + SEALS_FOLDER and path.endswith(".json")
