"""Sections of a Markdown document. One runs to the next heading of its rank or above."""

import re

from brain.core.encoding import STRAY_BYTES
from brain.core.markdown import locate_front_matter
from brain.core.scopes.parts import Part
from brain.core.text import fold


def find_sections(lines: list[str], path: str) -> list[Part]:
    from markdown_it import MarkdownIt

    # Left in, the closing `---` of front matter would underline a heading.
    span = locate_front_matter(lines)
    skipped = span[1] + 1 if span else 0
    tokens = MarkdownIt("commonmark").enable("table").parse("\n".join(lines[skipped:]))
    sections: list[Part] = []
    unfinished: list[tuple[str, int]] = []
    for index, token in enumerate(tokens):
        if token.type != "heading_open" or token.level or token.map is None:
            continue
        start = token.map[0] + skipped
        while unfinished and unfinished[-1][0] >= token.tag:
            finished = unfinished.pop()[1]
            sections[finished] = sections[finished]._replace(end=start)
        words = tokens[index + 1].children or []
        title = "".join(word.content for word in words if word.type != "html_inline").strip()
        title = re.sub(f"[{STRAY_BYTES}]", "\ufffd", title)
        unfinished.append((token.tag, len(sections)))
        sections.append(Part(title, heading_key(title), start, len(lines), _legible(title)))
    return sections


MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def heading_key(title: str) -> str:
    """One key for a heading's text and for its anchor: `API design` and `api-design`."""
    return "".join(re.findall(r"[^\W_]+|[+#]", fold(title))) or fold(title).strip()


def _legible(title: str) -> str:
    """In a heading that is not UTF-8, whatever is not ASCII may be any letters."""
    if "\ufffd" not in title:
        return ""
    letters = re.sub(r"[^\w+#\ufffd]|_", "", title)
    return "*".join(map(heading_key, re.split(r"[^\0-\x7f]+", letters)))
