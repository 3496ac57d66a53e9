"""Git commands that would throw away what another agent in this worktree has not committed."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain.agents import neighbours
from brain.agents.events import ClientEvent
from brain.agents.locating import content_of, repository_at
from brain.agents.presence import Presence
from brain.agents.shell import GitCall, commands_in, git_call
from brain.core.findings import Finding
from brain.gate.commit import workspace_at_head
from brain.gate.edit import Edit
from brain.git.repository import Repository

_EVERYTHING = [":/"]
_CHANGED = ("diff", "--name-only", "-z", "--no-relative", "--no-renames", "HEAD")
_NEW = ("ls-files", "-z", "--full-name", "--others", "--exclude-standard")
_TAKES_A_VALUE = ("-m", "--message", "-e", "--exclude")
_ONLY_YOURS = "Name only your own files, or undo your lines with an edit."


class _Discard(NamedTuple):
    listing: Sequence[str]
    """The git command that names the files which it can take."""
    pathspecs: Sequence[str]


def check_discarding(script: str, event: ClientEvent) -> list[Finding]:
    """Each is judged as an edit that puts the committed text back."""
    findings = []
    for folder, call in _calls(script):
        discards = [each for each in _discards(call) if each.pathspecs]
        if not (discards and (repo := repository_at(folder, offline=True))):
            continue
        if (here := Presence(workspace_at_head(repo), event)).others():
            contents = {
                path: (content_of(os.path.join(repo.root, path)), _committed(repo, path))
                for discard in discards
                for path in _files(repo, folder, discard)
            }
            findings += neighbours.objections(here, Edit(here.workspace, contents))
    return [finding._replace(hint=_ONLY_YOURS) for finding in findings]


def _calls(script: str) -> Iterator[tuple[str, GitCall]]:
    """Yields those whose folder can be told, each with that folder."""
    for command in commands_in(script, os.getcwd()):
        if command.program == "git" and os.path.isdir(command.folder):
            yield command.folder, git_call(command.arguments)


def _discards(call: GitCall) -> Iterator[_Discard]:
    command, options = call.command, call.options
    after_dashes = options[options.index("--") + 1 :] if "--" in options else []
    named = after_dashes or _operands(options)

    def has(letters: str, *names: str) -> bool:
        short = f"-[a-zA-Z]*[{letters}][a-zA-Z]*"
        return any(word in names or re.fullmatch(short, word) for word in options)

    if command == "reset" and "--hard" in options:
        yield _Discard(_CHANGED, _EVERYTHING)
    elif command == "clean" and not has("nX", "--dry-run"):
        yield _Discard(_NEW, named or ["."])
    elif command == "stash" and re.match("push$|save$|-", options[0] if options else "push"):
        pathspecs = _operands(options[1:]) if options[:1] == ["push"] else after_dashes
        yield _Discard(_CHANGED, pathspecs or _EVERYTHING)
        if has("ua", "--include-untracked", "--all"):
            yield _Discard(_NEW, pathspecs or _EVERYTHING)
    elif command == "restore" and (has("W", "--worktree") or not has("S", "--staged")):
        yield _Discard(_CHANGED, named)
    elif command in ("checkout", "switch") and has("f", "--force", "--discard-changes"):
        yield _Discard(_CHANGED, after_dashes or _EVERYTHING)
    elif command == "checkout" and not has("bB"):
        yield _Discard(_CHANGED, named)


def _operands(options: Sequence[str]) -> list[str]:
    """Without options, their values, and redirections."""
    pairs = zip(["", *options], options, strict=False)
    return [w for before, w in pairs if before not in _TAKES_A_VALUE and not re.match(r"-|\d?>", w)]


def _files(repo: Repository, folder: str, discard: _Discard) -> list[str]:
    command = ("-C", folder, *discard.listing, "--", *discard.pathspecs)
    listed = repo.git.attempt(*command, env={"GIT_LITERAL_PATHSPECS": "0"})
    return list(filter(None, listed.text.split("\0")))


def _committed(repo: Repository, path: str) -> bytes | None:
    version = repo.objects.file(repo.head(), path)
    return repo.objects.read_bounded(version.oid) if version and version.is_file else None
