"""What an agent can do in place of a command that would meet another's work."""

import os
import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import count

from brain.agents import effects, marks
from brain.agents.company import Owners
from brain.agents.shell.programs import UNKNOWN
from brain.core import files
from brain.core.changes import REGULAR
from brain.core.text import pathspecs, shell_word, shell_words
from brain.git import adding
from brain.git.repository import Repository

NAME_THE_FOLDER = "Write out the folder that git is to run in, if it is your own worktree."
STAY_IN_YOURS = "Run it in your own worktree, and leave that one to its agent."
LEAVE_THE_WORKTREE = "Leave it until that agent has finished. Name only worktrees of your own."
LEAVE_THE_BRANCH = "Leave that branch to its agent. Name only branches of your own."
ONLY_ADD = (
    "Only add to this branch: mend your lines in a new commit, and bring it up to date with "
    "`brain catch-up`."
)
COMMIT_INSTEAD = "Try again in a moment, or commit your changes instead."
_WITH_AN_EDIT = "Change only your own lines there, with an edit."
_MOST_NAMED = 30


def only_own(
    repo: Repository,
    folder: str,
    owners: Owners,
    effect: effects.Changes,
    paths: Sequence[str],
    theirs: Sequence[str],
) -> str:
    """`paths` are all that the command would reach. Its pathspecs start from `folder`."""
    git, rest = _git_in(repo.root), [path for path in paths if path not in theirs]
    left_out = (f":(top,literal,exclude){path}" for path in theirs)
    command = " ".join(map(shell_word, effect.narrowly))
    narrowed = f"{_git_in(folder)} {command} -- {shell_words(*effect.pathspecs, *left_out)}"
    without_theirs = [narrowed] if rest and command else []
    if effect.verb == effects.TAKE or list(effect.kinds) == [effects.STAGED]:
        steps = [f"{git} reset -q -- {pathspecs(*theirs)}", *without_theirs]
        for path in theirs if effect.verb == effects.TAKE else ():
            if staged := _own_version(repo, owners, path):
                steps.append(f"{git} update-index --add --cacheinfo {shell_word(staged)}")
        then = "commit with no paths and no -a" if effect.verb == effects.TAKE else "try again"
        return f"Stage only your own lines with `{' && '.join(steps)}`, then {then}."
    if effect.verb == effects.STASH and without_theirs:
        return f"Leave their files out: `{without_theirs[0]}`."
    # What nobody is known to have written may be a human's.
    own = list(filter(owners.is_own, rest))
    if effects.TRACKED in effect.kinds:
        own = [path for path in own if adding.is_tracked(repo, path)]
    if not (command and 0 < len(own) <= _MOST_NAMED):
        return f"Name only files of your own. {_WITH_AN_EDIT}"
    return f"Name only your own files: `{git} {command} -- {pathspecs(*own)}`."


def own_worktree(repo: Repository, branch: str) -> str:
    name = re.sub(r"[^\w.]+", "-", branch.replace(UNKNOWN, "")).strip("-") or "mine"
    folders = (f"{repo.root}.{name}{number or ''}" for number in count())
    folder = shell_word(next(each for each in folders if not os.path.lexists(each)))
    return (
        f"Make a worktree of your own with `git worktree add --detach {folder}`, and run your "
        "command there."
    )


def own_stash(verb: str, own: Sequence[int]) -> str:
    if not own:
        return "None of its entries is yours. Leave them to their agents."
    command = f"git stash {verb if verb in ('drop', 'apply') else 'pop'} {own[0]}"
    return f"Name your own entry: `{command}`."


def _git_in(folder: str) -> str:
    is_here = os.path.realpath(os.curdir) == os.path.realpath(folder)
    return "git" if is_here else f"git -C {shell_word(folder)}"


def _own_version(repo: Repository, owners: Owners, path: str) -> str:
    """The committed file with only this agent's changes, as `update-index` takes it, if any."""
    committed = repo.objects.file(repo.head(), path)
    before, after = marks.content(repo, committed), files.read_bounded(f"{repo.root}/{path}")
    if not after or b"\0" in after or after.startswith(files.UNREAD):
        return ""
    wrote, removed = owners.lines_in(marks.stroke(path, before, after))
    old, new = (before or b"").splitlines(keepends=True), after.splitlines(keepends=True)
    matcher = SequenceMatcher(None, (before or b"").splitlines(), after.splitlines())
    lines: list[bytes] = []
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        put_back = _split(old[start:end], removed)[0] if tag != "equal" else old[start:end]
        theirs, own = _split(new[new_start:new_end], wrote) if tag != "equal" else ([], [])
        lines += put_back + own if theirs[:1] == new[new_start:][:1] else own + put_back
    if not (wrote or removed) or lines == old:
        return ""
    stored = repo.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=b"".join(lines))
    return f"{committed.mode if committed else REGULAR},{stored.text},{path}"


def _split(lines: Sequence[bytes], theirs: Collection[int]) -> tuple[list[bytes], list[bytes]]:
    """Theirs, and the rest. A blank line or a lone bracket goes with the line above it."""
    sums = marks.checksums(lines)
    is_theirs = next(filter(None, sums), 0) in theirs
    parts: tuple[list[bytes], list[bytes]] = ([], [])
    for line, checksum in zip(lines, sums, strict=True):
        is_theirs = checksum in theirs if checksum else is_theirs
        parts[not is_theirs].append(line)
    return parts
