"""What a commit, a branch or an index does to one path. A rename is two changes."""

from typing import NamedTuple

REGULAR, EXECUTABLE, LINK, SUBMODULE, FOLDER = "100644", "100755", "120000", "160000", "40000"
KINDS = ("added", "modified", "deleted")


class Version(NamedTuple):
    """A path's entry in a git tree."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        """False for links, submodules and folders."""
        return self.mode.startswith("100")

    @property
    def is_folder(self) -> bool:
        return self.mode == FOLDER


class Change(NamedTuple):
    path: str
    old: Version | None
    new: Version | None

    @property
    def kind(self) -> str:
        return "added" if not self.old else "modified" if self.new else "deleted"

    @property
    def blobs(self) -> tuple[str, str]:
        """The old and new object ids, empty where the path is absent."""
        return (self.old.oid if self.old else "", self.new.oid if self.new else "")


def may_be_numbered(path: str) -> bool:
    """A quick first look, for a file in a sequence such as `migrations/0002_users.sql`."""
    return any(char.isdigit() for name in path.split("/")[1:] for char in name[:11])
