"""Native entries: what their hash covers, and whether it holds."""

import hashlib
import re

from brain.context.entries import Content, Entry, status_at_tier
from brain.core import limits
from brain.core.encoding import TextFile, decode_stored
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.frontmatter import FrontMatter, read_front_matter
from brain.core.text import near_miss, unix_newlines

DATE_FIELD, HASH_FIELD = "last_verified", "content_hash"

_KNOWN_FIELDS = ("trust_tier", "mutability", "id", "description", DATE_FIELD, HASH_FIELD)
_DATE = r"(\d{4}-\d\d-\d\d([T ][\d:.]{5,15}(Z|[+-][\d:]{2,5})?)?)?"
# A stamp's line: its key, its value, and any comment after it.
_STAMP_LINE = r"""(\s*["']?\w+["']?\s*:)\s*("[^"]*"|'[^']*'|[^#]*?)(\s+#.*|\s*)"""


class NativeFile:
    """An entry's file. Raises BadInput if it cannot be read as one."""

    def __init__(self, data: bytes, path: str) -> None:
        limits.check_size(len(data), limits.MARKDOWN_BYTES, "the file", path)
        self.path = path
        self._file: TextFile = decode_stored(data, path)
        pieces = re.split(r"(\r\n|\r|\n)", self._file.as_stored)
        self._lines, self._line_ends = pieces[::2], [*pieces[1::2], ""]
        matter = read_front_matter(unix_newlines(self._file.text).split("\n"), path)
        if matter is None:
            raise self._invalid("it has no front matter (`---`, `id:`, `description:`, `---`)", 1)
        self.matter: FrontMatter = matter
        for name in ("id", "description"):
            if not matter.text(name):
                raise self._invalid(f"its front matter has no `{name}`", self.line_of(name) or 1)
        self.trust_tier = self._read_tier()
        self._stamps = {name: self._stamp_line(name) for name in (DATE_FIELD, HASH_FIELD)}

    def line_of(self, name: str) -> int | None:
        return self.matter.fields[name].line if name in self.matter.fields else None

    def content_hash(self) -> str:
        """Over every line but the two that `revalidate` writes. A comment on those counts."""
        comments = {stamp[0]: stamp[1][3].strip() for stamp in self._stamps.values() if stamp}
        lines = [comments.get(index, line) for index, line in enumerate(self._lines)]
        covered = [line for index, line in enumerate(lines) if line or index not in comments]
        return "sha256:" + hashlib.sha256("\n".join(covered).encode()).hexdigest()

    def content(self) -> Content:
        name, description = self.matter.text("id"), self.matter.text("description")
        text, body = "\n".join(self._lines), "\n".join(self._lines[self.matter.end + 1 :])
        return Content(name, description, text, body).labelled(self.matter)

    def verify(self) -> Entry:
        """By its hash alone."""
        entry = Entry(self.path, status_at_tier(self.trust_tier), self.content(), self.trust_tier)
        stored = self.matter.text(HASH_FIELD).lower()
        if not stored:
            return entry.tampered(f"it has no {HASH_FIELD}: nobody has validated it")
        if stored != self.content_hash():
            problem = f"it was changed after it was validated: its {HASH_FIELD} does not match"
            return entry.tampered(problem, self.line_of(HASH_FIELD))
        # The hash leaves this line out, so it must not be able to carry anything else.
        if not re.fullmatch(_DATE, self.matter.text(DATE_FIELD)):
            return entry.tampered(f"{DATE_FIELD} is not a date", self.line_of(DATE_FIELD))
        return entry

    def misspellings(self) -> list[Finding]:
        """A tier or a mutability under another spelling would silently be the default."""
        return [
            Finding(
                "unknown-key",
                WARNING,
                f"`{name}` has no effect",
                f"Did you mean `{meant}`?",
                self.path,
                node.line,
            )
            for name, node in self.matter.fields.items()
            if name not in _KNOWN_FIELDS
            and (meant := near_miss(name, _KNOWN_FIELDS[:2], cutoff=0.85))
        ]

    def stamped(self, date: str) -> bytes:
        """The same bytes, with the date and the hash written in."""
        lines = [line + end for line, end in zip(self._lines, self._line_ends, strict=True)]
        added = []
        for name, value in ((DATE_FIELD, date), (HASH_FIELD, self.content_hash())):
            if stamp := self._stamps[name]:
                index, parts = stamp
                lines[index] = f"{parts[1]} {value}{parts[3]}{self._line_ends[index]}"
            else:
                first_key = min(node.line for node in self.matter.fields.values())
                indent = re.split(r"\S", self._lines[first_key - 1])[0]
                added.append(f"{indent}{name}: {value}{self._line_ends[self.matter.end - 1]}")
        lines[self.matter.end : self.matter.end] = added
        return self._file.encode("".join(lines))

    def _read_tier(self) -> int:
        node = self.matter.fields.get("trust_tier")
        if node is None or node.value is None:
            return 1
        if not re.fullmatch("[0-9]{1,9}", self.matter.text("trust_tier")):
            raise self._invalid("`trust_tier` must be 0 or a larger whole number", node.line)
        return int(self.matter.text("trust_tier"))

    def _stamp_line(self, name: str) -> "tuple[int, re.Match[str]] | None":
        if (line := self.line_of(name)) is None:
            return None
        parts = re.fullmatch(_STAMP_LINE, self._lines[line - 1])
        value = self.matter.fields[name].value or ""
        if not parts or name not in parts[1].lower():
            raise self._invalid(f"`{name}` must be on a line of its own", line)
        if parts[2].strip("\"'") != value and parts[2].lower() not in ("null", "~"):
            raise self._invalid(f"`{name}` must be one value on one line", line)
        return line - 1, parts

    def _invalid(self, problem: str, line: int | None) -> BadInput:
        return BadInput("entry-invalid", problem, "Correct the file.", path=self.path, line=line)
