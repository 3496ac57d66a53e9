"""Comparing text loosely, and showing other people's text safely."""

import re
import shlex
import unicodedata
from collections.abc import Iterable

_ESCAPE_SEQUENCES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
_NO_BYTE = "[\ud800-\udc7f\udd00-\udfff]"  # JSON can hold these, and no file name can


def fold(text: str) -> str:
    """The same string whatever its letter case and Unicode normal form."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def unaccented(text: str) -> str:
    """Folded, and without accents: for matching labels that people type by hand."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_controls(text: str) -> str:
    """Text that cannot move the cursor, recolour a terminal or reorder a line."""
    if text.isprintable():
        return text
    stripped = re.sub(f"{_ESCAPE_SEQUENCES}|{_CONTROLS}", "", text)
    return stripped.encode(errors="backslashreplace").decode()


def one_line(text: str) -> str:
    return without_controls(text).replace("\n", "\\n").replace("\t", " ")


def visible(line: str) -> str:
    """Escaped rather than stripped, for a reviewer who must see all that they vouch for."""
    return "".join(
        char if char.isprintable() or char == "\t" else ascii(char)[1:-1] for char in line
    )


def quoted(text: str, width: int = 200) -> str:
    """Another session's words, marked as a quotation that they cannot close."""
    shown = one_line(text)
    if len(shown) > width:
        shown = shown[: width - 3] + "..."
    return '"' + shown.replace('"', '\\"') + '"'


def shell_words(*words: str) -> str:
    """Arguments for a command that the reader may paste. None is taken for an option."""
    return " ".join(shell_word(f"./{word}" if word.startswith("-") else word) for word in words)


def pathspecs(*paths: str) -> str:
    """The same for git, which would take `app/[id]` for a pattern."""
    return shell_words(*(f":(literal){p}" if re.search(r"^:|[*?[\\]", p) else p for p in paths))


def shell_word(word: str) -> str:
    """Printing drops control characters, and a backtick ends the command: both are spelt out."""
    if word.isprintable() and "`" not in word:
        return shlex.quote(word)
    spelt = (
        chr(byte) if 32 <= byte < 127 and byte not in b"`'\\!" else f"\\{byte:03o}"
        for byte in re.sub(_NO_BYTE, "?", word).encode(errors="surrogateescape")
    )
    return f"$'{''.join(spelt)}'"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 5) -> str:
    unique = list(dict.fromkeys(names))
    rest = f" and {len(unique) - most:,} more" if len(unique) > most else ""
    return ", ".join(unique[:most]) + rest


def near_miss(word: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    import difflib

    matches = difflib.get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to start a hint with, or nothing."""
    match = near_miss(word, known)
    return f"Did you mean {match}? " if match else ""
