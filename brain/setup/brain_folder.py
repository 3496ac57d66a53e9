"""Writing the brain folder. What is already there is kept."""

import contextlib
import json
import os
import re
from collections.abc import Sequence

from brain.claims.board import VIEWS
from brain.config.policy import DEFAULT_FOLDER, LOCAL_FILE, POLICY_FILE, SECRETS_FILE
from brain.core import files
from brain.core.errors import CannotEvaluate
from brain.git.worktree import WorkTreeFiles
from brain.landing.suggestions import as_yaml, suggest_commands
from brain.setup.free_paths import suggest_free_paths
from brain.workspace.workspace import Workspace

_ROOM_ON_A_LINE = 78
_POLICY = """\
# git-brain's policy. Once this file is on the default branch, changing it needs a human's yes.
default_branch: {default_branch}

# `brain land` needs the command that a tree must pass, and perhaps one that prepares a worktree:
# landing:
#   test: {test}
# worktrees:
#   setup: {setup}

# The other settings, at their defaults:
# language: en
# priority: [dev, prod, toolkit-only]  # who wins a contest; other modes come last
# invariants: []                       # globs of files that only change with a human's yes
# modes: {{}}                            # each mode's permissions, by file type

claims:
  # shared: an agent's edit claims its lines; exclusive: its whole file
  auto: shared
  # Changes that only meet, such as two imports at one place, are both kept when they land
  combine: true
  # Never claimed for an edit: changelogs, lock files, generated files
  {free}
  # enforce: true    # false: warn and log what would be stopped, for a trial
  # ttl: 2h          # 8h at most
  # require: false   # true: every change needs a claim
  # stale: takeover  # ask: an expired claim blocks until a human frees it
"""
_ENTRIES_README = """\
Each other Markdown file here is an entry: {what} that agents are told to trust.
It opens with front matter:

    ---
    id: {example}
    description: One line that says when this is relevant
    trust_tier: 0
    ---

After writing or editing one, a human runs `brain revalidate` to record its hash.
"""


def write_brain_folder(workspace: Workspace) -> list[str]:
    """The paths that were written."""
    root, folder = workspace.repo.root, workspace.brain_folder
    wanted: dict[str, str] = {}
    if folder is None:
        folder = DEFAULT_FOLDER
        test, setup = suggest_commands(WorkTreeFiles(workspace.repo))
        wanted[POLICY_FILE] = _POLICY.format(
            test=as_yaml(test or "./run-tests"),
            setup=as_yaml(setup or "./install-dependencies"),
            default_branch=_yaml_text(_default_branch(workspace)),
            free=_free_setting(suggest_free_paths(workspace.repo)),
        )
        present = {name.lower() for name in files.list_folder(os.path.join(root, folder))}
        for name, what, example in (
            ("Memory", "a fact", "database"),
            ("Skills", "a method", "release"),
        ):
            if name.lower() not in present:
                wanted[f"{name}/README.md"] = _ENTRIES_README.format(what=what, example=example)
    for name, text in wanted.items():
        files.write_atomically(os.path.join(root, folder, name), text.encode())
    written = [folder + name for name in wanted]
    return written + _ignore_local_files(workspace, folder)


def _free_setting(paths: Sequence[str]) -> str:
    """A list that is too long for a line is written as Prettier would leave it."""
    items = list(map(_yaml_text, paths))
    if len(line := f"free: [{', '.join(items)}]") > _ROOM_ON_A_LINE:
        return "free:" + "".join(f"\n    - {item}" for item in items)
    return line if items else f"# {line}"


def _default_branch(workspace: Workspace) -> str:
    """`origin/HEAD` is often unset, so the remote itself is asked first."""
    remote = workspace.upstream.remote() if workspace.upstream.remote_name else None
    with contextlib.suppress(CannotEvaluate):
        if remote and (name := remote.default_branch()):
            return name
    return workspace.upstream.branch


def _ignore_local_files(workspace: Workspace, folder: str) -> list[str]:
    path = os.path.join(workspace.repo.root, folder, ".gitignore")
    text = files.read_bytes(path) or b""
    listed = {line.strip().lstrip(b"/") for line in text.splitlines()}
    missing = [
        name.encode() for name in (LOCAL_FILE, SECRETS_FILE, *VIEWS) if name.encode() not in listed
    ]
    if not missing or workspace.repo.is_left_out(f"{folder}.gitignore"):
        return []
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    separator = newline if text and not text.endswith(b"\n") else b""
    files.write_atomically(path, text + separator + b"".join(b"/" + n + newline for n in missing))
    return [f"{folder}.gitignore"]


def _yaml_text(name: str) -> str:
    is_plain = re.fullmatch(r"\w[\w./-]*", name) and name.lower() != "null"
    return name if is_plain else json.dumps(name, ensure_ascii=False)
