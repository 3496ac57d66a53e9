"""One worktree of one clone: where it is, its configuration and its refs."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from brain.core.errors import BadInput
from brain.core.files import list_folder, read_line
from brain.core.text import shell_words
from brain.git.objects import Objects
from brain.git.process import Git, GitOutput, detached_environment
from brain.git.ref_locks import RefLocks

FETCHED = "refs/brain/fetched/"
NO_REPOSITORY = "no-repository"
# The second serves a git that is too old for the first.
_NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_LIST_CONFIG = ("config", "--list", "-z")
_TRUE = ("true", "yes", "on", "1")


class Repository:
    def __init__(self, start: str | None = None, *, offline: bool = False) -> None:
        """The repository around `start`; by default, the one that git itself would use.

        `offline` keeps a partial clone from fetching the objects that it lacks.
        """
        environment = detached_environment() if start else os.environ
        fields = (None if start else _located_by_hook()) or _located_by_git(start, environment)
        self.is_bare = fields[2:] == ["true"]
        self.git_dir, self.common_dir = fields[:2]
        self.root, self.prefix = (self.git_dir, "") if self.is_bare else fields[3:5]
        located = {"GIT_DIR": _as_the_user_reached_it(self.git_dir, start)}
        if not self.is_bare:
            located["GIT_WORK_TREE"] = self.root
        if offline:
            located |= _NO_NETWORK
        self.git = Git(self.root, detached_environment() | located)
        # `commit -a` and `commit PATH` stage into an index of their own.
        index = environment.get("GIT_INDEX_FILE")
        self.index_environment = {"GIT_INDEX_FILE": os.path.abspath(index)} if index else {}
        self.memory: dict[str, dict[Any, Any]] = {}
        """By kind, the answers that this process need not work out again."""

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.git)

    @cached_property
    def ref_locks(self) -> RefLocks:
        return RefLocks(self.common_dir)

    @cached_property
    def config(self) -> list[tuple[str, str]]:
        entries = self.git(*_LIST_CONFIG).text.split("\0")
        pairs = (entry.partition("\n") for entry in entries if entry)
        return [(key, value if has_value else "true") for key, has_value, value in pairs]

    @cached_property
    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin").text

    @cached_property
    def git_version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.git("version").text)[:2]))

    def begin_reading_config(self) -> None:
        if "config" not in vars(self):
            self.git.begin(*_LIST_CONFIG)

    def reload_config(self) -> None:
        vars(self).pop("config", None)

    def setting(self, key: str) -> str:
        return next((value for name, value in reversed(self.config) if name == key), "")

    def is_set(self, key: str) -> bool:
        return self.setting(key).lower() in _TRUE

    def configured_hooks(self) -> list[str]:
        """By name, the hooks that recent git runs from its configuration instead of a file."""
        keys = (key for key, _ in self.config if key.startswith("hook.") and key.endswith(".event"))
        return list(dict.fromkeys(key.removeprefix("hook.").removesuffix(".event") for key in keys))

    def without_hooks(self) -> dict[str, str]:
        """Settings for our own ref updates and pushes, which must not wake the user's hooks."""
        disabled = {f"hook.{name}.enabled": "false" for name in self.configured_hooks()}
        return {"core.hooksPath": os.devnull, **disabled}

    def remotes(self) -> list[str]:
        keys = (key for key, _ in self.config if key.startswith("remote.") and key.endswith(".url"))
        return sorted({key[len("remote.") : -len(".url")] for key in keys})

    def head(self) -> str | None:
        return self.objects.commit("HEAD")

    def branch(self) -> str:
        """The current branch, born or not; empty when HEAD is detached."""
        head = read_line(f"{self.git_dir}/HEAD")  # reading it saves every commit a process
        if head.startswith("ref: refs/heads/") and not head.endswith("/.invalid"):  # reftable's
            return head.removeprefix("ref: refs/heads/")
        return self.symbolic_ref("HEAD").removeprefix("refs/heads/")

    def symbolic_ref(self, name: str) -> str:
        return self.git.attempt("symbolic-ref", "--quiet", name).text

    def branches_under(self, folder: str, *filters: str) -> dict[str, str]:
        listed = self.git(
            "for-each-ref", "--format=%(objectname) %(refname)", *filters, folder
        ).text
        pairs = (line.partition(f" {folder}") for line in listed.split("\n"))
        return {name: tip for tip, _, name in pairs if name not in ("", "HEAD")}

    def heads_being_merged(self) -> list[str]:
        # During pre-merge-commit there is no MERGE_HEAD yet, but git exports GITHEAD_<id>.
        exported = [n.removeprefix("GITHEAD_") for n in os.environ if n.startswith("GITHEAD_")]
        named = read_line(f"{self.git_dir}/MERGE_HEAD").split() or exported
        return [oid for name in named if (oid := self.objects.commit(name))]

    def is_rebasing(self) -> bool:
        """A rebase detaches HEAD. One that failed or was walked away from leaves its folder."""
        folders = (f"{self.git_dir}/rebase-{kind}" for kind in ("merge", "apply"))
        return any(map(os.path.isdir, folders)) and not self.branch()

    def is_shallow(self) -> bool:
        return os.path.exists(f"{self.common_dir}/shallow")

    def is_reftable(self) -> bool:
        return os.path.isdir(f"{self.common_dir}/reftable")

    def is_partial(self) -> bool:
        promisors = (self.is_set(f"remote.{name}.promisor") for name in self.remotes())
        return any(promisors) or bool(self.setting("extensions.partialclone"))

    def is_left_out(self, path: str) -> bool:
        """Whether git tracks this file or folder, but a sparse checkout does not show it."""
        if self.is_bare or not self.is_set("core.sparsecheckout"):
            return False
        is_shown = os.path.lexists(os.path.join(self.root, path))
        return not is_shown and self.git("ls-files", "-t", "--", path).text.startswith("S")

    def refuse_if_left_out(self, path: str) -> None:
        """Before writing a file that only looks absent."""
        if self.is_left_out(path):
            command = f"git sparse-checkout add {shell_words(os.path.dirname(path) or path)}"
            message = "this file is committed, but the sparse checkout leaves it out"
            raise BadInput("left-out", message, f"Run `{command}` at the root first.", path=path)

    def is_tracked(self, path: str) -> bool:
        return bool(self.git("ls-files", "--", path).text)

    def is_ignored(self, path: str) -> bool:
        env = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore takes no pathspec magic at all
        return self.git.attempt("check-ignore", "--quiet", "--", path, env=env).code == 0

    def set_ref(self, name: str, oid: str | None) -> None:
        self.write_refs("update-ref", *([name, oid] if oid else ["-d", name]))

    def write_refs(self, *args: str, stdin: bytes = b"") -> GitOutput:
        with self.ref_locks.noting_a_write():
            return self.git(*args, stdin=stdin, env=self.git.configured_with(self.without_hooks()))

    def clone_file(self, name: str) -> str:
        """A path in our private folder that all worktrees share."""
        return os.path.join(self.common_dir, "brain", name)

    def worktree_file(self, name: str) -> str:
        return os.path.join(self.git_dir, "brain", name)

    def git_dirs(self) -> list[str]:
        """One for each worktree that git has not removed or pruned, wherever its folder is now."""
        linked = os.path.join(self.common_dir, "worktrees")
        return [self.common_dir, *(os.path.join(linked, name) for name in list_folder(linked))]

    def worktree_roots(self) -> list[str]:
        fields = self.git("worktree", "list", "--porcelain", "-z").text.split("\0")
        roots = (
            field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")
        )
        return [root for root in roots if os.path.exists(os.path.join(root, ".git"))]


