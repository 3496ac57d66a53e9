"""What `hooks/shortcut` needs to pass an ordinary commit without starting Python.

The shell never refuses. It passes a commit only while all of this holds, and else starts the gate:

- the refs that a verdict depends on, and the list's own files, have the checksum that we noted;
- no claim of the session is due for renewal;
- no staged path contains a line of `judge`, and no changed Markdown file may declare a type.

So `judge` must match every path that a rule could object to. More than that only costs time.
"""

import contextlib
import os
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from brain.claims.model import HELD, ROLES, SHARED, find_session
from brain.claims.work import WORK
from brain.config import policy_files
from brain.config.file_types import MAY_DECLARE
from brain.config.policy import BRAIN_FOLDERS, PACK_FOLDER, POLICY_FILE, SIGNERS_FILE
from brain.context import kinds, layout
from brain.context.sealed import sealed_paths
from brain.core import clock, files
from brain.core.errors import BrainError
from brain.core.records import from_json, to_json
from brain.core.scopes.scope import Scope
from brain.core.times import DAY
from brain.gate.commit import awaits_work, unlanded_branch, workspace_at_head
from brain.gate.context import CheckContext
from brain.git import cache, diffs
from brain.git.repository import FETCHED, Repository
from brain.guardian.summary import summary_in
from brain.ledger.refs import CONFIRMED, UNPUBLISHED
from brain.ledger.state import State
from brain.work.lookup import ClaimLookup
from brain.workspace.attendance import agents_in
from brain.workspace.workspace import Workspace

_FOLDER = "watch"
_EVERY_PATH = "\t"
_QUOTED_NAME = '"'
_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

Resolved = tuple[str, ...]
"""A name that git resolves, and its id if it has one."""


class _Checkout(NamedTuple):
    """What a worktree's list takes from git. Any process can add the claims to it."""

    root: str
    session: str
    head: str
    commit: str
    branch: str
    tracked_ledger: str
    refs: tuple[Resolved, ...]
    judge: tuple[str, ...]
    watches_skills: bool
    has_pack: bool
    remote_may_come: bool


def refresh(
    repo: Repository, at_head: Workspace | None = None, seen: CheckContext | None = None
) -> None:
    """After the ledger has moved, for every worktree of the clone: they all share it.

    `seen` saves reading the ledger again, for a process whose refs hold still.
    """
    if repo.is_bare or not os.path.isdir(repo.clone_file("hooks")):
        return
    # Without a new list the key of the old one no longer fits, and the gate reports the trouble.
    with contextlib.suppress(BrainError, OSError):
        workspace = at_head or workspace_at_head(repo)
        own = _describe(workspace)
        cache.store(repo, f"checkout-{os.path.basename(repo.git_dir)}", to_json(own))
        # Before the state is read: if they move meanwhile, the key is the older and fits nothing.
        tips = [_resolve(repo, name) for name in (own.tracked_ledger, CONFIRMED, UNPUBLISHED)]
        if workspace.ledger.outbox_size() or workspace.ledger.refs.is_behind_a_partial_fetch():
            return
        state = seen.state if seen else workspace.ledger.read()
        claims = seen.claims if seen else ClaimLookup(repo, state)
        for git_dir in repo.git_dirs():
            stored = cache.load(repo, f"checkout-{os.path.basename(git_dir)}")
            checkout = from_json(_Checkout, stored) if stored else None
            if checkout and checkout.tracked_ledger == own.tracked_ledger:
                judge = (*checkout.judge, *_beyond_claims(repo, state, checkout.commit))
                _write(git_dir, checkout._replace(judge=judge), tips, state, claims)


def discard(repo: Repository) -> None:
    files.remove(repo.worktree_file(f"{_FOLDER}/keys"))


def _describe(workspace: Workspace) -> _Checkout:
    repo, upstream = workspace.repo, workspace.upstream
    remote, head = f"refs/remotes/{upstream.remote_name}", repo.head()
    policy, folder = (
        policy_files.policy_in_commit(repo, head),
        policy_files.folder_or_default(repo, head),
    )
    seals, pack = (folder + name.rstrip("/") for name in (layout.SEALS_FOLDER, PACK_FOLDER))
    defaults = [f"{remote}/HEAD", f"{remote}/{upstream.branch}", FETCHED + upstream.branch]
    if not upstream.remote_name:
        defaults = [f"refs/heads/{upstream.branch}"]
    policies = [each + POLICY_FILE for each in BRAIN_FOLDERS]
    refs = [ref for name in defaults for ref in _resolve_in(repo, name, policies)]
    refs += _resolve_in(repo, "HEAD", [*policies, seals, pack], head)

    judge = [_QUOTED_NAME, POLICY_FILE, SIGNERS_FILE, *sorted(kinds.telltales())]
    judge += list(kinds.IN_A_PLUGIN) if policy.require_seal else []
    judge += [f"\t{each}{PACK_FOLDER}" for each in BRAIN_FOLDERS]
    judge += [f"\t{folder}{name}" for name in (*layout.ENTRY_FOLDERS, layout.SEALS_FOLDER)]
    judge += [Scope.parse(glob).telltale for glob in (*policy.invariants, *policy.included)]
    judge += _around_seals([path for paths in sealed_paths(repo, head, folder) for path in paths])
    summary = summary_in(repo, head)
    if policy.require_claims or (summary and summary.problem):
        judge = [_EVERY_PATH]
    tracked = f"{remote}/{workspace.policy.ledger_branch}"
    return _Checkout(
        root=repo.root,
        session=workspace.identity.session,
        head=files.read_line(f"{repo.git_dir}/HEAD") if not repo.is_reftable() else "",
        commit=head or "",
        branch=unlanded_branch(workspace),
        tracked_ledger=tracked,
        refs=tuple(refs),
        judge=tuple(judge),
        watches_skills=policy.require_seal or bool(repo.objects.version(head, seals)),
        has_pack=summary is not None,
        remote_may_come=not (upstream.remote_name and repo.objects.commit(CONFIRMED)),
    )


