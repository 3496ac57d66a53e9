"""An agent may land its own branch, which its `git push` could do too. Another's is a human's."""

from brain.agents.events import ClientEvent
from brain.agents.locating import repositories_of, repository_at
from brain.agents.shell.programs import brain_arguments
from brain.agents.shell.scripts import commands_in
from brain.claims.work import WORK
from brain.core.findings import ERROR, Finding
from brain.gate.commit import workspace_at_head
from brain.git.repository import Repository
from brain.workspace.attendance import agents_in

_ONLY_YOURS = "Land your own with `brain land`, in your worktree. For other work, use `brain ask`."


def check_landing(script: str, event: ClientEvent) -> list[Finding]:
    for command in commands_in(script):
        words = brain_arguments(command)
        options = [word for word in words if word.startswith("-")]
        names = [word.removeprefix("refs/heads/") for word in words if word not in options]
        if names[:1] != ["land"] or any(word.startswith(("-h", "--h", "--d")) for word in options):
            continue
        if not (repo := repository_at(command.folder or ".", offline=True)):
            continue
        is_all_ready = any(word.startswith("--r") for word in options)
        if is_all_ready or not set(names[1:] or [repo.branch()]) <= _own_branches(repo, event):
            message = "landing another's work is a human's step"
            return [Finding("human-step", ERROR, message, _ONLY_YOURS)]
    return []


def _own_branches(repo: Repository, event: ClientEvent) -> set[str]:
    """What is checked out where this agent works, and the rest of that worktree's work."""
    homes = [
        each for each in repositories_of(event, offline=True) if each.common_dir == repo.common_dir
    ]
    if any(each.id == event.agent for each in agents_in(repo.git_dir)):
        homes.append(repo)
    own = set()
    for home in homes:
        workspace = workspace_at_head(home)
        works = workspace.ledger.read()[WORK].values()
        own |= {
            home.branch(),
            *(w.branch for w in works if w.worktree == workspace.identity.worktree),
        }
    return own
