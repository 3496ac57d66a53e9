"""Finding those who wait for each other."""

from collections.abc import Collection, Mapping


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
