"""Judging a ledger's history against what its commands answered. It shares no code with brain."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise, product

from benchmarks.soak.history import Commit, Json

_NEEDS_A_HUMAN = {"ledger-corrupt", "ledger-rewound", "ledger-deleted", "outbox-corrupt"}
_ENDS_A_LANDING = ("claim.landed", "claim.released", "claim.handed_off", "claim.granted")
_FILES = [
    f"src/part{folder}/file{number}.{suffix}"
    for folder in range(12)
    for number in range(3)
    for suffix in ("py", "sql")
]
_FILES += [f"shared/file{number}.py" for number in range(4)]
"""Two scopes of the workload overlap exactly when they share one of these."""


def check(history: list[Commit], journal: list[Json]) -> list[str]:
    return [
        *_double_holders(history),
        *_sharers_in_a_claim(history),
        *_lines_without_an_order(history),
        *_lost_edits(history, journal),
        *_unexplained_changes(history),
        *_landings_dropped(history),
        *_repeats(history),
        *_lost_writes(history, journal),
        *_breakdowns(journal),
    ]


def answer_of(command: Json) -> Json:
    """Empty if it was killed, or printed something else."""
    try:
        return dict(json.loads(command["out"])) if command["exit"] >= 0 else {}
    except ValueError:
        return {}


def codes_of(command: Json) -> set[str]:
    return {finding["code"] for finding in answer_of(command).get("findings", ())}


def is_acknowledged(command: Json) -> bool:
    return command["exit"] == 0 or (command["exit"] == 1 and "queued" in codes_of(command))


def promise_of(command: Json) -> tuple[set[str], set[str]] | None:
    """The events that would bear out its answer, and the scopes that they must name."""
    if not (is_acknowledged(command) and (answer := answer_of(command))):
        return None
    scopes = {claim["scope"] for claim in answer.get("claims", ())}
    match command["words"][0]:
        case "claim" if command["exit"] == 0 and not _is_deferred(command):
            return {"claim.granted"}, scopes
        case "claim":
            return {"claim.granted", "claim.queued"}, scopes
        case "release" | "end" if answer["released"]:
            # By the time that it leaves the outbox, the claim may turn out to have work to land.
            kinds = {"claim.released", *["claim.landing"] * _is_deferred(command)}
            return kinds, set(answer["released"])
        case "renew":
            return {"claim.renewed"}, scopes
        case "handoff":
            return {"claim.handed_off"}, scopes
        case "signal":
            return {"signal.sent"}, set()
    return None


def _double_holders(history: list[Commit]) -> Iterator[str]:
    """Stale claims count too, since a renewal would revive one."""
    for commit in history:
        for one, other in combinations(_exclusive(commit), 2):
            if _are_rivals(one, other) and files_in(one["scope"]) & files_in(other["scope"]):
                holders = ", ".join(
                    f"{each['session']} has {each['scope']}" for each in (one, other)
                )
                yield f"double holder at {commit.oid}: {holders}"


def _sharers_in_a_claim(history: list[Commit]) -> Iterator[str]:
    for commit in history:
        sharers = [c for c in commit.claims if _is_shared(c) and c["state"] == "held"]
        for holder, claim in product(_exclusive(commit), sharers):
            if _are_rivals(holder, claim) and claim["scope"] in files_in(holder["scope"]):
                yield f"sharer in a claim at {commit.oid}: {claim['session']} in {holder['scope']}"


def _exclusive(commit: Commit) -> list[Json]:
    return [c for c in commit.claims if c["state"] in ("held", "landing") and not _is_shared(c)]


def _are_rivals(one: Json, other: Json) -> bool:
    """A session may build on work that its holder has let go of."""

    def builds_on(upper: Json, lower: Json) -> bool:
        return lower["state"] == "landing" and lower["id"] in upper.get("stacked_on", ())

    is_stacked = builds_on(one, other) or builds_on(other, one)
    return one["session"] != other["session"] and not is_stacked


def _lines_without_an_order(history: list[Commit]) -> Iterator[str]:
    """Of two sessions' lines, one must always be the earlier."""
    for commit in history:
        turns = {(c["session"], lines.get("turn", 0)) for c in commit.claims for lines in _lines(c)}
        owners = Counter(turn for _, turn in turns)
        if unordered := [turn for turn, count in owners.items() if count > 1 or not turn]:
            yield f"lines without an order at {commit.oid}: turns {unordered}"


