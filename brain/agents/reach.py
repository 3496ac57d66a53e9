"""What holds for an agent in this clone, which depends on whether it can write the ledger."""

import os

from brain.agents.events import START, ClientEvent
from brain.claims.rules import reducer
from brain.coordination import background
from brain.core.errors import BrainError, Denied, Unreachable
from brain.workspace.workspace import Workspace

_CLOUD_VARIABLES = ("CLAUDE_CODE_REMOTE", "COPILOT_AGENT_PROMPT", "GITHUB_COPILOT_GIT_TOKEN")
_CLOUD_BRANCHES = ("claude/", "codex/", "copilot/", "cursor/")

_CLAIMED = """\
This repository uses git-brain. What you edit is claimed for you, and an edit that collides with
another session's is denied. `brain status` shows who holds what; `brain ask` reaches a human.
`brain catch-up` brings your branch up to date, and keeps your uncommitted changes."""
_UNTRIED = """
If the remote takes no push but your branch, as in the cloud, your pushed branch is your claim, and
a question goes into your own answer."""
_CUT_OFF = """\
This repository uses git-brain, but this clone cannot write its ledger. Your pushed branch is your
claim, so commit and push it as you normally would. No question can be sent from here: put it in
your own answer. An edit that collides with a claim that this clone has fetched is still denied."""
_NO_REMOTE = """\
This repository uses git-brain, but this clone has no remote, so nothing that you claim or ask
leaves it. An edit that collides with another session's in this clone is denied, and `brain status`
shows who holds what. Unless a human works in this clone, put a question in your own answer."""


def what_holds(workspace: Workspace, event: ClientEvent) -> str:
    repo = workspace.repo
    if not workspace.upstream.remote_name:
        return _NO_REMOTE
    if background.recent_denial(repo):
        return _CUT_OFF
    if workspace.ledger.was_written_lately():
        return _CLAIMED
    # Only a real push tells, and that is worth its cost only where a refusal is likely.
    is_cloud = any(map(os.environ.get, _CLOUD_VARIABLES)) or event.kind != START
    if not (is_cloud or repo.branch().startswith(_CLOUD_BRANCHES)):
        return _CLAIMED + _UNTRIED
    try:
        workspace.write(reducer.probe.call())
    except Denied as error:
        background.note_denial(repo, str(error))
        return _CUT_OFF
    except Unreachable:
        return _CUT_OFF
    except BrainError:  # the briefing's warnings say what is wrong
        return _CLAIMED + _UNTRIED
    return _CLAIMED
