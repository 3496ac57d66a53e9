"""Everything that a verdict depends on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from brain.claims.lookup import ClaimLookup
from brain.core.policy import Policy
from brain.gate.proposal import Proposal
from brain.ledger.state import State

if TYPE_CHECKING:
    from brain.git.signers import Signers
    from brain.guardian.pack.loading import Vocabulary


class Case(NamedTuple):
    proposal: Proposal
    policy: Policy
    state: State
    claims: ClaimLookup
    now: float
    session: str
    worktree: str
    clone: str
    # Callables, since most commits need none and each costs a read.
    default_tip: Callable[[], str | None]
    unlabelled_mode: Callable[[], str]
    """The mode that a commit with no known session is judged by."""
    signers: Callable[[], "Signers | None"]
    lexicon: Callable[[], "Vocabulary"]
