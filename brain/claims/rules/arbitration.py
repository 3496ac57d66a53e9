"""Who wins a contest, and who is waiting in a circle."""

from collections.abc import Collection, Mapping, Sequence

TAKE, WAIT, TIE, INVARIANT = "take", "wait", "tie", "invariant"


def rank(mode: str, priority: Sequence[str]) -> int:
    """Lower wins. Modes that are not listed come last, and tie with each other."""
    return priority.index(mode) if mode in priority else len(priority)


def arbitrate(
    challenger: str, holders: Collection[str], priority: Sequence[str], *, invariant: bool
) -> str:
    """From the modes involved: TAKE, WAIT, or the kind of decision that a human must make."""
    if invariant:
        return INVARIANT
    own, strongest = rank(challenger, priority), min(rank(mode, priority) for mode in holders)
    if own == strongest:
        return TIE
    return TAKE if own < strongest else WAIT


def find_cycles(waits_for: Mapping[str, Collection[str]]) -> list[list[str]]:
    """Cycles that share no session; none only if there is no deadlock. Each waits for the next."""
    cycles = []
    finished: set[str] = set()
    for start in sorted(waits_for):
        path = [] if start in finished else [start]
        while path:
            following = min(set(waits_for.get(path[-1], ())) - finished, default=None)
            if following is None:
                finished.add(path.pop())
            elif following in path:
                cycles.append(path[path.index(following) :])
                finished.update(cycles[-1])
                del path[path.index(following) :]
            else:
                path.append(following)
    return cycles
