"""Each work as `brain status` shows it, with the one command that moves it on."""

import shutil

from typing_extensions import TypedDict

from brain.claims.model import CLAIMS, HELD
from brain.claims.overview import FAILED, READY, STALLED, WorkRow
from brain.claims.waits import name_for
from brain.claims.work import DETACHED, FINISHED_WORK, WORK, Work, branch_of
from brain.commands.support.report import Block, TextTable
from brain.core import times
from brain.core.records import Json
from brain.core.text import listed, one_line, pathspecs, shell_words
from brain.git import graph, merges
from brain.setup.agents.clients import LAUNCHES
from brain.work import notes, worktrees
from brain.work.landing import contains
from brain.workspace import conversation
from brain.workspace.workspace import Workspace


class WorkJson(TypedDict):
    branch: str
    target: str
    session: str | None
    state: str
    waits_for: list[str]
    """Branches, or the id of a question."""
    builds_on: list[str]
    worktree: str | None
    """Its folder, if it is in this clone."""
    reason: str | None
    """Why a landing handed it back, or what else must be mended by hand."""
    next: str | None


def work_json(workspace: Workspace, rows: list[WorkRow]) -> list[WorkJson]:
    shown = [_json(workspace, row) for row in rows]
    unfinished = {row.work.key for row in rows if row.work.tip and row.state != READY}
    for each, row in zip(shown, rows, strict=True):  # a stack lands in order
        if (each["next"] or "").startswith("brain land") and unfinished & set(row.work.builds_on):
            each["next"] = None
    for each, row in zip(shown, rows, strict=True):  # a wait ends when the work ahead moves on
        holders = {claim.session for claim in row.waits_for}
        ahead = (other["next"] for other in shown if other["session"] in holders and other["next"])
        each["next"] = each["next"] or next(ahead, None)
    return shown


def landed_json(workspace: Workspace) -> list[Json]:
    """Newest first. Work that lives on in another branch has only moved."""
    state = workspace.ledger.read()
    in_flight = {tip for work in state[WORK].values() for tip in work.tips}
    ends = (
        (key, end) for key, end in state[FINISHED_WORK].items() if in_flight.isdisjoint(end.tips)
    )
    latest = {branch_of(key): end.at for key, end in sorted(ends, key=lambda each: each[1].at)}
    newest = sorted(latest, key=latest.__getitem__, reverse=True)
    return [{"branch": name, "at": times.iso(latest[name])} for name in newest]


def work_blocks(shown: list[WorkJson]) -> list[Block]:
    rows = [
        (
            each["branch"],
            each["state"],
            each["session"] or "none",
            listed(each["waits_for"]),
            each["next"] or "",
        )
        for each in shown
    ]
    table = TextTable("Work", ("Branch", "State", "Session", "Waits for", "Next"), rows)
    return [table, *(one_line(f"{e['branch']}: {e['reason']}") for e in shown if e["reason"])]


def _json(workspace: Workspace, row: WorkRow) -> WorkJson:
    work, question = row.work, row.question
    folder = worktrees.folder_of(workspace.repo, work.worktree)
    branches = (branch for claim in row.waits_for for branch in claim.branches)
    step, (reason, advice, _) = None, work.handed_back
    reason = f"{reason}. {advice}" if reason else ""
    theirs = worktrees.by_id(workspace.repo, work.worktree) if row.state == STALLED else None
    if theirs and merges.unmerged(theirs):
        step, reason = f"git -C {shell_words(folder)} status", "it has an unresolved conflict."
    if work.is_cancelled:
        step, reason = _dropping_step(workspace, work, folder), "its task was cancelled."
    elif row.state in (STALLED, FAILED) and row.is_gone and _can_be_resumed(workspace, work):
        step = f"brain resume {shell_words(work.branch)}"
    elif row.state == STALLED and work.is_run and not folder:
        step = "brain run" if work.clone == workspace.identity.clone else None
    elif question:
        step = f"brain show {shell_words(question.id)}"  # it gives a command for each answer
    elif row.state == STALLED and folder and row.pause and not row.pause.commits_for:
        names = (name_for(work, holder) for holder in row.pause.builds_on[:1])
        step = (
            f"git -C {shell_words(folder)} {' '.join(['brain catch-up', *map(shell_words, names)])}"
        )
    elif row.state == STALLED and not (work.is_dirty or row.pause):
        step = f"git -C {shell_words(folder)} brain inbox" if folder else None
    elif row.state == STALLED:
        step = step or _past_uncommitted(workspace, work, folder)
    elif row.state == FAILED:
        step = _past_a_failure(workspace, work, folder)
    elif row.state == READY:
        step = _towards_landing(workspace, work, folder)
    return WorkJson(
        branch=work.branch,
        target=work.target or workspace.upstream.branch,
        session=work.session or None,
        state=row.state,
        waits_for=[*dict.fromkeys(branches), *([question.id] if question else [])],
        builds_on=sorted(map(branch_of, work.builds_on)),
        worktree=folder or None,
        reason=reason or None,
        next=step,
    )


