"""Which of git's conflicts are combined: one rule for the edit, the check, `land` and `catch-up`.

- Under `claims.combine`, two changes are both kept if they have no line in common.
- The result must still parse, and define nothing twice.
- Entries, Invariants and the policy are never combined, since a human vouches for their text.
"""

import contextlib
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

from brain.config.policy import BRAIN_FOLDERS, POLICY_FILE, Policy
from brain.context import layout
from brain.context.invariants import Classifier
from brain.context.kinds import kind_of
from brain.context.sealed import entries_importing, importers
from brain.core.changes import REGULAR, Change, Version
from brain.core.combining import Side, combine
from brain.core.errors import ObjectMissing
from brain.core.text import one_line
from brain.git import adding, attributes
from brain.git.line_diffs import hunks_between, lines_in
from brain.git.merges import Stages, union
from brain.git.repository import Repository

COMBINED_TRAILER = "Brain-Combined"


class Resolution(NamedTuple):
    files: dict[str, Version]
    """Their content is in memory."""
    places: list[str]
    left: dict[str, str]
    """Each conflict that stays, with the reason if that is more than a line in common."""

    @property
    def trailers(self) -> list[str]:
        return [f"{COMBINED_TRAILER}: {one_line(place)}" for place in self.places]


class Combiner:
    def __init__(self, repo: Repository, policy: Policy, judge: str | None) -> None:
        """The policy, the seals and the attributes of the commit `judge` apply."""
        self._repo, self._policy, self._judge = repo, policy, judge
        self.may_combine = cache(self._may_combine)

    def resolve(self, conflicts: Mapping[str, Stages], *, ours_first: bool = True) -> Resolution:
        """It also applies `merge=union`, which a merge outside a work tree does not."""
        resolution = Resolution({}, [], dict.fromkeys(conflicts, ""))
        for path, (base, ours, theirs) in conflicts.items():
            if base and ours and theirs:
                with contextlib.suppress(ObjectMissing):
                    sides = (ours, theirs) if ours_first else (theirs, ours)
                    self._resolve(resolution, path, base, *sides)
        return resolution

    def _resolve(self, into: Resolution, path: str, *versions: Version) -> None:
        repo, (base, earlier, later) = self._repo, versions
        texts = [lines for each in versions if (lines := lines_in(repo, each)) is not None]
        if len(texts) < len(versions):
            return
        whole = [b"".join(lines) for lines in texts]
        places: list[int] = []
        if attributes.merge_driver(repo, self._judge, path) == attributes.UNION:
            data = union(repo, [whole[1], whole[0], whole[2]])
        elif self.may_combine(path) and (found := self._combined(*texts)):
            from brain.core.definitions import flaw_in  # with the parsers

            data, places = found
            if flaw := flaw_in(path, data, *whole[1:]):
                into.left[path] = f"with both, {flaw}"
                return
        else:
            return
        mode = later.mode if earlier.mode == base.mode else earlier.mode
        into.files[path] = adding.unsaved(repo, data, mode)
        into.places.extend(f"{path}:{line}" for line in places)
        del into.left[path]

    def _combined(self, *texts: list[bytes]) -> tuple[bytes, list[int]] | None:
        """A missing final line break is set aside, or two additions would both change that line."""
        repo, is_crlf = self._repo, any(line.endswith(b"\r\n") for line in texts[0][:1])
        newline = b"\r\n" if is_crlf else b"\n"
        is_open = [bool(lines) and not lines[-1].endswith(b"\n") for lines in texts]
        base, *sides = (
            [*lines[:-1], lines[-1] + newline] if is_open[number] else lines
            for number, lines in enumerate(texts)
        )
        old, *new = (adding.unsaved(repo, b"".join(each), REGULAR) for each in (base, *sides))
        earlier, later = (Side(sides[n], hunks_between(repo, old, new[n])) for n in (0, 1))
        if not (found := combine(base, earlier, later)):
            return None
        data, stays_open = b"".join(found.lines), is_open[2 if is_open[1] == is_open[0] else 1]
        return (data.removesuffix(newline) if stays_open else data), found.places

    def _may_combine(self, path: str) -> bool:
        repo, judge, policy = self._repo, self._judge, self._policy

        def exists(name: str) -> bool:
            return repo.objects.file(judge, name) is not None

        if not policy.combines or path in (folder + POLICY_FILE for folder in BRAIN_FOLDERS):
            return False
        folder = self._classifier.brain_folders[0]
        is_vouched_for = (
            self._classifier.why_invariant(Change(path, Version(REGULAR, ""), None))
            or layout.is_native(path, folder, exists)
            or layout.is_seal(path, folder)
            or kind_of(path, exists, policy.included)
            or layout.skills_over(path, exists)
            or exists(layout.seal_path(folder, path))
            or entries_importing(importers(repo, judge, folder), path)
        )
        is_text = attributes.merge_driver(repo, judge, path) in attributes.AS_TEXT
        return is_text and not is_vouched_for

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._repo, self._policy, self._judge, list(filter(None, [self._judge])))
