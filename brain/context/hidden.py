"""Text that a model reads and a reviewer does not see."""

import re
from collections.abc import Iterator

from brain.core.encoding import decode_leniently
from brain.core.findings import WARNING, Finding
from brain.core.text import counted, unix_newlines

HIDDEN_TEXT = "hidden-text"
_MOST_FINDINGS = 10

# What emoji and ordinary scripts put between visible characters.
_JOINERS = "\u200c-\u200f\u061c\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ZERO_WIDTH = f"{_JOINERS}\u034f\u115f\u1160\u200b\u2060-\u2064\u206a-\u206f\u3164\ufeff\uffa0"
# England, Scotland and Wales: the only emoji that are spelt with tag characters.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{nation}\x7f")
    for nation in ("eng", "sct", "wls")
)
_SUSPECTS = re.compile(
    f"{_FLAGS}|(?P<tag>[\U000e0000-\U000e007f]+)|(?P<bidi>[\u202a-\u202e\u2066-\u2069]+)"
    f"|(?P<run>[{_ZERO_WIDTH}]{{2,}})"
    # One between each letter and the next carries as much as a run does.
    f"|(?P<spread>(?:[{_ZERO_WIDTH}][ -~]{{1,3}}){{6,}})"
)
_KINDS = {"tag": "tag character", "bidi": "bidi control", "run": "zero-width character"}
_KINDS["spread"] = _KINDS["run"]


def hidden_text_in(data: bytes, path: str) -> list[Finding]:
    """As an agent reads the file, whatever else is in it. A NUL makes it a binary, as in git."""
    text = "" if data.isascii() else decode_leniently(data)
    return [] if "\0" in text else find_hidden_text(unix_newlines(text), path)


def find_hidden_text(text: str, path: str) -> list[Finding]:
    """One finding a line."""
    findings: dict[int, Finding] = {}
    hint = "Remove it. A human who knows it to be harmless adds --allow-hidden to revalidate."
    line, position = 1, 0
    for match in () if text.isascii() else _suspects(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        unseen = [char for char in match[0] if not char.isascii()]
        points = [f"U+{ord(char):04X}" for char in dict.fromkeys(unseen)]
        shown = " ".join(points[:6]) + (" ..." if len(points) > 6 else "")
        message = f"hidden text: {counted(len(unseen), _KINDS[str(match.lastgroup)])} ({shown})"
        findings.setdefault(line, Finding(HIDDEN_TEXT, WARNING, message, hint, path, line))
        if len(findings) == _MOST_FINDINGS:
            break
    return list(findings.values())


def _suspects(text: str) -> Iterator[re.Match[str]]:
    for match in _SUSPECTS.finditer(text):
        around = (
            text[max(match.start() - 1, 0) : match.start()] + text[match.end() : match.end() + 1]
        )
        is_spelling = re.fullmatch(f"[{_JOINERS}]{{2}}", match[0]) and not around.isascii()
        if match.lastgroup and not is_spelling:
            yield match
