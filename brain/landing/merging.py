"""Taking a branch into a commit, by either method. No ref, index or file is touched."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain.config.policy import SQUASH, Policy
from brain.core.text import one_line
from brain.git import authoring, graph, merges
from brain.git.repository import Repository
from brain.landing.submissions import Submission
from brain.work.combining import Combiner, Resolution
from brain.work.landing import LANDED_TRAILER, lacks

MOST_SUSPECTS = 64
"""For what a branch breaks with. Each doubling costs one more run of the tests."""
_MOST_SQUASHES = 100
_LABELS = r"(?m)^(Brain-(?:Session|Mission)): (.*)\n?"
_LANDED = rf"(?m)^{LANDED_TRAILER}: ([0-9a-f]+) (.+)$"
_MERGE_SUBJECT = r"Merge (?:.*branch '(?:origin/)?([^']+)'|pull request .* from (?:[^/ ]+/)?(\S+))"


class Merged(NamedTuple):
    tree: str
    """Empty if there are conflicts that cannot be combined."""
    resolution: Resolution


class Merger:
    def __init__(self, repo: Repository, policy: Policy, target: str) -> None:
        """`target` is the tip that the policy comes from."""
        self._repo, self._method = repo, policy.landing_method
        self._combiner = Combiner(repo, policy, target)

    def merge(self, onto: str, tip: str) -> Merged:
        repo = self._repo
        merged = merges.merge(repo, onto, tip)
        resolution = self._combiner.resolve(merged.stages)
        if merged.is_clean or resolution.left or not resolution.files:
            return Merged(merged.tree if merged.is_clean else "", resolution)
        with_markers = merges.scratch_commit(repo, merged.tree, [])
        combined = merges.commit_with(repo, [with_markers], resolution.files)
        return Merged(tree_of(repo, combined), resolution)

    def commit(self, onto: str, branch: Submission, merged: Merged, *, unlanded: str) -> str:
        """The commits that `unlanded` lacks are those that a squash stands for."""
        trailers = [landed_trailer(branch), *merged.resolution.trailers]
        if self._method != SQUASH:
            message = f"Merge branch '{branch.name}' into {branch.target}"
            parents, first = [onto, branch.tip], ""
        else:
            selection = ("--reverse", "--no-merges", branch.tip, f"^{unlanded}")
            message, labels = _squashed(graph.messages(self._repo, *selection))
            message, trailers = message or f"Land {branch.name}", labels + trailers
            parents, first = [onto], next(iter(graph.revisions(self._repo, *selection)), "")
        text = with_trailers(message, trailers)
        return authoring.commit_tree(self._repo, merged.tree, parents, text, author_of=first)


def with_squashed_history(repo: Repository, onto: str, branch: Submission) -> str:
    """A stand-in for `onto`, as if what was squashed into it had been merged.

    Without that, a branch that has those commits would conflict with their squash.
    """
    below = filter(repo.objects.commit, branch.work.builds_on.values())
    parents = [each for each in below if not graph.is_ancestor(repo, each, onto)]
    parents += squashed_with_its_commits(repo, onto, branch.tip)
    parents = [each for each in dict.fromkeys(parents) if not lacks(repo, onto, each)]
    return merges.scratch_commit(repo, f"{onto}^{{tree}}", [onto, *parents]) if parents else onto


def squashed_with_its_commits(repo: Repository, onto: str, tip: str) -> list[str]:
    """The tips that a landing squashed into `onto`, if they share commits with `tip`."""
    selection = ("--no-merges", f"--max-count={_MOST_SQUASHES}", f"--grep=^{LANDED_TRAILER}: ")
    messages = graph.messages(repo, *selection, onto, f"^{tip}")
    named = (each for message in messages for each, _ in re.findall(_LANDED, message))
    if not (squashed := list(filter(repo.objects.commit, named))):
        return []
    own = set(graph.revisions(repo, tip, f"^{onto}"))
    if own.isdisjoint(graph.revisions(repo, *squashed, f"^{onto}")):
        return []
    return [each for each in squashed if graph.merge_base(repo, each, tip) in own]


def landed_since(repo: Repository, onto: str, tip: str) -> list[str]:
    """The last commits of the target's own line that the branch lacks, oldest first."""
    return graph.revisions(repo, "--first-parent", f"--max-count={MOST_SUSPECTS}", onto, f"^{tip}")[
        ::-1
    ]


def name_of_work_in(repo: Repository, commit: str) -> str:
    """The branch that a commit of the target took in, or else the commit's short id."""
    (message,) = graph.messages(repo, "--max-count=1", commit)
    if landed := re.search(_LANDED, message):
        return landed[2]
    merged = re.match(_MERGE_SUBJECT, message)
    return (merged[1] or merged[2]) if merged else f"commit {commit[:10]}"


def landed_trailer(branch: Submission) -> str:
    return f"{LANDED_TRAILER}: {branch.tip} {one_line(branch.name)}"


def with_trailers(message: str, trailers: Sequence[str]) -> str:
    """They join any that end the message, since git reads only the last paragraph."""
    last = message.rpartition("\n\n")[2] if "\n\n" in message else ""
    has_some = all(re.match(r"[\w-]+: ", line) for line in last.split("\n"))
    return "\n".join([message, *([] if has_some else [""]), *trailers]).rstrip() + "\n"


def tree_of(repo: Repository, commit: str) -> str:
    return repo.objects.read(commit).split(maxsplit=2)[1].decode()


def _squashed(messages: Sequence[str]) -> tuple[str, list[str]]:
    """One message, and the labels that its commits had last."""
    labels = dict(pair for message in messages for pair in re.findall(_LABELS, message))
    texts = dict.fromkeys(re.sub(_LABELS, "", message).strip() for message in messages)
    return "\n\n".join(texts), [f"{name}: {value}" for name, value in labels.items()]
