"""The type that a Markdown file declares near its top: `> **Type :** Invariant`."""

import re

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
_DECLARATION = r" {0,3}>\s*[*_]*type[\s*_]*:[\W_]*([a-z]+)"


def declared_type(data: bytes) -> str | None:
    from brain.core.encoding import decode_leniently  # most commits have no Markdown

    in_code = False
    top = unix_newlines(decode_leniently(data)).split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]
    for line in top:
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and ">" in line[:4]:
            match = re.match(_DECLARATION, unaccented(line[:200]))
            if match and match[1] in SPELLINGS:
                return SPELLINGS[match[1]]
    return None