def _located_by_git(start: str | None, environment: Mapping[str, str]) -> list[str]:
    found = Git(start or os.getcwd(), environment).attempt(
        "rev-parse",
        "--path-format=absolute",
        "--git-dir",
        "--git-common-dir",
        "--is-bare-repository",
        "--show-toplevel",
        "--show-prefix",
    )
    fields = found.text.split("\n")
    if found.code and fields[2:] != ["true"]:
        raise _why_not_opened(found.err)
    return fields


def _why_not_opened(said: str) -> BadInput:
    reason = said.strip().partition("\n")[0].removeprefix("fatal: ")
    if owned := re.search("dubious ownership in repository at '(.*)'", said):
        command = f"git config --global --add safe.directory {shell_words(owned[1])}"
        message = f"git will not open {owned[1]}, because another user owns it"
        return BadInput("dubious-ownership", message, f"If you trust that user, run `{command}`.")
    if missing := re.match("not a git repository: (.+)", reason):
        message = f"this checkout's git folder is {missing[1]}, which cannot be found from here"
        hint = (
            "In a container, mount the main clone too, so that this path exists. If the main clone "
            "has moved, run `git worktree repair` in it."
        )
        return BadInput("git-folder-missing", message, hint)
    if re.match(r"not a git repository \(or any|this operation must be run in a work tree", reason):
        hint = "Go to your repository, or make one with `git init`."
        return BadInput(NO_REPOSITORY, f"this is not a git work tree ({reason})", hint)
    hint = "Mend that, until `git status` works here."
    return BadInput("repository-unreadable", f"git cannot open this repository: {reason}", hint)


def _as_the_user_reached_it(git_dir: str, start: str | None) -> str:
    """Through the same links, or `includeIf gitdir:` could give us other settings than them."""
    for folder in filter(os.path.isabs, [start or "", os.environ.get("PWD", "")]):
        while folder != os.path.dirname(folder):
            if os.path.realpath(spelt := os.path.join(folder, ".git")) == git_dir:
                return spelt
            folder = os.path.dirname(folder)
    return git_dir


def _located_by_hook() -> list[str] | None:
    """The same, without a process. Git runs a hook at the root, and our launcher says it is one."""
    git_dir = os.environ.pop("BRAIN_HOOK_GIT_DIR", "")
    if not git_dir or "GIT_COMMON_DIR" in os.environ or os.sep != "/":
        return None
    common_dir = os.path.join(git_dir, read_line(f"{git_dir}/commondir"))
    return [os.path.realpath(git_dir), os.path.realpath(common_dir), "false", os.getcwd(), ""]
