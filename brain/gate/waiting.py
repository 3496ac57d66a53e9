"""A change that another's work stops becomes a wait, which ends once that change has been made."""

from collections.abc import Collection, Iterable

from brain.claims.work import DETACHED, WORK, Work, work_key
from brain.core import clock
from brain.core.findings import ERROR, Finding
from brain.core.scopes.scope import Scope
from brain.gate.crossings import Crossing
from brain.ledger.state import State
from brain.workspace.workspace import Workspace


def note_waits(workspace: Workspace, crossings: Iterable[Crossing], said: list[Finding]) -> None:
    """The name of a file that git does not track stays in its clone, so none waits for one."""
    refused = {finding.path for finding in said if finding.severity == ERROR}
    stops = [c for c in crossings if c.change.path in refused and c.finding.severity == ERROR]
    if not (stops := [each for each in stops if not each.claim.is_untracked]):
        return
    from brain.claims.rules import sessions, waiting  # few changes are stopped

    new = [waiting.wait_for(each.claim, each.turns) for each in stops]
    known = (own_work(workspace, workspace.ledger.read()) or Work("", "")).waits
    if not {(each.claim, each.spans) for each in new} <= {(w.claim, w.spans) for w in known}:
        workspace.identity.begin_session(workspace.repo.branch())
        workspace.write_later(sessions.wait.call(new))


def end_met_waits(
    workspace: Workspace, state: State, changed: Collection[str] = (), heard: Collection[str] = ()
) -> None:
    """Those in files that have just `changed`; or, as an agent finishes, any it has dealt with.

    A wait is met if it is free, or if this branch has what was waited for. `heard` are the claims
    that the agent has been told are free.
    """
    if not ((work := own_work(workspace, state)) and work.waits):
        return
    from brain.claims import waits  # few agents wait
    from brain.claims.rules import waiting
    from brain.work.landing import contains

    over, head = [], workspace.repo.head()
    for wait, stage, _, holder, _ in waits.pauses(state, clock.now())[work.key].awaited:
        commit = wait.commit or (holder.tip if holder and stage == waits.COMMITTED else "")
        has_it = stage != waits.HELD and commit and contains(workspace.repo, head, [commit])
        is_changed = any(
            path == wait.scope or Scope.parse(wait.scope).covers(path) for path in changed
        )
        is_heard = stage == waits.FREE and (is_changed or wait.claim in heard)
        over += [wait.claim] if is_heard or (has_it and (is_changed or not changed)) else []
    if over:
        workspace.write_later(waiting.end_waits.call(over))


def own_work(workspace: Workspace, state: State) -> Work | None:
    identity, branch = workspace.identity, workspace.repo.branch() or DETACHED
    return state[WORK].get(work_key(identity.clone, branch, identity.worktree))
