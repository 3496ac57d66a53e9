"""In a folder whose files are numbered in sequence, as migrations are, no number is used twice.

Git merges two such files without a word. The default branch has its numbers first, and then each
work in the order in which it took them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from posixpath import splitext
from typing import NamedTuple

from brain.claims.model import Claim
from brain.core import clock
from brain.core.lines import WHOLE
from brain.git.repository import Repository
from brain.work.facing import sharers
from brain.work.lookup import ClaimLookup

_NUMBERED = r"([A-Za-z]?|[a-z]{2,9}[-_])(\d{1,6})([-_.].*)"


class Numbered(NamedTuple):
    folder: str
    prefix: str
    digits: str
    rest: str

    @property
    def path(self) -> str:
        return self.folder + self.prefix + self.digits + self.rest

    @property
    def number(self) -> int:
        return int(self.digits)

    @property
    def stem(self) -> str:
        """The same for the files of one step, such as its way up and its way down."""
        return re.sub(r"([-_](up|down))?(\..*)?$", "", self.digits + self.rest)


class TakenNumber(NamedTuple):
    new: Numbered
    rival: Numbered
    branch: str
    """Empty if the rival has landed."""
    free: Numbered


def find_taken_number(
    repo: Repository,
    claims: ClaimLookup,
    path: str,
    *,
    base: str | None,
    landed: str | None,
    is_own: Callable[[Claim], bool],
    added: Iterable[str] = (),
    is_kept: Callable[[str], object] = bool,
) -> TakenNumber | None:
    """For a file that `base` lacks. `added` are the other files that come with it."""
    steps = (step for step in _steps_of(path) if not repo.objects.version(base, step.path))
    if not ((new := next(steps, None)) and _continues(before := _listed(repo, base, new), new)):
        return None
    now, own_turn = clock.now(), WHOLE
    if repo.objects.version(landed, new.path):
        return None
    taken = [(0, "", s) for s in _listed(repo, landed, new) if s not in before or is_kept(s.path)]
    used = [new, *before, *_beside(new, added), *(step for *_, step in taken)]
    for claim in sharers(claims.beneath(new.folder[:-1]), now):
        for footprint in (each for each in claim.footprints_at(now) if not each.base):
            turn = min(lines.turn for lines in footprint.lines)
            used += (beside := _beside(new, [footprint.path]))
            if footprint.path == path:
                own_turn = min(own_turn, turn)
            elif not is_own(claim):
                taken += ((turn, footprint.branch, step) for step in beside)
    free = new._replace(digits=f"{max(each.number for each in used) + 1:0{len(new.digits)}}")
    for turn, branch, rival in sorted(taken):
        if turn < own_turn and rival.number == new.number and rival.stem != new.stem:
            return TakenNumber(new, rival, branch, free)
    return None


def _steps_of(path: str) -> Iterator[Numbered]:
    """A step is a file, or a folder on the way to one."""
    folder = ""
    for name in path.split("/"):
        if match := re.fullmatch(_NUMBERED, name):
            yield Numbered(folder, *match.groups())
        folder += f"{name}/"


def _beside(new: Numbered, paths: Iterable[str]) -> list[Numbered]:
    steps = (step for path in paths for step in _steps_of(path))
    return [step for step in steps if (step.folder, step.prefix) == (new.folder, new.prefix)]


def _listed(repo: Repository, commit: str | None, new: Numbered) -> list[Numbered]:
    objects = repo.objects
    folder = objects.version(commit, new.folder[:-1])
    names = objects.tree(folder.oid) if folder and folder.is_folder else ()
    return _beside(new, (new.folder + name for name in names))


def _continues(steps: list[Numbered], new: Numbered) -> bool:
    """Dates, issues' numbers and the ranks in a `conf.d` have gaps, or come more than once."""
    numbers = {step.number for step in steps}
    if not numbers:
        return bool(new.folder) and new.digits.startswith("00") and new.number <= 1
    is_counted = min(numbers) <= 1 or new.digits.startswith("0")
    is_dense = max(numbers) - min(numbers) < 2 * len(numbers)
    is_unique = len({step.stem for step in steps}) == len(numbers)
    # Chapters share a number with their pictures, and squashed migrations with the first.
    is_strict = (len(new.digits) > 2 or new.prefix == "V") and "squash" not in new.rest
    is_rival = is_strict and any(splitext(step.rest)[1] == splitext(new.rest)[1] for step in steps)
    return is_counted and is_dense and is_unique and (new.number > max(numbers) or is_rival)
