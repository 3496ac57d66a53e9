"""Which files are entries. Kept apart from reading them, which most commits need not import."""

from collections.abc import Callable

ENTRY_FOLDERS = ("memory", "skills")


def is_entry_path(path: str, brain_folder: str, exists: Callable[[str], bool]) -> bool:
    if not path.startswith(brain_folder):
        return False
    top, *below = path[len(brain_folder) :].split("/")
    name = below[-1].lower() if below else ""
    if top.lower() not in ENTRY_FOLDERS or not name.endswith(".md"):
        return False
    if name in ("readme.md", "skill.md"):
        return False
    folders = ("/".join([brain_folder + top, *below[:depth]]) for depth in range(len(below)))
    return not any(exists(f"{f}/{skill}") for f in folders for skill in ("SKILL.md", "skill.md"))
