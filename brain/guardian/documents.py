"""A mission's Markdown documents, and what each still lacks."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from brain.core.encoding import decode_leniently, decode_stored
from brain.core.errors import BadInput
from brain.core.frontmatter import body_of, read_front_matter
from brain.core.limits import UNREAD
from brain.core.records import EMPTY
from brain.core.scopes.kinds import outline_of
from brain.core.scopes.markdown import heading_key
from brain.core.scopes.parts import Outline
from brain.core.scopes.scope import Scope
from brain.core.text import quoted, unix_newlines
from brain.guardian.pack.model import REPORT, Document, Pack

_UNFILLED = r"(?i)[\W_]*((todo|tbd|fixme)\b[\W_]*)?|<[^<>]*>|\{\w+\}"


class Written(NamedTuple):
    path: str
    """Inside the mission's folder."""
    fields: Mapping[str, Any] = EMPTY
    text: str = ""
    problems: tuple[str, ...] = ()
    is_readable: bool = True

    def field(self, name: str) -> str:
        value = self.fields.get(name)
        return value.strip() if isinstance(value, str) else ""

    def items(self, name: str) -> list[str]:
        """From a list, or from text with commas or line breaks."""
        value = self.fields.get(name)
        listed = re.split(r",\s|\n", value) if isinstance(value, str) else value or []
        return [str(item).strip() for item in listed if item and str(item).strip()]

    @property
    def task(self) -> str:
        """The one that it is about."""
        stem = self.path.rpartition("/")[2].rpartition(".")[0]
        return self.field("task") or self.field("id") or stem


def template_of(kind: Document, texts: Mapping[str, str]) -> str:
    if kind.template:
        return texts[kind.template]
    known = {"id": "{name}", "task": "{name}", "reviewed": "{digest}"}
    fields = "".join(f"{name}: {known.get(name, 'TODO')}\n" for name in kind.fields)
    sections = "".join(f"\n## {title}\n\nTODO: write this section.\n" for title in kind.sections)
    return (
        (f"---\n{fields}---\n" if fields else "")
        + "# {name}\n"
        + (sections or "\nTODO: write this document.\n")
    )


def read_documents(kind: Document, template: str, files: Mapping[str, bytes]) -> list[Written]:
    scope = Scope.parse(kind.path)
    paths = sorted(path for path in files if scope.covers(path) and not _is_beside(path, scope))
    return [_read(kind, template, path, files[path]) for path in paths]


def finished_reports(
    pack: Pack, texts: Mapping[str, str], files: Mapping[str, bytes]
) -> dict[str, str]:
    """From each task that has one to its report's path."""
    if (kind := pack.documents.get(REPORT)) is None:
        return {}
    reports = read_documents(kind, template_of(kind, texts), files)
    return {report.task: report.path for report in reports if not report.problems}


def _is_beside(path: str, scope: Scope) -> bool:
    """A folder of documents may hold a README or a .gitkeep."""
    name = path.rpartition("/")[2].lower()
    return scope.path != path.lower() and (name == "readme.md" or name.startswith("."))


def _read(kind: Document, template: str, path: str, data: bytes) -> Written:
    if data.startswith(UNREAD):
        reason = decode_leniently(data.removeprefix(UNREAD)[:200])
        return Written(path, problems=(f"{path}: {reason}",), is_readable=False)
    try:
        outline = outline_of(data, path)
        text = unix_newlines(decode_stored(data, path).text)
        matter = read_front_matter(text.split("\n"), path)
    except BadInput as error:
        return Written(path, problems=(error.finding.headline,), is_readable=False)
    fields = {name: node.plain() for name, node in (matter.fields if matter else {}).items()}
    problems = [*_field_problems(kind, fields), *_text_problems(kind, template, outline, text)]
    return Written(path, fields, text, tuple(f"{path}: {problem}" for problem in problems))


def _field_problems(kind: Document, fields: Mapping[str, Any]) -> Iterator[str]:
    for name in kind.fields:
        value = fields.get(name.lower())
        values = value if isinstance(value, list) else [value]
        if not value:
            yield f"its front matter has no `{name}`"
        elif any(
            isinstance(v, str) and re.fullmatch(r"(?i)(todo|tbd)\b(:.*)?|<.*>", v) for v in values
        ):
            yield f"`{name}` still has the template's text"


def _text_problems(kind: Document, template: str, outline: Outline, text: str) -> Iterator[str]:
    """Only in its own sections: another kind of document may live in the same file."""
    parts = {f"the section {title}": outline.text_of(heading_key(title)) for title in kind.sections}
    if not kind.sections:
        parts = {"it": (body_of(text),)}
    prompts = {line for line in _prose(body_of(template)) if len(line.split()) > 2}
    for name, found in parts.items():
        lines = [line for piece in found for line in _prose(piece)]
        if not found:
            yield f"{name} is missing"
        elif leftover := next((line for line in lines if line in prompts), None):
            yield f"{name} still has the template's text: {quoted(leftover, 60)}"
        elif all(re.fullmatch(_UNFILLED, line) for line in lines) and (
            kind.sections or not kind.fields
        ):
            yield f"{name} is empty"


def _prose(markdown: str) -> list[str]:
    """Without comments and headings."""
    text = re.sub(r"(?s)<!--.*?(-->|\Z)", "", markdown)
    text = re.sub(r"(?m)^ {0,3}#{1,6}(\s.*)?$|^[^\s-].*\n {0,3}(=+|-+)[ \t]*$", "", text)
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]
