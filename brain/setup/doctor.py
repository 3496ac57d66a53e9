"""Everything that has to hold for git-brain to protect a repository."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from brain.claims.rules import reducer
from brain.claims.rules.joining import TABLES
from brain.config import adoption, policy_files
from brain.config.in_force import working_policy
from brain.config.policy import POLICY_FILE
from brain.context.work_tree import WorkTreeEntries
from brain.coordination import syncing
from brain.core.errors import BrainError, explain
from brain.core.findings import ERROR, INFO, WARNING, Finding
from brain.core.scopes.idle import idle_invariants
from brain.core.text import counted
from brain.gate.commit import workspace_at_head
from brain.git.repository import Repository
from brain.git.worktree import WorkTreeFiles
from brain.github.checks import check_github, is_on_github
from brain.guardian.packs import pack_in_work_tree
from brain.ledger.state import State
from brain.setup.agents.checks import check_agents, describe_clients
from brain.setup.hooks.checks import check_hooks
from brain.supervisor import model as supervisor
from brain.supervisor.telegram.checks import check_bot
from brain.supervisor.telegram.settings import load_settings
from brain.workspace import copies
from brain.workspace.workspace import Workspace

_OLDEST_GIT = (2, 38)
_HOW_TO_SHARE = Finding(
    "claims-exclusive",
    INFO,
    "an agent's edit locks its whole file; with shared claims, it waits only where lines meet",
    "First upgrade git-brain in every clone and in the workflows, since older releases take a "
    f"shared claim for an exclusive one. Then set `auto: shared` under `claims` in {POLICY_FILE}, "
    "or `auto: exclusive` to stay as you are.",
)


class Check(NamedTuple):
    name: str
    claim: str
    """What is true if it finds nothing."""
    findings: list[Finding]

    @property
    def result(self) -> str:
        severities = {finding.severity for finding in self.findings}
        return next((severity for severity in (ERROR, WARNING) if severity in severities), "ok")


def examine(repo: Repository, *, repair: bool) -> list[Check]:
    if repair:  # or it could bring back a ledger that the default branch has since moved
        with contextlib.suppress(BrainError):  # the checks report it
            _open(repo).fetch_default_branch()
    workspace = _open(repo)
    checks: list[tuple[str, str, Callable[[], Iterable[Finding]]]] = [
        ("git", "2.38 or later", lambda: _check_git(repo)),
        ("policy", "readable", lambda: _check_policy(workspace)),
        ("hooks", "each one reaches git-brain", lambda: check_hooks(repo)),
        ("ledger", "readable and in sync", lambda: _check_ledger(workspace, repair)),
        ("entries", "all verify", lambda: _check_entries(workspace)),
        ("pack", "valid, or there is none", lambda: _check_pack(workspace)),
        (
            "github",
            "nothing wrong in what could be read" if is_on_github(workspace) else "not the remote",
            lambda: check_github(workspace),
        ),
        ("telegram", _describe_bot(workspace), lambda: check_bot(workspace)),
        ("agents", describe_clients(repo), lambda: check_agents(repo)),
    ]
    return [Check(name, claim, _run(check)) for name, claim, check in checks]


def _open(repo: Repository) -> Workspace:
    try:
        return Workspace(repo, working_policy(repo))
    except BrainError:
        return workspace_at_head(repo)  # the policy check reports why


def _run(check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    findings = []
    try:
        for finding in check():
            findings.append(finding)
    except (BrainError, OSError) as error:
        findings += explain(error).findings
    return findings


def _check_git(repo: Repository) -> Iterator[Finding]:
    if repo.git_version < _OLDEST_GIT:
        message = f"{repo.git('version').text} is too old"
        yield Finding("git-too-old", ERROR, message, "Install git 2.38 or later.")
    if original := copies.original_worktree(repo):
        message = f"this folder is a copy of the worktree {original}, and shares its index and HEAD"
        yield Finding("copied-worktree", ERROR, message, "Make another with `git worktree add`.")
    if lock := repo.ref_locks.obstacle():
        yield lock.finding._replace(severity=WARNING)


def _check_policy(workspace: Workspace) -> Iterator[Finding]:
    repo, upstream = workspace.repo, workspace.upstream
    own, used = policy_files.policy_in_work_tree(repo), workspace.policy.ledger_branch
    yield from own.warnings
    paths = WorkTreeFiles(repo).listed()
    yield from idle_invariants(own.invariants, paths, workspace.entries_folder + POLICY_FILE)
    if own.ledger_branch != used:
        message = f"the ledger's branch is {used}, as {upstream.branch} says, not this checkout's"
        hint = "Merge that branch; or, if you changed `ledger.branch`, land the change on it."
        yield Finding("ledger-setting-waits", WARNING, message, hint)
    yield from workspace.local.warnings
    workspace.caller()  # raises if the local file names an unknown mode
    policy_files.policy_in_commit(repo, repo.head())
    if adoption.was_removed(repo):
        yield adoption.REMOVED._replace(severity=WARNING)
    elif workspace.brain_folder is None:
        message = "there is no brain folder, so the defaults apply"
        yield Finding("no-brain-folder", INFO, message, "`brain init` writes one.")
    elif not own.auto:
        yield _HOW_TO_SHARE
    if not own.enforces_claims:
        message = "`claims.enforce` is false, so claims stop nobody"
        hint = "`brain log` shows what would have been stopped. Remove the setting after the trial."
        yield Finding("claims-not-enforced", WARNING, message, hint)
    if repo.head() and not upstream.tip() and upstream.branch != repo.branch():
        message = f"the default branch {upstream.branch} was not found"
        hint = f"Fetch or push it, or set `default_branch` in {POLICY_FILE}."
        yield Finding("default-branch-missing", WARNING, message, hint)


def _check_ledger(workspace: Workspace, repair: bool) -> Iterator[Finding]:
    if repair and (done := workspace.ledger.repair(_read_every_record)):
        yield Finding("ledger-repaired", INFO, done)
    yield from (trouble := syncing.sync_if_reachable(workspace))
    _read_every_record(workspace.ledger.read())
    # Among several remotes, it could start a ledger on a fork.
    is_ours = workspace.ledger.tip() or len(workspace.repo.remotes()) == 1
    is_due = not (trouble or repair or workspace.ledger.was_written_lately())
    if is_ours and is_due and adoption.is_in_use(workspace.repo):
        yield from workspace.write(
            reducer.probe.call()
        ).findings  # only a real push meets the host's rules
    for name in workspace.ledger.refs.remotes_with_another_ledger():
        message = f"the remote {name} has a ledger with writes that this clone does not heed"
        hint = "If that is the shared repository, name it origin, or set `ledger.remote`."
        yield Finding("other-ledger", WARNING, message, hint)
    if waiting := workspace.ledger.outbox_size():
        message = f"the outbox holds {counted(waiting, 'write')} that the remote has not seen"
        yield Finding("outbox-not-empty", WARNING, message, "Run `brain sync` once online.")


def _read_every_record(state: State) -> None:
    for table in (*TABLES, *supervisor.TABLES):
        state[table].values()


def _check_pack(workspace: Workspace) -> list[Finding]:
    if not workspace.has_pack_folder:
        return []

    return pack_in_work_tree(workspace).problems()


def _describe_bot(workspace: Workspace) -> str:
    with contextlib.suppress(BrainError):  # the check itself reports it
        if settings := load_settings(workspace):
            return f"the bot reaches chat {settings.chat}"
    return "not set up; questions wait in `brain status`"


def _check_entries(workspace: Workspace) -> list[Finding]:
    return WorkTreeEntries(workspace).audit()[1]
