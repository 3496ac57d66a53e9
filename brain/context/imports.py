"""The files that an instruction file pulls in, found as the clients that load it find them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from brain.context.layout import folder_of
from brain.core.encoding import decode_leniently
from brain.core.errors import BadInput
from brain.core.frontmatter import body_of
from brain.core.text import unix_newlines
from brain.git.files import Files

_MOST_HOPS = 5  # as in Gemini CLI; Claude Code stops one before
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".mp4")

Syntax = Callable[[str], Iterable[str]]
"""From a file's text to the paths that it names."""


class Imports(NamedTuple):
    paths: list[str]
    """In the repository, with the links on the way, and also those that lead to no file."""
    outside: list[str]
    """As written."""


def syntax_of(path: str) -> Syntax | None:
    name, lowered = path.rpartition("/")[2].lower(), f"/{path.lower()}"
    if name in ("gemini.md", "qwen.md"):
        return _as_gemini
    if "/.kiro/steering/" in lowered:
        return _as_kiro
    is_memory = re.fullmatch(r"(claude|agents?)(\.\w+)?\.md|copilot-instructions\.md", name)
    return _as_claude if is_memory or "/.claude/rules/" in lowered else None


def imports_of(files: Files, path: str, syntax: Syntax) -> Imports:
    found, outside, level = {path: None}, [], [path]
    for _ in range(1 if syntax is _as_kiro else _MOST_HOPS):
        named = [(each, name) for each in level for name in syntax(_text(files, each))]
        level = []
        for importer, name in named:
            base = "" if syntax is _as_kiro else folder_of(importer)
            wanted = posixpath.normpath(posixpath.join(base, name))
            if name.startswith("~/") or wanted.partition("/")[0] in ("", ".."):
                outside.append(name)
                continue
            links, target = files.follow(wanted)
            outside += [] if target else [name]
            level += [target] if target and target not in found and files.is_file(target) else []
            found |= dict.fromkeys([*links, *filter(None, [target])])
    return Imports(sorted(found.keys() - {path, "."}), list(dict.fromkeys(outside)))


def _text(files: Files, path: str) -> str:
    """Whoever seals or verifies the file reports that it cannot be read."""
    try:
        return unix_newlines(decode_leniently(files.read_markdown(path)))
    except (BadInput, OSError):
        return ""


def _as_claude(text: str) -> Iterator[str]:
    """In prose only."""
    for prose in _prose(body_of(text)) if "@" in text else ():
        for written in re.findall(r"(?:^|\s)@((?:[^\s\\]|\\ )+)", prose):
            name = written.partition("#")[0].replace("\\ ", " ").rstrip(".,;:!?)]}")
            if re.match(r"~/|/.|[\w.-]", name, re.ASCII) and not name.lower().endswith(_NOT_TEXT):
                yield name


def _prose(text: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    for block in MarkdownIt("commonmark").enable("strikethrough").parse(text):
        if block.type == "html_block" and block.content.lstrip().startswith("<!--"):
            yield re.sub(r"(?s)<!--.*?-->", "", block.content)
        elif block.type == "inline" and "@" in block.content:
            yield from (token.content for token in block.children or () if token.type == "text")


def _as_gemini(text: str) -> list[str]:
    """Anywhere but between backticks."""
    outside_code = re.sub(r"(?s)(`+).*?\1", "`", text)
    return re.findall(r"(?<![^ \t\n])@([./A-Za-z][^ \t\n]*)", outside_code)


def _as_kiro(text: str) -> list[str]:
    return [name.strip() for name in re.findall(r"#\[\[file:([^\]\n]+)\]\]", text)]