def _beyond_claims(repo: Repository, state: State, head: str) -> Iterator[str]:
    """Files that reviewers have added to, and those that other work knows by another name."""
    works, at_hand = [work for work in state[WORK].values() if work.clone], repo.objects.commit
    for work in (each for each in works if each.seen in each.turns and at_hand(each.seen)):
        changes = diffs.between(repo, at_hand(work.tip) or at_hand(work.fork), work.seen)
        yield from (f"\t{change.path}" for change in changes)
    for fork in filter(at_hand, {work.fork for work in works} - {head}) if at_hand(head) else ():
        yield from (f"\t{path}" for path in diffs.renames(repo, head, fork))


def _around_seals(sealed: list[str]) -> list[str]:
    """What is sealed, and where a link or a submodule could come in a folder's place."""
    above = sorted({folder for path in sealed for folder in layout.folders_above(path)})
    of_clients = sorted({glob.partition("/")[0] for glob in kinds.folders_of_instructions()})
    return [
        *(f"\t{path}" for path in sealed),
        *(f"{added_or_retyped}\t{folder}" for folder in above for added_or_retyped in "AT"),
        *(of_clients if sealed else ()),
    ]


def _write(
    git_dir: str, checkout: _Checkout, tips: list[Resolved], state: State, claims: ClaimLookup
) -> None:
    own, session = claims.of_session(checkout.session), find_session(state, checkout.session)
    judge = [*checkout.judge, *claims.telltales_of_others(checkout.session)]
    judge += [claim.area.telltale for claim in own if claim.area.part]
    if checkout.has_pack and session and session.role in ROLES:
        judge = [_EVERY_PATH]
    flags = ("yes" if flag else "" for flag in (checkout.watches_skills, checkout.remote_may_come))
    record = [claim.area.telltale for claim in own if awaits_work(claim, checkout.branch)]
    if any(claim.access == SHARED for claim in own) or agents_in(git_dir):
        record = [_EVERY_PATH]
    folder = os.path.join(git_dir, "brain", _FOLDER)
    contents = {
        "for": _lines([checkout.root, checkout.session, checkout.head, *flags]),
        "refs": _lines(name for name, *_ in (*tips, *checkout.refs)),
        "judge": _lines(judge),
        "record": _lines(record),
        "typed": MAY_DECLARE + b"\n",
    }
    sums = " ".join(f"{cksum(data)} {name}" for name, data in contents.items())
    # A plain `git fetch` that only catches up with our own writes changes nothing.
    caught_up = [(checkout.tracked_ledger, *tips[1][1:]), *tips[1:]]
    keys = [
        f"{cksum(_as_git_prints(each, checkout))} /dev/stdin {sums}" for each in (tips, caught_up)
    ]
    # `git worktree remove` deletes it first, and fails if a file then appears in its git folder.
    if not os.path.isdir(checkout.root):
        return
    for name, data in {**contents, "keys": _lines(keys)}.items():
        files.write_if_changed(os.path.join(folder, name), data)
    renewals = (claim.expires_at - claim.ttl / 2 for claim in own if claim.state == HELD)
    deadline = min([clock.now() + DAY, *renewals]) - 1
    os.utime(os.path.join(folder, "keys"), (deadline, deadline))


def _resolve(repo: Repository, name: str) -> Resolved:
    oid = repo.objects.commit(name)
    return (name, oid) if oid else (name,)


def _resolve_in(
    repo: Repository, name: str, paths: list[str], known: str | None = None
) -> list[Resolved]:
    commit = known or repo.objects.commit(name)
    found = {f"{name}:{path}": repo.objects.version(commit, path) for path in paths}
    return [(each, version.oid) if version else (each,) for each, version in found.items()]


def _as_git_prints(tips: list[Resolved], checkout: _Checkout) -> bytes:
    return _lines(oid[0] if oid else f"{name} missing" for name, *oid in (*tips, *checkout.refs))


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def cksum(data: bytes) -> str:
    """What POSIX `cksum` prints. It is zlib's CRC with every bit mirrored, and the length added."""
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    mirrored = zlib.crc32((data + length).translate(_MIRRORED_BYTES), 0xFFFFFFFF)
    return f"{int(f'{mirrored:032b}'[::-1], 2)} {len(data)}"
