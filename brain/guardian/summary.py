"""The little of a pack that a commit or a claim needs, cached so that neither has to load it."""

import contextlib
import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from brain import __version__
from brain.core import files
from brain.core.findings import ERROR
from brain.core.records import EMPTY, from_json, to_json
from brain.git import policies
from brain.git.repository import Repository

if TYPE_CHECKING:
    from brain.guardian.pack.loading import Loaded, Vocabulary

Lexicon = Callable[[], "Vocabulary"]
"""The tools and events that a pack may name. The registry, which is above us, supplies it."""


class Summary(NamedTuple):
    blocks: bool = True
    governs: tuple[str, ...] = ()
    documents: Mapping[str, str] = EMPTY
    writes: Mapping[str, tuple[str, ...]] = EMPTY
    """By role."""
    named_tools: tuple[str, ...] = ()
    problem: str = ""


def summary_in(repo: Repository, commit: str | None, lexicon: Lexicon) -> Summary | None:
    tree = policies.pack_tree(repo, commit)
    if tree is None:
        return None
    file = repo.clone_file(f"cache/pack-{__version__}-{tree.oid}.json")
    with contextlib.suppress(OSError, ValueError):
        cached = json.loads(files.read_bytes(file) or b"")
        return None if cached is None else from_json(Summary, cached)

    from brain.guardian.packs import pack_in_commit

    loaded = pack_in_commit(repo, commit, lexicon()).loaded
    summary = _summarise(loaded) if loaded else None
    if not (summary and summary.problem):  # installing an add-on may mend it
        with contextlib.suppress(OSError):
            files.write_atomically(file, json.dumps(to_json(summary)).encode())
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
