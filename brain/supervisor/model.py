"""What the supervisor keeps in the ledger, since each pass may run in a fresh clone."""

import zlib
from typing import Any, NamedTuple

from brain.claims.teamwork import Mark
from brain.decisions.model import Signature
from brain.ledger.state import Table

# Marks
LEASE = "telegram-lease"
"""Which pass may send (its value), and until when."""
ANNOUNCED = "announced"
"""The last ledger commit whose events were sent as updates, or dropped."""
MIGRATED_CHAT = "telegram-chat"
"""A group's old id and its new one."""
RECHECKED = "rechecked/"
"""Before a pull request's number: the run that was started again, for which verdict and base."""
SEEN = f"{RECHECKED}seen/"
"""Before a pull request's number: what GitHub last said of it."""

ANSWER, STATUS, HELP = "answer", "status", "help"
UNSIGNABLE = "cannot-sign"
"""An answer that the supervisor has no listed key for."""
NEEDS_TERMINAL = "needs-terminal"
"""A yes that would have to sign a seal, which the supervisor never does."""
REPLACED = "replaced"
"""An answer with a later one to the same question before the pass."""


class Conflict(NamedTuple):
    """Two branches that git could not merge. The default branch has no session."""

    branches: tuple[str, ...]
    sessions: tuple[str, ...]
    files: tuple[str, ...]
    clone: str = ""
    """The only one that can see it, if a branch is not pushed."""
    can_combine: bool = False

    @property
    def key(self) -> str:
        return " ".join(self.branches)


class ChatRequest(NamedTuple):
    """A Telegram message from someone who may answer."""

    key: str
    kind: str
    message_id: int
    by: str = ""
    decision: str = ""
    word: str = ""
    signature: Signature = Signature()
    note: str = ""


class Receipt(NamedTuple):
    """A request that has been applied. Telegram may deliver it again, and it is owed a reply."""

    request: ChatRequest
    result: str
    """The name of the phrase to reply with."""
    at: float
    detail: str = ""
    acknowledged: bool = False


class Escalation(NamedTuple):
    """A question that has been sent to one chat."""

    message_ids: tuple[int, ...]
    at: float
    deferred_until: float = 0.0
    """The decision's, when it was sent. Another deferral means asking again."""


def escalation_key(decision: str, chat: str) -> str:
    """Message ids only mean something within their chat, and a new chat must be asked again."""
    return f"{decision} {zlib.crc32(chat.encode()):08x}"


CONFLICTS = Table("live/conflicts", Conflict)
RECEIPTS = Table("live/receipts", Receipt)
ESCALATIONS = Table("live/escalations", Escalation)
UNKNOWN_RECORDS = Table("live/oddities", Mark)
"""Records that no rule explains, each with the decision that asked about it."""

TABLES: tuple[Table[Any], ...] = (CONFLICTS, RECEIPTS, ESCALATIONS, UNKNOWN_RECORDS)
