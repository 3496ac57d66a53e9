"""A ledger's commits, read as docs/formats.md describes them, with git and json alone."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class Commit(NamedTuple):
    oid: str
    events: list[Json]
    operations: list[str]
    claims: list[Json]
    new_signals: list[Json]


def read_history(repository: Path) -> list[Commit]:
    """Oldest first."""
    git = ("git", "--git-dir", str(repository))
    options = ("--reverse", "--first-parent", "--root", "--raw", "--no-abbrev", "--no-renames")
    log = subprocess.check_output(
        [*git, "log", *options, "--format=%x00%H%n%B", "brain-ledger"], text=True
    )
    claims: dict[str, Json] = {}
    signals: dict[str, Json] = {}
    history = []
    pipe = subprocess.PIPE
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=pipe, stdout=pipe) as reader:
        for entry in log.split("\0")[1:]:
            oid, *lines = entry.split("\n")
            new_signals = []
            for change in _after(":", lines):
                *_, blob, _, path = change.split()
                if path.startswith("live/claims/"):
                    claims[path] = _read_shard(reader, blob)
                elif path.startswith("live/signals/"):
                    old, signals[path] = signals.get(path, {}), _read_shard(reader, blob)
                    new_signals += [s for key, s in signals[path].items() if key not in old]
            events = [json.loads(event) for event in _after("Event: ", lines)]
            live = [claim for shard in claims.values() for claim in shard.values()]
            history.append(Commit(oid, events, _after("Operation: ", lines), live, new_signals))
    return history


def _after(prefix: str, lines: list[str]) -> list[str]:
    return [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]


def _read_shard(reader: "subprocess.Popen[bytes]", blob: str) -> Json:
    assert reader.stdin
    assert reader.stdout
    if not blob.strip("0"):
        return {}
    reader.stdin.write(f"{blob}\n".encode())
    reader.stdin.flush()
    size = int(reader.stdout.readline().split()[-1])
    shard: Json = json.loads(reader.stdout.read(size + 1))
    return shard
