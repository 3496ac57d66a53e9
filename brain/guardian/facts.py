"""All that the evaluator knows of a mission. Git, the ledger or a scenario may supply it."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from brain.claims.teamwork import Grant
from brain.core.records import EMPTY


class BranchWork(NamedTuple):
    """The branch's change, without the missions' documents."""

    digest: str = ""
    paths: tuple[str, ...] = ()
    """Those that the pack governs."""
    sessions: frozenset[str] = frozenset()


class CardRecord(NamedTuple):
    """What the ledger has on one card about one subject."""

    answer: str = ""
    answered_by: str = ""
    open_id: str = ""
    was_answered_before: bool = False
    """About an earlier version of the subject."""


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
    grant: Callable[[str], Grant | None] = lambda task: None
