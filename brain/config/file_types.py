"""The type that a Markdown file declares near its top: `> **Type :** Invariant`."""

import re

from brain.core.encoding import STRAY_BYTES, decode_leniently
from brain.core.text import unaccented, unix_newlines

INVARIANT = "invariant"
SPELLINGS = {
    "invariant": INVARIANT,
    "contexte": "context",
    "context": "context",
    "reference": "reference",
    "personnel": "personal",
    "personal": "personal",
}
_LINES_SEARCHED = 40
# A byte that is not UTF-8 may be a no-break space, or an accented `e`.
_DECLARATION = r" {0,3}>[\s\ufffd]*[*_]*type[\s\ufffd*_]*:[\W_]*([a-z]+(?:\ufffd[a-z]+)*)"


MAY_DECLARE = b">[^a-z]*(t[^a-z]*y|t?[\x80-\xff])|\xff"
"""For `grep -iE` on bytes. It finds every declared type, in each encoding that we read."""


def declared_type(data: bytes) -> str | None:
    in_code = False
    top = unix_newlines(decode_leniently(data)).split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]
    for line in top:
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and ">" in line[:4]:
            marked = re.sub(f"[{STRAY_BYTES}]", "\ufffd", line[:200])
            if match := re.match(_DECLARATION, unaccented(marked)):
                for word in (match[1].partition("\ufffd")[0], match[1].replace("\ufffd", "e")):
                    if word in SPELLINGS:
                        return SPELLINGS[word]
    return None
