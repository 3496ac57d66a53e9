"""Committed JSON is laid out as Prettier would, so that running it breaks no seal."""

import re

_WIDTH = 80
_STRING = r'"(?:\\.|[^"\\])*"'
_LIST_OF_STRINGS = rf"(?m)^(.*\[)((?:\s+{_STRING},?)+)\s+(\],?)"


def with_short_lists_joined(indented: str) -> str:
    """Takes what `json.dumps` gives with an indent, and puts each list that fits on one line."""

    def joined(found: re.Match[str]) -> str:
        line = found[1] + ", ".join(re.findall(_STRING, found[2])) + found[3]
        return line if len(line) <= _WIDTH else found[0]

    return re.sub(_LIST_OF_STRINGS, joined, indented)