def _lost_edits(history: list[Commit], journal: list[Json]) -> Iterator[str]:
    """An edit that passed is in the ledger when its session's next command, a sync, answers."""
    commits = {commit.oid: commit for commit in history}
    last: dict[str, Json] = {}
    for command in journal:
        edit, last[command["session"]] = last.get(command["session"]), command
        if not (edit and edit.get("made") and (command["words"], command["exit"]) == (["sync"], 0)):
            continue
        path, line = edit["made"]
        ledger = commits.get(command["tip_after"])
        own = [c for c in (ledger.claims if ledger else ()) if c["session"] == command["session"]]
        is_held = any(not _is_shared(c) and path in files_in(c["scope"]) for c in own)
        ranges = [lines for claim in own if claim["scope"] == path for lines in _lines(claim)]
        if not (is_held or any(lines["start"] < line <= lines["end"] for lines in ranges)):
            yield f"edit lost: {command['session']} changed {path}:{line}"


def _is_shared(claim: Json) -> bool:
    return claim.get("access") == "shared"


def _lines(claim: Json) -> list[Json]:
    return [lines for footprint in claim.get("footprints", ()) for lines in footprint["lines"]]


def _unexplained_changes(history: list[Commit]) -> Iterator[str]:
    """Who holds what must follow from the commit before and from the events."""
    previous = Commit("", [], [], [], [])
    for commit in history:
        held = _held(previous)
        expiries = {(c["session"], c["scope"]): c["expires_at"] for c in _holdings(previous)}
        for event in commit.events:
            data = event.get("data", {})
            named = {(data["session"], scope) for scope in data.get("scopes", ())}
            match "" if data.get("access") == "shared" else event["type"]:
                case "claim.granted":
                    held |= named
                case "claim.released" | "claim.landing" | "claim.preempted":
                    held -= named
                case "claim.handed_off":
                    held = (held - named) | {(data["to"], scope) for _, scope in held & named}
                case "claim.taken_over":
                    held -= named
                    if any(expiries.get(claim, 0) > event["at"] for claim in named):
                        yield f"taken over before its expiry at {commit.oid}: {sorted(named)}"
            expiries = {claim: at for claim, at in expiries.items() if claim not in named}
        if differing := held ^ _held(commit):
            yield f"unexplained change at {commit.oid}: {sorted(differing)}"
        previous = commit


def _landings_dropped(history: list[Commit]) -> Iterator[str]:
    """Released work stays guarded until an event says what became of it."""
    for before, commit in pairwise(history):
        explained = {
            (event["data"]["session"], scope)
            for event in commit.events
            if event["type"] in _ENDS_A_LANDING
            for scope in event["data"]["scopes"]
        }
        if dropped := _landing(before) - _landing(commit) - explained:
            yield f"landing claim dropped at {commit.oid}: {sorted(dropped)}"


def _repeats(history: list[Commit]) -> Iterator[str]:
    applied = Counter(operation for commit in history for operation in commit.operations)
    applied += Counter(
        signal["message"]
        for commit in history
        for signal in commit.new_signals
        if signal["message"].startswith("operation ")
    )
    yield from (f"applied {times} times: {what}" for what, times in applied.items() if times > 1)


