"""How a claim that stands in the way is explained, by the CLI and the hooks alike."""

from collections.abc import Iterable, Sequence

from brain.claims.footprints import Footprint, Lines
from brain.claims.model import LANDING, SHARED, STALE, Claim
from brain.core import times
from brain.core.findings import WARNING, Finding
from brain.core.lines import WHOLE, Span, line_numbers
from brain.core.text import listed, quoted, shell_words

STILL_HELD = ". Its work has landed, but it has not released the claim"


def describe_obstacle(claim: Claim, now: float) -> str:
    """Who, why, and until when."""
    state, deadline = claim.state_at(now), claim.deadline_at(now)
    when = f"{times.utc(deadline)}, {times.relative(deadline, now)}"
    intent = f"intent: {quoted(claim.intent)}" if claim.intent else purpose_of(claim)
    intent = intent or "no intent given"
    place = f"{claim.scope}, at {lines}," if (lines := lines_of(claim, now)) else claim.scope
    if state == LANDING:
        branches = listed(claim.branches)
        return (
            f"{place} is landing: {claim.session} has commits there, on {branches}, that the "
            f"default branch lacks ({intent}; expires {when})"
        )
    if claim.access == SHARED:
        return f"{place} is shared by {holder_of(claim)} ({intent}; expires {when})"
    if state == STALE:
        return f"{claim.scope} has a stale claim of {claim.session} ({intent}; expired {when})"
    held = f"{claim.scope} is held by {holder_of(claim)} ({intent}; expires {when})"
    return held + (STILL_HELD if claim.is_held_after_landing else "")


def holder_of(claim: Claim) -> str:
    """People know work by its branch, and commands take the session."""
    return f"{claim.session} on {listed(claim.branches)}" if claim.branches else claim.session


def purpose_of(claim: Claim) -> str:
    """Nobody gave a reason for an automatic claim, but its branch often tells."""
    if claim.intent or not claim.automatic:
        return quoted(claim.intent, 80) if claim.intent else ""
    return f"for its edits on {listed(claim.branches) or 'a detached HEAD'}"


def next_step_hint(claim: Claim, wanted: Sequence[str], now: float, *, shared: bool = False) -> str:
    queue = (
        f"`brain claim {shell_words(*wanted)} --shared --queue`"
        if shared
        else f"`brain claim {shell_words(*wanted)} --queue`"
    )
    holder, need = shell_words(claim.session), shell_words(f"I need {listed(wanted)}")
    state = claim.state_at(now)
    if state == LANDING:
        return (
            f"Wait until that work is merged and pushed: {queue} signals you. A branch that has "
            "all of it may claim now. If it was abandoned, a human frees it with "
            f"`brain release --session {holder} --now`."
        )
    if state == STALE:
        return f"A human must free it, with `brain release --session {holder}`; {queue} asks one."
    return (
        f"Wait your turn with {queue}, or write to the holder: "
        f"`brain signal BLOCKED_ON {need} --to {holder}`."
    )


def describe_collision(rival: Claim, footprint: Footprint, lost: Sequence[Lines], path: str) -> str:
    intent = f"; intent: {quoted(rival.intent)}" if rival.intent else ""
    state = "committed" if all(each.commit for each in lost) else "not committed yet"
    state += f" on {footprint.branch}"
    place = describe_lines(lost)
    if footprint.path != path:  # a rename, or a file against a folder
        place = footprint.path if footprint.is_whole else f"{place}, as {footprint.path}"
    return f"{rival.session} is changing {place} ({state}{intent})"


def ways_past_lines(rival: Claim, paths: Sequence[str], building_on: str = "") -> str:
    if rival.is_untracked:  # a wait or a signal would take its name to the remote
        return "That session is creating a file of this name. Give yours another."
    return building_on or (
        f"Do other work first: `brain claim {shell_words(*paths)} --shared --queue` signals you "
        "when the lines are free."
    )


def ways_past_left_lines(rival: Claim, paths: Sequence[str]) -> str:
    """Uncommitted ones, whose agent has quit. Waiting for them would last until they expire."""
    release = f"brain release {shell_words(*paths)} --session {shell_words(rival.session)}"
    return (
        "Its agent has left. If the work is yours to finish, commit it in that worktree and merge "
        f"it here, or remove that worktree. A human can free it: `{release}`."
    )


def describe_lateness(rival: Claim, lines: str) -> str:
    return (
        f"{holder_of(rival)} was changing {lines} before your change there reached the ledger. "
        "Nothing is undone: you may commit it and push a branch, but it lands only after that work"
    )


def warn_of_queue(scope: str, queued: Sequence[str]) -> list[Finding]:
    message = (
        f"{listed(queued)} has queued to hold this exclusively, and your lines will yield then"
    )
    hint = "Keep this change short, or leave it for later."
    return [Finding("file-wanted", WARNING, message, hint, scope)] if queued else []


def describe_lines(spans: Iterable[Span]) -> str:
    numbers = line_numbers((span.start, span.end) for span in spans)
    if any(last == WHOLE for _, last in numbers):
        return "the whole file"
    if not numbers:
        return "the file's mode"
    ranges = [str(first) if first == last else f"{first}-{last}" for first, last in numbers]
    return (
        f"line {ranges[0]}"
        if len(ranges) == 1 and ranges[0].isdecimal()
        else f"lines {listed(ranges)}"
    )


def lines_of(claim: Claim, now: float) -> str:
    """Empty if it has none."""
    lines = [each for footprint in claim.footprints_at(now) for each in footprint.lines]
    return describe_lines(lines) if lines else ""


def describe_access(claim: Claim, now: float) -> str:
    return ": ".join(filter(None, [claim.access, lines_of(claim, now)]))


def scopes_of(claims: Iterable[Claim]) -> str:
    return listed(claim.scope for claim in claims)


def holders_of(claims: Iterable[Claim]) -> str:
    return listed(claim.session for claim in claims)
