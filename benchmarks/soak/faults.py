"""Breaking things while the fleet works: each kind of fault in turn, on a clone drawn by lot."""

import random
import subprocess
import time
from collections import Counter
from collections.abc import Callable

from benchmarks.git_server import HANG, LATE_PUSH, LOST_ANSWER, UNREACHABLE, GitServer
from benchmarks.soak.disks import Disk
from benchmarks.soak.fleet import Fleet

KILLED, HOLDER_KILLED = "command killed", "lock holder killed"
DISK_FILLED = "disk filled"
_POLL = 0.02


class Saboteur:
    def __init__(self, fleet: Fleet, server: GitServer, disks: list[Disk], seed: int) -> None:
        self._fleet = fleet
        self._server = server
        self._disks = disks
        self._chance = random.Random(seed)
        self.fired: Counter[str] = Counter()

    def work(self, every: int, is_over: Callable[[], bool]) -> None:
        """One fault for each `every` commands that end."""
        faults = (
            self._lose_an_answer,
            self._kill_the_holder,
            self._cut_off,
            self._fill_a_disk,
            self._kill_anyone,
            self._hang,
            self._delay_a_push,
        )
        dealt = 0
        while not is_over():
            if len(self._fleet.journal) >= (dealt + 1) * every:
                faults[dealt % len(faults)](self._chance.choice(self._fleet.clones))
                dealt += 1
            time.sleep(_POLL)
        self._server.next_calls.clear()
        self._server.next_pushes.clear()

    def _lose_an_answer(self, clone: str) -> None:
        self._server.next_pushes[clone].append(LOST_ANSWER)

    def _delay_a_push(self, clone: str) -> None:
        self._server.next_pushes[clone].append(LATE_PUSH)

    def _cut_off(self, clone: str) -> None:
        self._server.next_calls[clone] += [UNREACHABLE] * self._chance.randint(2, 6)

    def _hang(self, clone: str) -> None:
        self._server.next_calls[clone] += [HANG] * self._chance.randint(1, 2)

    def _fill_a_disk(self, _: str) -> None:
        if not self._disks:
            return
        disk = self._chance.choice(self._disks)
        # A few pages left let a write get part of the way.
        disk.fill(bytes_left=4096 * self._chance.choice((0, 1, 2, 4, 8, 16)))
        self.fired[DISK_FILLED] += 1
        time.sleep(self._chance.uniform(1, 3))
        disk.free()

    def _kill_anyone(self, _: str) -> None:
        if running := list(self._fleet.running.copy().values()):
            self._kill(self._chance.choice(running), KILLED)

    def _kill_the_holder(self, clone: str) -> None:
        time.sleep(self._chance.uniform(0, 0.3))
        deadline = time.monotonic() + 3
        while not (holder := self._fleet.lock_holder(clone)) and time.monotonic() < deadline:
            time.sleep(_POLL)
        if holder:
            self._kill(holder, HOLDER_KILLED)

    def _kill(self, process: "subprocess.Popen[str]", fault: str) -> None:
        process.kill()
        self.fired[fault] += process.wait() < 0
