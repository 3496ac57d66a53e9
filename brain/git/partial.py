"""What a partial clone has left on the remote. Looking for it never fetches it."""

from brain.git.repository import Repository


def missing_objects(repo: Repository, *roots: str) -> list[str]:
    """Of these trees, or of these commits without their history."""
    if not (roots and repo.is_partial()):
        return []
    listed = repo.git("rev-list", "--objects", "--missing=print", "--no-walk", "--quiet", *roots)
    return [line[1:] for line in listed.text.split("\n") if line.startswith("?")]
