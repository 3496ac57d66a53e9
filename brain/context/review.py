"""What changed in an entry since it last verified, so that a committed tampering shows too."""

import difflib
from collections.abc import Iterator

from brain.context.cover import fingerprint_of
from brain.context.kinds import is_skill
from brain.context.layout import folder_of, seal_path
from brain.context.verifier import EntryVerifier
from brain.core.changes import REGULAR
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.git import graph
from brain.git.files import CommitFiles, Files
from brain.git.repository import Repository

_COMMITS_SEARCHED = 50


def difference(
    repo: Repository, verifier: EntryVerifier, entry: str, head: str | None
) -> Iterator[str]:
    """Against the last version, behind `head`, that verified."""
    earlier = _last_verified(repo, verifier, entry, head)
    versions = (earlier, verifier.files)
    then = EntryVerifier(earlier, verifier.folder, lambda: None)
    paths = {*then.covered_paths(entry), *verifier.covered_paths(entry)}
    sealed = then.seal_of(entry)
    # Imports that the last seal did not cover are shown whole.
    unseen = paths - {entry, *(sealed.imports if sealed else ())} if not is_skill(entry) else set()
    for path in sorted(paths):
        if verifier.may_hold_secrets(path):
            if fingerprint_of(earlier, path) != fingerprint_of(verifier.files, path):
                yield f"{path} has changed, and is not shown: it may hold secrets. Open it."
            continue
        with_mode = len({files.mode(path) or REGULAR for files in versions}) > 1
        old, new = (_lines(files, path, with_mode=with_mode) for files in versions)
        old = [] if path in unseen else old
        yield from difflib.unified_diff(old, new, f"{path} (last validated)", path, lineterm="")


def _last_verified(repo: Repository, verifier: EntryVerifier, path: str, head: str | None) -> Files:
    limit = f"--max-count={_COMMITS_SEARCHED}"
    paths = [folder_of(path) or "."] if is_skill(path) else verifier.covered_paths(path)
    paths.append(seal_path(verifier.folder, path))
    for commit in graph.revisions(repo, limit, head, paths=paths) if head else ():
        files = CommitFiles(repo, commit)
        then = EntryVerifier(files, verifier.folder, lambda: verifier.signers)
        if files.exists(path) and then.inspect(path).is_verified:
            return files
    return CommitFiles(repo, None)


def _lines(files: Files, path: str, *, with_mode: bool) -> list[str]:
    if not (mode := files.mode(path)):
        return []
    try:
        data = files.read_markdown(path)
        return ([f"(mode {mode})"] if with_mode else []) + decode(data).text.splitlines()
    except BadInput:
        return [f"(binary or large: {fingerprint_of(files, path)})"]
    except OSError as error:
        return [f"(cannot be read: {error.strerror})"]
