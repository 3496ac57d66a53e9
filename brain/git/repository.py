"""One worktree of one clone: where it is, its configuration and its refs."""

import os
from collections.abc import Mapping
from functools import cached_property

from brain.core.errors import BadInput
from brain.core.files import list_folder, read_line
from brain.git.objects import Objects
from brain.git.process import Git, detached_environment

FETCHED = "refs/brain/fetched/"
# Our own ref updates and pushes are not the user's, and must not wake their hooks.
WITHOUT_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_LIST_CONFIG = ("config", "--list", "-z")


class Repository:
    def __init__(self, start: str | None = None) -> None:
        """The repository around `start`; by default, the one that git itself would use."""
        environment = detached_environment() if start else os.environ
        fields = (None if start else _located_by_hook()) or _located_by_git(start, environment)
        self.is_bare = fields[2:] == ["true"]
        self.git_dir, self.common_dir = fields[:2]
        self.root, self.prefix = (self.git_dir, "") if self.is_bare else fields[3:5]
        located = {"GIT_DIR": self.git_dir} | ({} if self.is_bare else {"GIT_WORK_TREE": self.root})
        self.git = Git(self.root, detached_environment() | located)
        # `commit -a` and `commit PATH` stage into an index of their own.
        index = environment.get("GIT_INDEX_FILE")
        self.index_environment = {"GIT_INDEX_FILE": os.path.abspath(index)} if index else {}

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.git)

    @cached_property
    def config(self) -> list[tuple[str, str]]:
        entries = self.git(*_LIST_CONFIG).text.split("\0")
        return [(key, value) for key, _, value in (e.partition("\n") for e in entries if e)]

    @cached_property
    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin").text

    def warm_up(self) -> None:
        """Start what every check reads."""
        self.git.anticipate(*_LIST_CONFIG)
        self.objects  # noqa: B018

    def setting(self, key: str) -> str:
        return next((value for name, value in reversed(self.config) if name == key), "")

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

    def heads_being_merged(self) -> list[str]:
        # During pre-merge-commit there is no MERGE_HEAD yet, but git exports GITHEAD_<id>.
        exported = [n.removeprefix("GITHEAD_") for n in os.environ if n.startswith("GITHEAD_")]
        named = read_line(f"{self.git_dir}/MERGE_HEAD").split() or exported
        return [oid for name in named if (oid := self.objects.commit(name))]

    def is_rebasing(self) -> bool:
        return any(os.path.isdir(f"{self.git_dir}/rebase-{kind}") for kind in ("merge", "apply"))

    def is_shallow(self) -> bool:
        return os.path.exists(f"{self.common_dir}/shallow")

    def is_ignored(self, path: str) -> bool:
        env = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore takes no pathspec magic at all
        return self.git.attempt("check-ignore", "--quiet", "--", path, env=env).code == 0

    def set_ref(self, name: str, oid: str | None) -> None:
        self.git(*WITHOUT_HOOKS, "update-ref", *([name, oid] if oid else ["-d", name]))

    def clone_file(self, name: str) -> str:
        """A path in our private folder that all worktrees share."""
        return os.path.join(self.common_dir, "brain", name)

    def worktree_file(self, name: str) -> str:
        return os.path.join(self.git_dir, "brain", name)

    def living_git_dirs(self) -> list[str]:
        """The git directory of each worktree that still exists, or is locked."""
        linked = os.path.join(self.common_dir, "worktrees")
        living = [self.common_dir]
        for folder in (os.path.join(linked, name) for name in list_folder(linked)):
            link = os.path.join(folder, read_line(f"{folder}/gitdir"))
            if os.path.isfile(link) or os.path.exists(f"{folder}/locked") or folder == self.git_dir:
                living.append(folder)
        return living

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
        reason = found.err.strip().partition("\n")[0].removeprefix("fatal: ")
        raise BadInput(
            "no-repository",
            f"this is not a git work tree ({reason})",
            "Go to your repository, or make one with `git init`.",
        )
    return fields


def _located_by_hook() -> list[str] | None:
    """The same, without a process. Git runs a hook at the root, and our launcher says it is one."""
    git_dir = os.environ.pop("BRAIN_HOOK_GIT_DIR", "")
    if not git_dir or "GIT_COMMON_DIR" in os.environ or os.sep != "/":
        return None
    common_dir = os.path.join(git_dir, read_line(f"{git_dir}/commondir"))
    return [os.path.realpath(git_dir), os.path.realpath(common_dir), "false", os.getcwd(), ""]
