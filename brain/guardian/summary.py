"""The little of a pack that a commit or a claim needs, cached so that neither has to load it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from brain.config import policy_files
from brain.core.findings import ERROR
from brain.core.records import EMPTY, from_json, to_json
from brain.git import cache
from brain.git.repository import Repository

if TYPE_CHECKING:
    from brain.guardian.pack.loading import Loaded


class Summary(NamedTuple):
    blocks: bool = True
    governs: tuple[str, ...] = ()
    documents: Mapping[str, str] = EMPTY
    writes: Mapping[str, tuple[str, ...]] = EMPTY
    """By role."""
    named_tools: tuple[str, ...] = ()
    problem: str = ""


def summary_in(repo: Repository, commit: str | None) -> Summary | None:
    tree = policy_files.pack_tree(repo, commit)
    if tree is None:
        return None
    name = f"pack-{tree.oid}"
    if (cached := cache.load(repo, name)) is not None:
        return from_json(Summary, cached[0]) if cached else None
    from brain.guardian.packs import pack_in_commit  # with pydantic and YAML

    loaded = pack_in_commit(repo, commit).loaded
    summary = _summarise(loaded) if loaded else None
    if not (summary and summary.problem):  # installing an add-on may mend it
        cache.store(repo, name, [to_json(summary)] if summary else [])
    return summary


def _summarise(loaded: "Loaded") -> Summary:
    if pack := loaded.pack:
        documents = {name: document.path for name, document in pack.documents.items()}
        writes = {name: role.write for name, role in pack.roles.items()}
        return Summary(pack.blocks, pack.governs, documents, writes, pack.tool_policy.named())
    problem = next(finding for finding in loaded.findings if finding.severity == ERROR).headline
    # Where even `governs` cannot be read, it could have been anything.
    partial = loaded.partial
    governs = (partial.governs if partial else ()) or ("**",)
    return Summary(not partial or partial.blocks, governs, problem=problem)
