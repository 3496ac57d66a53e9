"""Whether a path has a code owner, by GitHub's reading of CODEOWNERS."""

import re
from collections.abc import Iterator

from pathspec import PathSpec, Pattern

from brain.git.files import Files

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_MOST_BYTES = 3_000_000  # GitHub loads no larger file
_WORD = r"(?:\\.|[^ \t\r])+"
_OWNER = r"@[\w-]+(/[\w.-]+)?|[^@\s]+@[^@\s]+"
# Gitignore's negation, escaped comment sign and ranges, which CODEOWNERS lacks; and a bare slash.
_UNSUPPORTED = r"^!|^\\#|(?<!\\)[\[\]]|^/$"


class CodeOwners:
    def __init__(self, files: Files) -> None:
        place = next(filter(files.is_file, _PLACES), None)
        self.deciding_files = _PLACES[: _PLACES.index(place) + 1] if place else ()
        """The file that GitHub reads, and those that it would read instead if they were added."""
        data = files.read(place) if place and files.size(place) < _MOST_BYTES else b""
        self._rules = list(_rules(data.decode("utf-8-sig", errors="replace")))

    def owns(self, path: str) -> bool:
        """The last line that matches decides, and may name nobody."""
        return next(
            (named for spec, named in reversed(self._rules) if spec.match_file(path)), False
        )


def _rules(text: str) -> Iterator[tuple[PathSpec[Pattern], bool]]:
    """Each pattern, and whether it names an owner. GitHub skips a line that it cannot read."""
    for line in text.split("\n"):
        if not (words := re.findall(_WORD, re.split(r"(?<!\\)#", line)[0])):
            continue
        pattern, *owners = words
        if re.search(_UNSUPPORTED, pattern) or not all(re.fullmatch(_OWNER, o) for o in owners):
            continue
        try:
            # Not GitIgnoreSpec, whose `docs/*` reaches nested files as git's does.
            spec = PathSpec.from_lines("gitignore", [pattern])
        except ValueError:
            continue
        yield spec, bool(owners)
