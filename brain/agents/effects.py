"""What a command would do to the state that agents in one clone share. Nothing is decided here."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from brain.agents.shell.file_commands import replaced_by_copying
from brain.agents.shell.git_calls import Options, git_call, options_of
from brain.agents.shell.programs import UNKNOWN, ShellCommand
from brain.agents.shell.scripts import paths_named
from brain.git.repository import Repository

TRACKED, STAGED, NEW, IGNORED = "tracked", "staged", "new", "ignored"
TAKE, DISCARD, STASH, MOVE, DELETE = "take", "discard", "stash", "move", "delete or overwrite"
UNSTAGE = "unstage"
_EVERYTHING = (":/",)


class Changes(NamedTuple):
    """It takes or removes uncommitted changes of these kinds."""

    verb: str
    kinds: Sequence[str]
    pathspecs: Sequence[str] = _EVERYTHING
    source: str = ""
    """The commit whose files it writes, over untracked ones too."""
    narrowly: Sequence[str] = ()
    """The git command that does the same to the paths that follow it, if there is one."""


class Deletion(NamedTuple):
    """A file or a folder goes, wherever it is."""

    path: str


class Removal(NamedTuple):
    """Worktrees go: those in a folder, or those whose path ends in a name."""

    folder: str = ""
    name: str = ""
    spared: str = ""


class Switch(NamedTuple):
    """The checkout leaves its branch."""

    to: str = ""


class Rewrite(NamedTuple):
    """A branch loses the commits that `kept` does not lead to. No name means the checkout's."""

    branch: str = ""
    kept: str = ""


class Revert(NamedTuple):
    revisions: Sequence[str]


class Stashing(NamedTuple):
    """An entry goes on top of the stash."""


class Unstashing(NamedTuple):
    verb: str
    entry: str = "0"
    """Or UNKNOWN, for all of them."""


Effect = Changes | Deletion | Removal | Switch | Rewrite | Revert | Stashing | Unstashing
_Effects = Iterator[Effect]


def matters(command: ShellCommand) -> bool:
    words = list(command.arguments)
    if command.program == "gh":
        leaves_its_branch = words[:2] == ["pr", "merge"] and {"-d", "--delete-branch"} & set(words)
        return bool(words[:2] == ["pr", "checkout"] or leaves_its_branch)
    return command.program == "git" and git_call(words).command in _OF_COMMAND


def in_repository(command: ShellCommand, repo: Repository) -> list[Effect]:
    if command.program == "gh":
        return [Switch()]
    call = git_call(command.arguments)
    if (options := options_of(call)).has("help", "dry-run"):
        return []
    git = _Git(repo, command.folder if os.path.isdir(command.folder) else repo.root, call.settings)
    found = list(_OF_COMMAND[call.command](git, options))
    if command.folder in ("", git.folder):
        return found
    return [_from(command.folder, each) if isinstance(each, Changes) else each for each in found]


def _from(folder: str, effect: Changes) -> Changes:
    """For a folder that the script has yet to make, so that git cannot be asked there."""
    paths = [each if each[:1] == ":" else os.path.join(folder, each) for each in effect.pathspecs]
    return effect._replace(pathspecs=paths)


class _Git(NamedTuple):
    repo: Repository
    folder: str
    settings: Sequence[str]

    def is_revision(self, name: str) -> bool:
        """For a word that could also be a path. One that names no file may be a remote's branch."""
        env = {"GIT_LITERAL_PATHSPECS": "0"}
        listed = self.repo.git.attempt("-C", self.folder, "ls-files", "--", name, env=env)
        is_path = listed.out or os.path.lexists(os.path.join(self.folder, name))
        return bool(commit_named(self.repo, name)) or not is_path

    def is_on(self, key: str) -> bool:
        given = [each[2:].lower() for each in self.settings if each.lower().startswith(f"-c{key}")]
        value = given[-1].partition("=")[2] or "true" if given else self.repo.setting(key)
        return value.lower() not in ("", "false", "no", "off", "0")


