"""Weeks of a team's writes, decided by the real rules in memory and stored by one fast-import."""

import random
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.sandbox import Sandbox
from brain.claims.board import render_views
from brain.claims.model import Caller
from brain.claims.rules.reducer import reduce
from brain.claims.teamwork import SIGNALS
from brain.core.records import Json, to_json
from brain.core.times import HOUR, MINUTE
from brain.ledger.log import commit_message
from brain.ledger.operations import Operation, Transaction, decide
from brain.ledger.snapshot import Counts
from brain.ledger.state import State
from brain.ledger.writing.encoding import files_of_write

LIVE_SESSIONS = 16
PACE = 2 * MINUTE
NEVER_ENDED = 0.05
"""The share of sessions that vanish with their machine, claims and all."""

Write = tuple[Caller, str, dict[str, Any]]


class Team:
    def __init__(self) -> None:
        self._chance = random.Random(0)
        self._tables: dict[str, dict[str, Json]] = {}
        self._names = [""] * LIVE_SESSIONS
        self._seats = [self._sessions_of(seat) for seat in range(LIVE_SESSIONS)]

    def shards(self, table: str) -> dict[str, str]:
        return dict.fromkeys(self._tables.get(table, ()), "")

    def fewest_records(self, table: str) -> int:
        return sum(map(len, self._tables.get(table, {}).values()))

    def preload(self, table: str) -> None:
        pass

    def read_shard(self, table: str, shard: str) -> Json:
        return self._tables.get(table, {}).get(shard, {})

    def write(self, sequence: int, now: float) -> tuple[str, dict[str, bytes]]:
        """The message and the files of the next commit. A refusal makes none, and is skipped."""
        while True:
            caller, kind, arguments = next(self._chance.choice(self._seats))
            operation = Operation(self._hex(8), kind, now, to_json(caller), arguments)
            transaction = Transaction(State(self), operation, now, preview=False)
            decide(reduce, transaction)
            if changed := transaction.state.changed_shards():
                break
        for (table, shard), records in changed.items():
            self._tables.setdefault(table, {})[shard] = records
        tables = sorted(self._tables)
        counts = Counts(
            {table: len(self._tables[table]) for table in tables},
            {table: self.fewest_records(table) for table in tables if table.startswith("live/")},
        )
        files = files_of_write(sequence, counts, changed, render_views(transaction.state, now))
        return commit_message(transaction.events, [operation.id], self._hex(4)), files

    def _sessions_of(self, seat: int) -> Iterator[Write]:
        chance, clone, worktree = self._chance, f"{seat % 4:012x}", self._hex(6)
        while True:
            task = f"task-{chance.randrange(10_000)}"
            name = self._names[seat] = f"sess-20260314-0930-{task}-{self._hex(3)}"
            caller = Caller(name, worktree, clone, f"desk{seat % 4}", task)
            for _ in range(chance.randint(1, 3)):
                wanted = [{"scope": self._scope()} for _ in range(chance.choice((1, 1, 2)))]
                details = {"intent": f"Work on {task}", "ttl": 2 * HOUR}
                if_taken = chance.choice(("refuse", "queue"))
                yield caller, "claim", {"wanted": wanted, "if_taken": if_taken, **details}
            for _ in range(chance.randint(0, 3)):
                yield caller, "renew", {}
            if chance.random() < 0.5:
                to, message = chance.choice(self._names) or "all", f"{task} is ready for review"
                yield caller, "signal", {"kind": "READY_FOR_REVIEW", "to": to, "message": message}
            unread = [s.id for s in State(self)[SIGNALS].values() if s.is_pending_for(caller)]
            yield caller, "deliver", {"ids": unread}
            if chance.random() >= NEVER_ENDED:
                yield caller, "release", {}
                yield caller, "end", {}

    def _scope(self) -> str:
        folder = f"src/part{self._chance.randrange(50)}/"
        file = f"{folder}module{self._chance.randrange(20)}.py"
        return self._chance.choices((file, folder, f"{folder}*.sql"), (8, 1, 1))[0]

    def _hex(self, size: int) -> str:
        return self._chance.randbytes(size).hex()


def write_history(box: Sandbox, repository: str, writes: int) -> None:
    """One commit for each write, the last of them made now."""
    team, start = Team(), round(time.time()) - writes * PACE
    # Neither compressed nor as deltas: the caller repacks it.
    command = ("git", "-c", "pack.compression=0", "fast-import", "--quiet", "--depth=0")
    with subprocess.Popen(
        command, cwd=box.root / repository, env=box.env, stdin=subprocess.PIPE
    ) as git:
        assert git.stdin
        for sequence in range(1, writes + 1):
            now = start + sequence * PACE
            message, files = team.write(sequence, round(now + random.Random(sequence).random(), 3))
            git.stdin.write(b"commit refs/heads/brain-ledger\n")
            git.stdin.write(b"committer Benchmark <benchmark@example.com> %d +0000\n" % now)
            git.stdin.write(_data(message.encode()))
            for path, content in files.items():
                git.stdin.write(f"M 100644 inline {path}\n".encode() + _data(content))
    if git.returncode:
        raise SystemExit(f"git fast-import exited {git.returncode}")


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
