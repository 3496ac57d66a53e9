"""Reading a pack and running every check on it, so that one run gives all the findings."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from brain.core import limits
from brain.core.encoding import encoding_warnings
from brain.core.errors import BadInput
from brain.core.events import EventType
from brain.core.findings import ERROR, Finding, has_error
from brain.core.records import EMPTY
from brain.core.yaml_nodes import YamlNode, parse_yaml_leniently
from brain.guardian.pack.authority import check_roles, check_tools
from brain.guardian.pack.bindings import check_bindings
from brain.guardian.pack.files import Reader, check_paths, normalised, read_text, read_texts
from brain.guardian.pack.graph import check_graph
from brain.guardian.pack.json_tree import parse_json
from brain.guardian.pack.model import Pack
from brain.guardian.pack.references import check_references
from brain.guardian.pack.report import Diagnostics
from brain.guardian.pack.structure import PartialPack, read_structure
from brain.guardian.pack.tracked import Tracked, check_globs, copies_in_code

PACK_FILES = ("pack.yml", "pack.yaml", "pack.json")


class KnownNames(NamedTuple):
    """What a pack may name without defining it."""

    tools: Collection[str]
    leader_tools: Collection[str]
    events: Mapping[str, EventType]


class Loaded(NamedTuple):
    pack: Pack | None
    """None if there is an error, other than a warning that `strict` made one."""
    findings: list[Finding]
    path: str
    texts: Mapping[str, str] = EMPTY
    """Of each layer and template, by its name as written."""
    checked: Mapping[str, int] = EMPTY
    partial: Pack | None = None
    """Whatever had a usable shape. It is for showing, never for governing."""
    broken_bindings: Mapping[str, list[Finding]] = EMPTY
    """By id, including those too damaged to be in `partial`."""


def load_pack(
    read: Reader,
    folder: str,
    known: KnownNames,
    *,
    tracked: Tracked | None = None,
    strict: bool = False,
) -> Loaded | None:
    """None if there is no pack. `read` takes a name in its folder, which findings start with."""
    read = cache(read)
    found = _pack_files(read)
    if not found:
        return None
    name, *others = found
    path = folder + name
    rivals = [
        Finding("two-packs", ERROR, f"{path} is a pack too", "Keep only one.", folder + other, 1)
        for other in others
    ]
    try:
        report = _parse(found[name], path)
    except BadInput as error:
        return Loaded(None, _in_order([*rivals, _placed(error.finding, path)]), path)
    report.findings += rivals
    draft = read_structure(report)
    if draft is None:
        return Loaded(None, _in_order(report.findings), path)

    pack = draft.pack
    # References go first: later checks keep quiet about the names that they suggest.
    check_references(draft, report)
    check_graph(draft, report)
    check_bindings(draft, known.events, report)
    check_roles(draft, report)
    check_tools(pack, known.tools, known.leader_tools, report)
    check_paths(pack, report)
    texts = read_texts(pack, read, report)
    for each in (name, *map(normalised, texts)):
        report.findings += encoding_warnings(read(each) or b"", folder + each)
    if tracked is not None:
        check_globs(pack, tracked, report)
        report.findings += copies_in_code(pack, texts, folder, tracked)

    findings = _in_order(report.findings)
    return Loaded(
        pack=None if has_error(findings) else pack,
        findings=[f._replace(severity=ERROR) for f in findings] if strict else findings,
        path=path,
        texts=texts,
        checked=_counts(pack),
        partial=_without_damaged_bindings(draft),
        broken_bindings={name: _in_order(own) for name, own in report.by_binding.items()},
    )


def _pack_files(read: Reader) -> dict[str, str | BadInput]:
    found: dict[str, str | BadInput] = {}
    for name in PACK_FILES:
        try:
            if (text := read_text(read, name)) is not None:
                found[name] = text
        except BadInput as error:
            found[name] = error
    return found


def _parse(text: str | BadInput, path: str) -> Diagnostics:
    if isinstance(text, BadInput):
        raise text
    parse = parse_json if path.endswith(".json") else parse_yaml_leniently
    tree, repeated_keys = parse(text, path)
    limits.check_size(_characters(tree), limits.MARKDOWN_BYTES, "its text, with aliases expanded,")
    report = Diagnostics(path, tree)
    for key in repeated_keys:
        message, hint = f"`{key.value}` is given twice", "Keep one, or rename the other."
        report.findings.append(Finding("duplicate-key", ERROR, message, hint, path, key.line))
    return report


def _characters(node: YamlNode) -> int:
    if isinstance(node.value, dict):
        return sum(len(key) + _characters(child) for key, child in node.value.items())
    if isinstance(node.value, list):
        return sum(map(_characters, node.value))
    return len(node.value or "")


def _placed(finding: Finding, path: str) -> Finding:
    return finding._replace(
        code="syntax" if finding.code == "yaml-syntax" else finding.code,
        hint=finding.hint or "Put a plain text file there.",
        path=path,
        line=finding.line or 1,
    )


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(set(findings), key=lambda f: (f.path, f.line, f.code, f.message, f.hint))


def _without_damaged_bindings(draft: PartialPack) -> Pack:
    """One that lost a predicate would seem to match more than its author wrote."""
    whole = tuple(b for b in draft.pack.event_policy if b.id not in draft.damaged_bindings)
    return draft.pack.model_copy(update={"event_policy": whole})


def _counts(pack: Pack) -> dict[str, int]:
    return {
        "modes": len(pack.modes),
        "transitions": len(pack.transitions),
        "gates": len(pack.gates),
        "documents": len(pack.documents),
        "cards": len(pack.cards),
        "bindings": len(pack.event_policy),
        "roles": len(pack.roles),
        "tools": len(pack.tool_policy.named()),
        "layers": len(pack.layers),
    }
