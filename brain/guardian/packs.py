"""Finding the pack among some files, and choosing the copy that governs."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from brain.config import policy_files
from brain.config.in_force import trusted_policy
from brain.config.policy import PACK_FOLDER
from brain.config.upstream import Upstream
from brain.context.entries import unreadable
from brain.core.encoding import NOT_UTF8
from brain.core.errors import BadInput, CannotEvaluate
from brain.core.findings import ERROR, INFO, WARNING, Finding
from brain.core.scopes.idle import idle_globs
from brain.core.text import shell_words
from brain.git import graph
from brain.git.files import CommitFiles, Files
from brain.git.repository import Repository
from brain.git.worktree import WorkTreeFiles
from brain.guardian import catalogues
from brain.guardian.layout import UNAVAILABLE
from brain.guardian.pack.loading import KnownNames, Loaded, load_pack
from brain.guardian.pack.model import Pack
from brain.guardian.tool_names import LEADER_TOOLS, TOOLS
from brain.workspace.workspace import Workspace

NO_PACK = Finding(
    "no-pack",
    INFO,
    "there is no guardian pack, so no mission is checked",
    "`brain guardian init` writes one.",
)


_loaded: dict[tuple[str, str], Loaded | None] = {}
"""By brain folder and tree, so that a process validates each committed pack once."""


class ValidPack(NamedTuple):
    """A valid pack, and where it was read."""

    pack: Pack
    texts: Mapping[str, str]
    files: Files
    brain_folder: str


class PackLookup(NamedTuple):
    loaded: Loaded | None
    files: Files
    brain_folder: str
    source: str = "this work tree"

    def valid_pack(self) -> ValidPack | None:
        if self.loaded is None or self.loaded.pack is None:
            return None
        return ValidPack(self.loaded.pack, self.loaded.texts, self.files, self.brain_folder)

    def problems(self) -> list[Finding]:
        """Its errors, and whatever makes it govern other files than it seems to."""
        if self.loaded is None:
            return []
        found = [f for f in self.loaded.findings if f.severity == ERROR or f.code == NOT_UTF8]
        governs = self.loaded.pack.governs if self.loaded.pack else ()
        return found + [
            finding._replace(message=f"under `governs`, {finding.message}", path=self.loaded.path)
            for _, finding in idle_globs(governs, self.files.beneath("") if governs else ())
        ]

    def require(self) -> ValidPack:
        if valid_pack := self.valid_pack():
            return valid_pack
        if self.loaded is None:
            raise CannotEvaluate(UNAVAILABLE, "there is no guardian pack", NO_PACK.hint)
        first = next(finding for finding in self.loaded.findings if finding.severity == ERROR)
        message = f"the guardian pack is broken: {first.headline}"
        raise CannotEvaluate(UNAVAILABLE, message, "`brain guardian validate` lists what to mend.")


def find_pack(files: Files, brain_folder: str) -> PackLookup:
    return PackLookup(read_pack(files, brain_folder + PACK_FOLDER), files, brain_folder)


def pack_in_commit(repo: Repository, commit: str | None) -> PackLookup:
    folder = policy_files.folder_or_default(repo, commit)
    files, tree = CommitFiles(repo, commit), policy_files.pack_tree(repo, commit)
    if tree is None:
        return PackLookup(None, files, folder)
    if (folder, tree.oid) not in _loaded:
        _loaded[folder, tree.oid] = read_pack(files, folder + PACK_FOLDER)
    return PackLookup(_loaded[folder, tree.oid], files, folder)


def pack_in_work_tree(workspace: Workspace) -> PackLookup:
    return find_pack(WorkTreeFiles(workspace.repo), workspace.entries_folder)


def governing_pack(workspace: Workspace) -> PackLookup:
    """The default branch's, so that editing a pack changes nothing. A first one works at once."""
    repo = workspace.repo
    upstream = Upstream(repo, trusted_policy(repo, workspace.policy))
    for commit, source in ((upstream.tip(), upstream.label), (repo.head(), "this branch")):
        if (found := pack_in_commit(repo, commit)).loaded:
            return found._replace(source=source)
    return pack_in_work_tree(workspace)


def if_outdated(workspace: Workspace) -> list[Finding]:
    """A warning if the default branch has changed the pack since this checkout left it."""
    repo, upstream = workspace.repo, workspace.upstream
    if not ((tip := upstream.tip()) and (head := repo.head())):
        return []
    known = (policy_files.pack_tree(repo, c) for c in (head, graph.merge_base(repo, tip, head)))
    if not (theirs := policy_files.pack_tree(repo, tip)) or theirs in known:
        return []
    state = (
        "another pack than" if pack_in_commit(repo, tip).valid_pack() else "a broken pack, unlike"
    )
    message = f"{upstream.label} has {state} this checkout, and that one governs"
    source = shell_words(upstream.remote_name or ".", upstream.branch)
    return [
        Finding(
            "pack-outdated", WARNING, message, f"Run `git pull --no-rebase --no-edit {source}`."
        )
    ]


def read_pack_file(files: Files, path: str) -> bytes:
    if not files.is_file(path):
        raise BadInput("path-escapes", "this is a link", "Put the file itself here.", path=path)
    try:
        return files.read_markdown(path)
    except OSError as error:
        raise unreadable(path, error) from None


def read_pack(
    files: Files,
    folder: str,
    *,
    tracked_in: Files | None = None,
    strict: bool = False,
) -> Loaded | None:
    def read(name: str) -> bytes | None:
        path = folder + name.removeprefix("./")
        return read_pack_file(files, path) if files.exists(path) else None

    tracked: dict[str, Callable[[], bytes]] | None = None
    if tracked_in:
        paths = tracked_in.beneath("")
        tracked = {path: partial(tracked_in.read_markdown, path) for path in paths}
    known = KnownNames(TOOLS, LEADER_TOOLS, catalogues.registry().types)
    return load_pack(read, folder, known, tracked=tracked, strict=strict)
