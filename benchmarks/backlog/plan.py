"""The tasks. Each adds its name to one or two marked lines of the project's files."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.backlog.agent import ASKS, BREAKS, CRASHES

# By a task's number. The first two take their two lines in opposite orders.
_LINES = {0: (0, 1), 1: (1, 0), 5: (4,), 10: (9,), 15: (14,)}
_QUIRKS = {2: ASKS, 3: CRASHES, 6: BREAKS}
_AFTER = {7: 3, 12: 4, 13: 7, 18: 8, 19: 12}


class Script(NamedTuple):
    edits: list[tuple[str, str, float]]
    """A file, the key of a line in it, and the seconds of thought before."""
    afterwards: float
    quirk: str
    after: str


def scripts(count: int, files: Sequence[str], seconds: float) -> dict[str, Script]:
    def script(number: int) -> Script:
        lines = _LINES.get(number, (number,))
        edits = [(files[n % len(files)], f"line{n}", seconds / 2 / len(lines)) for n in lines]
        after = f"s{_AFTER[number]}" if number in _AFTER else ""
        return Script(edits, seconds / 2, _QUIRKS.get(number, ""), after)

    return {f"s{number}": script(number) for number in range(count)}


def shortest_time(plan: dict[str, Script], agents: int, seconds: float, test: float) -> float:
    """No schedule beats this: all the work spread evenly, or its longest chain, and a last test."""

    def chain(name: str) -> float:
        return seconds + test + chain(plan[name].after) if name else 0

    return max(len(plan) * seconds / agents + test, *map(chain, plan))