def commit_named(repo: Repository, name: str) -> str:
    """Empty if there is none. Unlike the object reader, this survives any revision's syntax."""
    found = repo.git.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^0")
    return "" if found.code else found.text


def _paths(options: Options, named: Sequence[str]) -> Sequence[str]:
    is_open = options.has("pathspec-from-file") or any(UNKNOWN in each for each in named)
    return _EVERYTHING if is_open else named


def _add(git: _Git, options: Options) -> _Effects:
    paths = _paths(options, options.named) or _EVERYTHING * options.has("all", "update", "p", "i")
    if options.has("update", "p", "i"):
        yield Changes(TAKE, [TRACKED], paths, narrowly=("add", "-u"))
    elif not options.has("intent-to-add"):
        yield Changes(TAKE, [TRACKED, NEW], paths, narrowly=("add",))


def _commit(git: _Git, options: Options) -> _Effects:
    paths = _EVERYTHING if options.has("all") else _paths(options, options.named)
    yield Changes(TAKE, [TRACKED], paths, narrowly=("add", "-u"))
    if options.has("include") or not (paths or options.has("only")):
        yield Changes(TAKE, [STAGED])
    if options.has("amend"):
        yield Rewrite(kept="HEAD^")


def _reset(git: _Git, options: Options) -> _Effects:
    named = options.operands
    has_source = bool(named) and (options.paths is not None or git.is_revision(named[0]))
    source, paths = "".join(named[:has_source]), [*named[has_source:], *(options.paths or ())]
    if options.has("hard"):
        yield Changes(DISCARD, [TRACKED], source=source, narrowly=_restoring("HEAD"))
    elif options.has("merge"):
        yield Changes(DISCARD, [STAGED], source=source)
    elif not options.has("soft", "p", "pathspec-from-file"):
        yield Changes(UNSTAGE, [STAGED], paths or _EVERYTHING)
    if source and not paths:
        yield Rewrite(kept=source)


def _restoring(source: str, *, in_the_index: bool = True) -> Sequence[str]:
    where = ["--staged", "--worktree"] * (in_the_index and bool(source))
    return ["restore", *([f"--source={source}"] if source not in ("", "HEAD") else []), *where]


def _clean(git: _Git, options: Options) -> _Effects:
    kinds = [IGNORED] if options.has("X") else [NEW, IGNORED] if options.has("x") else [NEW]
    paths = _paths(options, options.named) or ["."]
    patterns = (value.strip("/") for name, value in options.pairs if name == "exclude")
    spared = [f":(exclude,glob)**/{each}{below}" for each in patterns for below in ("", "/**")]
    yield Changes(DISCARD, kinds, [*paths, *spared * (NEW in kinds)], narrowly=("clean", "-fx"))
    takes_worktrees_too = sum(name == "force" for name, _ in options.pairs) > 1
    if takes_worktrees_too:
        named = (name.replace(":/", f"{git.repo.root}/") for name in paths)
        folders = (path for name in named for path in paths_named(git.folder, name))
        yield from (Removal(folder, spared=git.repo.root) for folder in folders)


def _restore(git: _Git, options: Options) -> _Effects:
    is_staged, source = options.has("staged"), options.given.get("source", "")
    if options.has("worktree") or not is_staged:
        paths = _paths(options, options.named) or _EVERYTHING * options.has("patch")
        narrowly = _restoring(source or "HEAD" * is_staged, in_the_index=is_staged)
        yield Changes(DISCARD, [TRACKED], paths, source, narrowly)
    elif not options.has("patch"):
        yield Changes(UNSTAGE, [STAGED], options.named)


def _checkout(git: _Git, options: Options) -> _Effects:
    named = options.operands
    has_source = bool(named) and (options.paths is not None or git.is_revision(named[0]))
    source, paths = "".join(named[:has_source]), [*named[has_source:], *(options.paths or ())]
    if paths := list(_paths(options, paths) or _EVERYTHING * options.has("patch")):
        yield Changes(DISCARD, [TRACKED], paths, source, _restoring(source))
        return
    yield from [Changes(DISCARD, [TRACKED])] if UNKNOWN in "".join(named) else []
    yield from _switch(git, options)


