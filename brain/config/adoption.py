"""Whether a repository uses git-brain. Only a command that someone typed acts in one that does not.

It does if it has a policy, if `brain install` ran in the clone, or if its own settings for a client
run our hook. It stops once its default branch has lost its policy, whatever is still installed.
Asking leaves nothing behind in a repository that never used git-brain.
"""

import contextlib
import os

from brain.config import agent_hooks, policy_files
from brain.config.policy import BRAIN_FOLDERS, POLICY_FILE, Policy
from brain.config.upstream import Upstream
from brain.core import files
from brain.core.findings import INFO, Finding
from brain.git.repository import Repository

REMOVED = Finding(
    "removed",
    INFO,
    "the default branch no longer has git-brain's policy, so its hooks check nothing here",
    "`brain uninstall --all` removes what is left in this clone; `brain install` keeps it in use.",
)

_POLICIES = [folder + POLICY_FILE for folder in BRAIN_FOLDERS]
_STILL_WANTED = "wanted-at"
"""A commit of the default branch. No removal before it counts."""


def is_in_use(repo: Repository) -> bool:
    is_set_up = (
        os.path.isdir(repo.clone_file("hooks"))
        or shows_signs_of_use(repo.root)
        or any(
            policy_files.folders_in_commit(repo, commit)
            for commit in (repo.head(), *Upstream(repo, Policy()).known_tips())
        )
    )
    return is_set_up and not was_removed(repo)


def shows_signs_of_use(root: str) -> bool:
    """Goes by the work tree alone, so it also serves where git cannot open the repository."""
    has_policy = any(os.path.isfile(os.path.join(root, path)) for path in _POLICIES)
    return has_policy or agent_hooks.are_in_any_settings(root)


def was_removed(repo: Repository) -> bool:
    """Whether the default branch had a policy, and has none now."""
    upstream = _upstream(repo)
    if all(policy_files.folders_in_commit(repo, tip) for tip in upstream.known_tips()):
        return False
    tip, wanted_at = upstream.tip(), files.read_line(repo.clone_file(_STILL_WANTED))
    if not tip or tip == wanted_at or policy_files.folders_in_commit(repo, tip):
        return False
    since = [f"^{wanted_at}"] if repo.objects.commit(wanted_at) else []
    last_change = repo.git.attempt("rev-list", "-1", tip, *since, "--", *_POLICIES)
    if not (last_change.code or last_change.text):
        note_wanted(repo)  # so that no history is searched twice
    return bool(last_change.text)


def note_wanted(repo: Repository) -> None:
    """From now on, git-brain is in use here even if it was once removed."""
    if tip := _upstream(repo).tip():
        with contextlib.suppress(OSError):
            files.write_if_changed(repo.clone_file(_STILL_WANTED), tip.encode())


def _upstream(repo: Repository) -> Upstream:
    return Upstream(repo, policy_files.policy_or_defaults(repo, repo.head()))
