"""How a claim that stands in the way is explained, by the CLI and the hooks alike."""

from collections.abc import Iterable

from brain.claims.model import LANDING, STALE, Claim
from brain.core import times
from brain.core.text import listed, quoted, shell_words


def describe_obstacle(claim: Claim, now: float) -> str:
    """Who, why, and until when."""
    state, deadline = claim.state_at(now), claim.deadline_at(now)
    when = f"{times.utc(deadline)}, {times.relative(deadline, now)}"
    intent = f"intent: {quoted(claim.intent)}" if claim.intent else "no intent given"
    if state == LANDING:
        branches = listed(work.branch for work in claim.work)
        return (
            f"{claim.scope} is landing: {claim.session} has commits there, on {branches}, that the "
            f"default branch lacks ({intent}; expires {when})"
        )
    if state == STALE:
        return f"{claim.scope} has a stale claim of {claim.session} ({intent}; expired {when})"
    return f"{claim.scope} is held by {claim.session} ({intent}; expires {when})"


def next_step_hint(claim: Claim, wanted: str, now: float) -> str:
    queue = f"`brain claim {shell_words(wanted)} --queue`"
    holder, need = shell_words(claim.session), shell_words(f"I need {wanted}")
    state = claim.state_at(now)
    if state == LANDING:
        return (
            f"Wait until that work is merged and pushed: {queue} signals you. If it was abandoned, "
            "or merged with changes, a human frees it with "
            f"`brain release --session {holder} --now`."
        )
    if state == STALE:
        return f"A human must free it, with `brain release --session {holder}`; {queue} asks one."
    return (
        f"Wait your turn with {queue}, or write to the holder: "
        f"`brain signal BLOCKED_ON {need} --to {holder}`."
    )


def scopes_of(claims: Iterable[Claim]) -> str:
    return listed(claim.scope for claim in claims)


def holders_of(claims: Iterable[Claim]) -> str:
    return listed(claim.session for claim in claims)