def _switch(git: _Git, options: Options) -> _Effects:
    start = "".join(options.operands[:1])
    if options.has("force", "discard-changes"):
        yield Changes(DISCARD, [TRACKED], source=start)
    if replaced := options.given.get("B") or options.given.get("force-create"):
        yield Rewrite(replaced, start or "HEAD")
    made = replaced or next(filter(None, map(options.given.get, ("b", "create", "orphan"))), "")
    if options.has("detach") or (made or start) not in ("", "HEAD", git.repo.branch()):
        yield Switch(made or start)


def _stash(git: _Git, options: Options) -> _Effects:
    action, *rest = options.operands or ["push"]
    if action in ("push", "save"):
        named = [*rest, *(options.paths or ())] if action == "push" else []
        kinds = [STAGED if options.has("staged") else TRACKED]
        kinds += [NEW] * options.has("include-untracked", "all") + [IGNORED] * options.has("all")
        flags = [
            f"--{each}" for each in ("staged", "include-untracked", "all") if options.has(each)
        ]
        paths = _paths(options, named) or _EVERYTHING
        yield Changes(STASH, kinds, paths, narrowly=("stash", "push", *flags))
        yield Stashing()
    elif action in ("pop", "apply", "drop", "branch"):
        yield from [Switch(rest.pop(0))] if action == "branch" and rest else []
        yield Unstashing(action, *rest[:1])
    elif action == "clear":
        yield Unstashing("drop", UNKNOWN)


def _branch(git: _Git, options: Options) -> _Effects:
    names, is_forced = options.named, options.has("force", "M", "C")
    if options.has("remotes") or not names:
        return
    if options.has("delete", "D"):  # unless forced, git keeps one that is in use or not merged
        yield from map(Rewrite, names) if options.has("force", "D") else ()
    elif options.has("move", "M", "copy", "C"):
        source = names[0] if names[1:] else git.repo.branch()
        yield from [Rewrite(source)] if options.has("move", "M") else []
        yield from [Rewrite(names[-1], source)] if is_forced else []
    elif is_forced:
        yield Rewrite(names[0], names[1] if names[1:] else "HEAD")


def _update_ref(git: _Git, options: Options) -> _Effects:
    ref, new, *_ = [*options.named, "", ""]
    if ref == "refs/stash":
        yield Unstashing("drop", UNKNOWN)
    elif ref == "HEAD" or ref.startswith("refs/heads/") or UNKNOWN in ref:
        name = "" if ref == "HEAD" else ref.removeprefix("refs/heads/")
        yield Rewrite(name, "" if options.has("d") else new)


def _refspecs(git: _Git, options: Options) -> _Effects:
    """Of a fetch, or a push to this very clone. Git itself refuses an update that is not forced."""
    for source, _, target in (each.partition(":") for each in options.named[1:]):
        if target and (options.has("force") or source[:1] in ("", "+")):
            yield Rewrite(target.removeprefix("refs/heads/").replace("*", UNKNOWN))


def _push(git: _Git, options: Options) -> _Effects:
    if options.named[:1] == ["."]:
        yield from map(Rewrite, options.named[1:]) if options.has("delete") else ()
        yield from _refspecs(git, options)


def _rebase(git: _Git, options: Options) -> _Effects:
    upstream, branch, *_ = [*options.named, "", ""]
    if options.has("abort", "skip"):
        yield Changes(DISCARD, [TRACKED])
    elif not options.has("continue", "quit", "edit-todo", "show-current-patch"):
        yield from [Switch(branch)] if branch not in ("", "HEAD", git.repo.branch()) else []
        yield from _autostash(git, options, "rebase.autostash")
        yield Rewrite("" if branch == "HEAD" else branch, upstream)


