"""An entry once inspected: what it says, and how far it can be trusted."""

import re
from typing import NamedTuple

from brain.context.hidden import HIDDEN_TEXT
from brain.core.encoding import NOT_UTF8
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.frontmatter import FrontMatter
from brain.core.text import shell_words, unaccented

TRUSTED, REFERENCE, UNVERIFIED = "trusted", "reference", "unverified"
TAMPERED, INVALID = "tampered", "invalid"
BEST_FIRST = (TRUSTED, REFERENCE, UNVERIFIED, INVALID, TAMPERED)


class Content(NamedTuple):
    id: str = ""
    description: str = ""
    text: str = ""
    """The whole file as it was verified, with Unix line ends."""
    body: str = ""
    type: str = ""
    domains: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    """If any, the only ones that it is given to."""

    def labelled(self, matter: FrontMatter) -> "Content":
        return self._replace(
            type=matter.text("type"),
            domains=_labels(matter, "domain", "domains"),
            roles=_labels(matter, "role", "roles"),
        )


class Entry(NamedTuple):
    path: str
    status: str
    content: Content = Content()
    trust_tier: int | None = None
    problem: str = ""
    line: int | None = None
    is_enforced: bool = True
    """Native, or sealed."""
    notes: tuple[Finding, ...] = ()

    @property
    def id(self) -> str | None:
        return self.content.id or None

    @property
    def is_verified(self) -> bool:
        return self.status in (TRUSTED, REFERENCE)

    def tampered(self, problem: str, line: int | None = None) -> "Entry":
        return self._replace(status=TAMPERED, problem=problem, line=line)

    @property
    def notes_on_text(self) -> tuple[Finding, ...]:
        """They say that an agent may not read what a reviewer read."""
        return tuple(note for note in self.notes if note.code in (HIDDEN_TEXT, NOT_UTF8))

    def finding(self, severity: str) -> Finding:
        command = f"`brain revalidate {shell_words(self.path)}`"
        hint = (
            f"Ask a human to review it and run {command}, then stage all that it wrote, seals too"
        )
        hint += "." if self.status == UNVERIFIED else "; or undo the change."
        if self.status == INVALID:
            hint = f"Correct the file, then ask a human to review it and run {command}."
        message = f"this entry is {self.status}: {self.problem}"
        return Finding(f"entry-{self.status}", severity, message, hint, self.path, self.line)


def unreadable(path: str, error: OSError) -> BadInput:
    message = f"a file cannot be read ({error.strerror})"
    return BadInput("unreadable", message, "Check its permissions.", path=path)


def status_at_tier(tier: int) -> str:
    return REFERENCE if tier else TRUSTED


def _labels(matter: FrontMatter, *names: str) -> tuple[str, ...]:
    """From a list, or from text with commas."""
    values = [matter.fields[name].plain() for name in names if name in matter.fields]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    words = (word for item in items if isinstance(item, str) for word in re.split("[,;]", item))
    return tuple(unaccented(word.strip()) for word in words if word.strip())