def _dropping_step(workspace: Workspace, work: Work, folder: str) -> str | None:
    steps = [f"git worktree remove --force {shell_words(folder)}"] if folder else []
    steps.append(f"git branch --delete --force {shell_words(work.branch)}")
    return " && ".join(steps) if work.clone == workspace.identity.clone else None


def _can_be_resumed(workspace: Workspace, work: Work) -> bool:
    theirs = worktrees.by_id(workspace.repo, work.worktree)
    if not theirs or theirs.branch() != work.branch:
        return False
    known = conversation.load(theirs)
    return bool(
        known.command or (known.client in LAUNCHES and shutil.which(LAUNCHES[known.client].program))
    )


def _past_uncommitted(workspace: Workspace, work: Work, folder: str) -> str | None:
    claims = workspace.ledger.read()[CLAIMS].values()
    own = [claim for claim in claims if (claim.session, claim.state) == (work.session, HELD)]
    if not (theirs := worktrees.by_id(workspace.repo, work.worktree)):
        return f"brain release --session {shell_words(work.session)}" if own else None
    git, note = f"git -C {shell_words(folder)}", notes.load(theirs)
    waits = (wait for each in workspace.ledger.read()[WORK].values() for wait in each.waits)
    taken = {wait.scope for wait in waits if wait.holder == work.key}  # released for a waiter
    taken |= {c.scope for c in claims if c.session != work.session}
    taken -= {c.scope for c in own}
    contested = sorted({*note.contested, *taken.intersection(note.stamps)})
    if contested:  # their commit would be refused
        return f"{git} stash push --include-untracked -- {pathspecs(*contested)}"
    return f"{git} add --all && {git} commit --message 'Keep unfinished work'"


def _past_a_failure(workspace: Workspace, work: Work, folder: str) -> str | None:
    """No command mends a branch that fails by itself. Landing it again shows how it fails."""
    theirs = worktrees.by_id(workspace.repo, work.worktree)
    if work.handed_back.is_behind and theirs and theirs.branch() == work.branch:
        return f"git -C {shell_words(folder)} brain catch-up"
    return _landing_step(workspace, work)


def _landing_step(workspace: Workspace, work: Work) -> str | None:
    if work.clone == workspace.identity.clone:
        return f"brain land {shell_words(work.branch)}"
    theirs = f"{workspace.upstream.remote_name}/{work.remote_branch}"
    return f"brain land {shell_words(theirs)}" if work.seen or work.sent else None


def _towards_landing(workspace: Workspace, work: Work, folder: str) -> str | None:
    repo, upstream = workspace.repo, workspace.upstream
    remote, target = upstream.remote_name, work.target or upstream.branch
    is_here, seen = work.clone == workspace.identity.clone, repo.objects.commit(work.seen)
    if work.branch == DETACHED:
        return f"git branch work-{work.tip[:8]} {work.tip}" if is_here else None
    if workspace.policy.landing_test:
        return _landing_step(workspace, work)
    is_pushed = work.tip in (work.seen, work.sent) or contains(repo, seen, [work.tip])
    if remote and is_here and not (is_pushed and upstream.last_fetched(work.remote_branch)):
        refspec = ":".join(dict.fromkeys((work.branch, work.remote_branch)))
        push = f"git push {shell_words(remote, refspec)}"
        if folder and seen and not graph.is_ancestor(repo, seen, work.tip) and seen in work.turns:
            pull = f"pull --no-rebase --no-edit {shell_words(remote, work.remote_branch)}"
            return f"git -C {shell_words(folder)} {pull} && {push}"
        return push
    if remote and not (is_pushed or work.seen in work.turns):
        return None
    if not remote:
        return (
            f"git merge {shell_words(work.branch)}" if workspace.repo.branch() == target else None
        )
    base, head = (shell_words(f"{remote}/{name}") for name in (target, work.remote_branch))
    return f"brain check --base {base} --head {head}"