def _lost_writes(history: list[Commit], journal: list[Json]) -> Iterator[str]:
    """A write must be on the remote when it is answered; from the outbox, by its session's next."""
    length_at = {"": 0} | {commit.oid: n for n, commit in enumerate(history, start=1)}
    due: dict[str, int] = {}
    for command in reversed(journal):
        session, tips = command["session"], (command["tip_before"], command["tip_after"])
        if not all(tip in length_at for tip in tips):
            yield f"history lost: the remote was once at {tips}"
            continue
        if (promise := promise_of(command)) is None:
            continue
        start, end = (length_at[tip] for tip in tips)
        if _is_deferred(command):
            end = due.get(session, len(history))
        else:
            due[session] = end
        if not _is_kept(command, *promise, history[start:end], history[max(start - 1, 0) : end]):
            told = " ".join(command["out"].split())
            yield f"acknowledged write lost: {session} ran {' '.join(command['words'])}: {told}"


def _is_kept(
    command: Json, kinds: set[str], scopes: set[str], written: list[Commit], states: list[Commit]
) -> bool:
    session, words = command["session"], command["words"]
    if words[0] == "signal":
        return any(s["message"] == words[2] for commit in written for s in commit.new_signals)
    missing = scopes - {scope for commit in written for scope in _named(commit, session, kinds)}
    queued = {scope for commit in written for scope in _named(commit, session, {"claim.queued"})}
    if words[0] == "claim" and queued & scopes:
        # Of a request that waits, the part that is held already is not asked for again.
        missing -= {scope for scope in missing if any((session, scope) in _held(c) for c in states)}
    if not _is_deferred(command):
        return not missing
    # It was answered from an older state, and may have had nothing left to do on the remote's.
    if words[0] == "claim":
        return all(any((session, scope) in _held(c) for c in states) for scope in missing)
    return all(any((session, scope) not in _claimed(c) for c in states) for scope in missing)


def _named(commit: Commit, session: str, kinds: set[str]) -> Iterator[str]:
    for event in commit.events:
        if event["type"] in kinds and event["data"]["session"] == session:
            yield from event["data"]["scopes"]


def _breakdowns(journal: list[Json]) -> Iterator[str]:
    for command in journal:
        said = command["out"] + command["err"]
        what = f"{command['session']} ran {' '.join(command['words'])}: {' '.join(said.split())}"
        codes = codes_of(command)
        if "Traceback" in said or "failed unexpectedly" in said:
            yield f"crash: {what}"
        elif command["program"] == "brain" and command["exit"] >= 0 and not answer_of(command):
            yield f"no JSON answer: {what}"
        elif codes & _NEEDS_A_HUMAN or (command["must_pass"] and command["exit"]):
            yield f"needs repair: {what}"
        elif command["must_pass"] and answer_of(command).get("outbox"):
            yield f"stuck in the outbox: {what}"


def _is_deferred(command: Json) -> bool:
    return "queued-offline" in codes_of(command)


def _holdings(commit: Commit) -> list[Json]:
    return [claim for claim in commit.claims if claim["state"] == "held" and not _is_shared(claim)]


def _held(commit: Commit) -> set[tuple[str, str]]:
    return {(claim["session"], claim["scope"]) for claim in _holdings(commit)}


def _landing(commit: Commit) -> set[tuple[str, str]]:
    landing = (c for c in commit.claims if c["state"] == "landing" and not _is_shared(c))
    return {(claim["session"], claim["scope"]) for claim in landing}


def _claimed(commit: Commit) -> set[tuple[str, str]]:
    return {(claim["session"], claim["scope"]) for claim in commit.claims}


@cache
def files_in(scope: str) -> frozenset[str]:
    pattern = re.escape(scope).replace(r"\*\*/", "(.+/)?").replace(r"\*", "[^/]*")
    pattern += ".+" if scope.endswith("/") else ""
    if files := frozenset(file for file in _FILES if re.fullmatch(pattern, file)):
        return files
    raise ValueError(f"{scope} is not a scope of the workload, so its overlaps are unknown")
