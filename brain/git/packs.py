"""Moving loose objects into a pack. Unlike `git gc`, it drops nothing and rewrites no pack."""

import os
from collections.abc import Iterable

from brain.git.repository import Repository


def pack_loose_objects(repo: Repository, commits: Iterable[str]) -> None:
    """Those that these commits reach."""
    repo.git(
        "pack-objects",
        "--quiet",
        "--revs",
        "--unpacked",
        "--incremental",
        "--local",
        "--non-empty",
        "--delta-base-offset",
        os.path.join(repo.common_dir, "objects", "pack", "pack"),
        stdin="".join(f"{commit}\n" for commit in commits).encode(),
    )
    repo.git("prune-packed", "--quiet")
