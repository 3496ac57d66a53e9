"""What a branch does to the lines of a file, counted from where it left the default branch."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from brain.claims.footprints import Footprint, Lines
from brain.config.policy import Policy
from brain.core.changes import REGULAR, Version
from brain.core.lines import MODE, Hunk, meet, without
from brain.core.scopes.kinds import outline_of, split_part
from brain.core.scopes.scope import Scope
from brain.git import attributes, graph
from brain.git.line_diffs import hunks_between, whole_file
from brain.git.repository import Repository


def is_free(repo: Repository, policy: Policy, judge: str | None, path: str) -> bool:
    """Such a file is never claimed for an edit, and its lines never collide."""
    if any(Scope.parse(glob).covers(path) for glob in policy.free_paths):
        return True
    return policy.shares_edits and attributes.merge_driver(repo, judge, path) == attributes.UNION


def lines_of_part(repo: Repository, blob: str, scope: Scope) -> tuple[Lines, ...]:
    outline = outline_of(repo.objects.read_bounded(blob), split_part(scope.text)[0])
    return tuple(Lines(part.start, part.end) for part in outline.parts if part.has_key(scope.part))


class Baseline:
    """Where a branch stands. In a merge, it has several heads."""

    def __init__(self, repo: Repository, default_tip: str | None, heads: Sequence[str]) -> None:
        self.repo = repo
        self.default_tip = default_tip
        self.heads = heads

    @cached_property
    def fork(self) -> str | None:
        if not self.heads:
            return None
        return graph.merge_base(self.repo, self.default_tip, *self.heads) or self.heads[0]


class FileChange:
    def __init__(self, baseline: Baseline, path: str, result: Version | None) -> None:
        self.baseline = baseline
        self.path = path
        self.result = result
        self._repo = baseline.repo
        self.base = self.version_in(baseline.fork)

    @property
    def base_id(self) -> str:
        return self.base.oid if self.base else ""

    @cached_property
    def hunks(self) -> list[Hunk]:
        """Without those that the default branch has made as well."""
        return without(self.hunks_of(self.result), self.upstream_hunks)

    @cached_property
    def upstream_hunks(self) -> list[Hunk]:
        tip = self.baseline.default_tip
        return self.hunks_of(self.version_in(tip)) if tip else []

    def hunks_of(self, version: Version | None) -> list[Hunk]:
        hunks = hunks_between(self._repo, self.base, version)
        if hunks and not self.merges_by_lines:
            return [whole_file(version)]
        if self.base and version and self.base.mode != version.mode:
            is_file = self.base.is_file and version.is_file
            return [*hunks, Hunk(MODE, MODE, MODE, MODE)] if is_file else [whole_file(version)]
        return hunks

    def beyond(self, *versions: Version | None) -> list[Hunk]:
        """Its hunks that none of those versions has."""
        others = (hunk for version in versions for hunk in self.hunks_of(version))
        return without(self.hunks, others) if self.hunks else []

    def changed_upstream(self, hunks: Iterable[Hunk]) -> list[Hunk]:
        return [hunk for hunk in hunks if any(meet(hunk, other) for other in self.upstream_hunks)]

    def version_in(self, commit: str | None) -> Version | None:
        return self._repo.objects.file(commit, self.path)

    def move_from(self, base: str) -> list[Hunk]:
        """From another footprint's base to this one. A base that is not at hand takes the file."""
        return hunks_between(self._repo, Version(REGULAR, base) if base else None, self.base)

    def on_own_base(self, footprint: Footprint) -> list[Lines]:
        hunks = self.move_from(footprint.base)
        return [lines.after(hunks) for lines in footprint.lines]

    @cached_property
    def merges_by_lines(self) -> bool:
        driver = attributes.merge_driver(self._repo, self.baseline.fork, self.path)
        return driver not in attributes.NEVER_BY_LINES
