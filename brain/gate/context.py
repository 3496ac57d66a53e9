"""Everything that a verdict depends on."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from brain.config.policy import Policy
from brain.config.upstream import Upstream
from brain.core.changes import Change
from brain.gate.proposal import Proposal
from brain.ledger.state import State
from brain.work.lookup import ClaimLookup

if TYPE_CHECKING:
    from brain.signatures.signers import Signers


class CheckContext(NamedTuple):
    proposal: Proposal
    policy: Policy
    state: State
    claims: ClaimLookup
    now: float
    session: str
    worktree: str
    clone: str
    upstream: Upstream
    # Callables, since most commits need none and each costs a read.
    unlabelled_mode: Callable[[], str]
    """The mode that a commit with no known session is judged by."""
    signers: Callable[[], "Signers | None"]
    is_pull_request: bool = False
    """The required check has the last word, and so is stricter than a push."""
    missions: Sequence[str] = ()
    """To judge it by, instead of those that its commits name."""
    pushed_to: str = ""
    """The branch of the ledger's remote that it is about to become."""
    reviewed: Collection[Change] = ()
    """What enough of the policy's `approvers` have approved on the pull request."""
