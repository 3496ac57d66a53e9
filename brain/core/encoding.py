"""Text files are UTF-8, unless a byte order mark says UTF-16. Nothing else is guessed."""

import codecs
import contextlib
import re
from typing import NamedTuple

from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding

NOT_UTF8 = "not-utf8"
STRAY_BYTES = "\udc80-\udcff"
"""For a character class: what `decode_leniently` makes of the bytes that are not UTF-8."""

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-8"),
)
_AS_FIRST_STORED = "cp1252"


class TextFile(NamedTuple):
    text: str
    """A stray byte never changes how the rest is read."""
    as_stored: str
    """All in one encoding: what a hash covers, and what `encode` can write back."""
    encoding: str
    mark: bytes

    def encode(self, text: str) -> bytes:
        """New text, saved the way this file was."""
        return self.mark + text.encode(self.encoding, "surrogateescape")


def decode(data: bytes, path: str | None = None) -> TextFile:
    """A stray byte is spelt out in `text`, as in `caf\\xe9`."""
    mark, encoding = _declared(data)
    if "\0" in (text := data[len(mark) :].decode(encoding, "backslashreplace")):
        raise _not_text(path)
    return TextFile(text, decode_leniently(data), encoding, mark)


def decode_input(data: bytes, path: str) -> str:
    """For text that is copied elsewhere, where a misread letter would stay."""
    for stray in encoding_warnings(data, path):
        raise BadInput(NOT_UTF8, stray.message, stray.hint, path=path, line=stray.line)
    return decode(data, path).text


def decode_stored(data: bytes, path: str | None = None) -> TextFile:
    """For the brain folder, whose stored hashes and rules take a stray byte for Windows-1252."""
    file = decode(data, path)
    if file.text == file.as_stored:
        return file
    with contextlib.suppress(UnicodeDecodeError):
        if not file.mark:
            whole = data.decode(_AS_FIRST_STORED)
            return TextFile(_filled_in(file.as_stored), whole, _AS_FIRST_STORED, b"")
    raise _not_text(path)


def decode_leniently(data: bytes) -> str:
    """What checks see. A stray byte stays a byte, and stops no check."""
    mark, encoding = _declared(data)
    return data[len(mark) :].decode(
        encoding, "surrogateescape" if encoding == "utf-8" else "replace"
    )


def encode_like(data: bytes, text: str) -> bytes:
    """The way back from `decode_leniently`."""
    mark, encoding = _declared(data)
    return mark + text.encode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def encoding_warnings(data: bytes, path: str) -> list[Finding]:
    text = "" if data.isascii() else decode_leniently(data)
    if not (stray := re.search(f"[{STRAY_BYTES}]", text)):
        return []
    message = f"the byte 0x{ord(stray[0]) - 0xDC00:02X} is not UTF-8, so this text may be misread"
    line = text.count("\n", 0, stray.start()) + 1
    return [Finding(NOT_UTF8, WARNING, message, "Save the file as UTF-8.", path, line)]


def _declared(data: bytes) -> tuple[bytes, str]:
    return next((mark, name) for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark))


def _not_text(path: str | None) -> BadInput:
    return BadInput("not-text", "this is not a text file", "Save it as UTF-8.", path=path)


def _filled_in(text: str) -> str:
    return re.sub(
        f"[{STRAY_BYTES}]+",
        lambda found: found[0].encode(errors="surrogateescape").decode(_AS_FIRST_STORED),
        text,
    )
