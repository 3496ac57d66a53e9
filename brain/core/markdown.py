"""Small pieces of Markdown: where front matter lies, and writing text that stays text."""

import re
from collections.abc import Sequence

from brain.core.text import counted, one_line

# GitHub stops rendering a file at about 500 KB.
_MOST_ROWS = 2000
_WIDEST_CELL = 300


def escape(text: str) -> str:
    """An underscore inside a word marks nothing, and is left for whoever reads the source."""
    escaped = re.sub(r"([\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [_row(columns), "|" + "---|" * len(columns), *map(_row, rows[:_MOST_ROWS])]
    if len(rows) > _MOST_ROWS:
        lines += ["", f"({counted(len(rows) - _MOST_ROWS, 'more row')})"]
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    short = (cell if len(cell) <= _WIDEST_CELL else cell[:_WIDEST_CELL] + "…" for cell in cells)
    return "| " + " | ".join(map(escape, short)) + " |"


def locate_front_matter(lines: list[str]) -> tuple[int, int] | None:
    """Indexes of the opening and closing lines."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[start].rstrip() != "---":
        return None
    for index in range(start + 1, len(lines)):
        if lines[index].rstrip() in ("---", "..."):
            return start, index
    return None