def _pull(git: _Git, options: Options) -> _Effects:
    keys = (f"branch.{git.repo.branch()}.rebase", "pull.rebase")
    is_by_default = not options.has("no-rebase", "ff-only") and any(map(git.is_on, keys))
    rebases = options.given.get("rebase", "" if is_by_default else "false") != "false"
    yield from _autostash(git, options, "rebase.autostash" if rebases else "merge.autostash")
    yield from [Rewrite()] if rebases else []


def _merge(git: _Git, options: Options) -> _Effects:
    yield from _given_up(git, options) if options.has("abort") else ()
    yield from _autostash(git, options, "merge.autostash") if options.named else ()


def _autostash(git: _Git, options: Options, key: str) -> _Effects:
    if options.has("autostash") or (git.is_on(key) and not options.has("no-autostash")):
        yield Changes(STASH, [TRACKED])


def _given_up(git: _Git, options: Options) -> _Effects:
    yield from [Changes(DISCARD, [STAGED])] if options.has("abort", "skip") else []


def _revert(git: _Git, options: Options) -> _Effects:
    yield from _given_up(git, options)
    ranges = [each if ".." in each else f"{each}^!" for each in options.named]
    if ranges:
        yield Revert(["HEAD"] if UNKNOWN in "".join(ranges) else ranges)


def _move(git: _Git, options: Options) -> _Effects:
    yield Changes(MOVE, [TRACKED, NEW], _paths(options, options.named[:-1]))
    if options.has("force"):
        yield from map(Deletion, replaced_by_copying(git.folder, options.named))


def _reflog(git: _Git, options: Options) -> _Effects:
    """The stash is a reflog."""
    if options.named[:1] in (["expire"], ["delete"], ["drop"]) and (
        options.has("all") or any(re.match("(refs/)?stash", each) for each in options.named)
    ):
        yield Unstashing("drop", UNKNOWN)


def _worktree(git: _Git, options: Options) -> _Effects:
    if replaced := options.given.get("B"):
        yield Rewrite(replaced, options.named[2] if options.named[2:] else "HEAD")
    if options.named[:1] in (["remove"], ["move"]) and options.named[1:]:
        paths = list(filter(os.path.isdir, paths_named(git.folder, options.named[1])))
        yield from map(Removal, paths) if paths else [Removal(name=options.named[1])]


def _when(effect: Callable[[Options], Effect], *needed: str) -> Callable[[_Git, Options], _Effects]:
    """For a command that has one effect, given all of those options, unless it is `--cached`."""

    def effects(git: _Git, options: Options) -> _Effects:
        if all(map(options.has, needed)) and not options.has("cached", "check", "prefix"):
            yield effect(options)

    return effects


def _discard_named(options: Options) -> Effect:
    return Changes(DISCARD, [TRACKED], _paths(options, options.named) or _EVERYTHING)


_OF_COMMAND: dict[str, Callable[[_Git, Options], _Effects]] = {
    "add": _add,
    "am": _given_up,
    "apply": _when(lambda _: Changes(DISCARD, [TRACKED]), "reverse"),
    "bisect": lambda _, options: iter([Switch()] * (options.named[:1] == ["start"])),
    "branch": _branch,
    "checkout": _checkout,
    "checkout-index": _when(_discard_named, "force"),
    "cherry-pick": _given_up,
    "clean": _clean,
    "commit": _commit,
    "fetch": _refspecs,
    "filter-branch": _when(lambda _: Rewrite(UNKNOWN)),
    "filter-repo": _when(lambda _: Rewrite(UNKNOWN)),
    "merge": _merge,
    "mv": _move,
    "pull": _pull,
    "push": _push,
    "read-tree": _when(lambda _: Changes(DISCARD, [TRACKED]), "u", "reset"),
    "rebase": _rebase,
    "reflog": _reflog,
    "reset": _reset,
    "restore": _restore,
    "revert": _revert,
    "rm": _when(_discard_named, "force"),
    "stage": _add,
    "stash": _stash,
    "switch": _switch,
    "symbolic-ref": lambda _, options: iter(map(Switch, options.named[1:2])),
    "update-ref": _update_ref,
    "worktree": _worktree,
}
