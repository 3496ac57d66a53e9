"""Text files as editors really save them."""

import codecs
from typing import NamedTuple

from brain.core.errors import BadInput

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class TextFile(NamedTuple):
    text: str
    encoding: str
    mark: bytes

    def encode(self, text: str) -> bytes:
        """New text, saved the way this file was."""
        return self.mark + text.encode(self.encoding)


def decode(data: bytes, path: str | None = None) -> TextFile:
    """UTF-8, UTF-16 with a byte order mark, or failing those Windows-1252."""
    marked = [(mark, name) for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)]
    for mark, encoding in marked or [(b"", "utf-8"), (b"", "cp1252")]:
        try:
            text = data[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return TextFile(text, encoding, mark)
    raise BadInput("not-text", "this is not a text file", "Save it as UTF-8.", path=path)


def decode_leniently(data: bytes) -> str:
    """For files that are only looked at, where a stray byte must not stop the check."""
    try:
        return decode(data).text
    except BadInput:
        return data.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")
