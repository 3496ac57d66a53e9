"""All that the evaluator knows of a mission. Git, the ledger or a scenario may supply it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from brain.claims.tasks import Task
from brain.core.findings import Finding
from brain.core.records import EMPTY


class BranchWork(NamedTuple):
    """The branch's change, without the missions' documents.

    Where it has nothing else to be judged by, the reports that would finish tasks stand for it.
    """

    digest: str = ""
    paths: tuple[str, ...] = ()
    """Those that the pack governs."""
    sessions: frozenset[str] = frozenset()
    reported: frozenset[tuple[str, str]] = frozenset()
    """The mission and the id of each task that it would finish."""


class CardRecord(NamedTuple):
    """What the ledger has on one card about one subject."""

    answer: str = ""
    answered_by: str = ""
    open_id: str = ""
    was_answered_before: bool = False
    """About an earlier version of the subject."""


class Raised(NamedTuple):
    """A blocking card that a binding has set off."""

    card: str
    binding: str
    record: CardRecord


class Facts(NamedTuple):
    mission: str
    files: Mapping[str, bytes] = EMPTY
    """The mission's folder."""
    landed: Mapping[str, bytes] = EMPTY
    """The same, on the default branch."""
    work: BranchWork = BranchWork()
    fired: Collection[str] = ()
    card: Callable[[str, str], CardRecord] = lambda name, subject: CardRecord()
    authors: Callable[[str], Collection[str]] = lambda path: ()
    """The sessions that wrote a document; an empty name stands for someone with none."""
    grant: Callable[[str], Task | None] = lambda task: None
    is_at_work: Callable[[str], bool] = lambda session: True
    """The session is live, or has left commits that are yet to land."""
    raised: Callable[[], Sequence[Raised]] = tuple
    binding_errors: Sequence[Finding] = ()
    finished_under: Callable[[], str] = str
    """An earlier pack under which it was finished, just as it is now."""
    source: str = ""
    """The branch that `files` were read from."""
    folder: str = ""
    """This is where the repository keeps `files`."""
