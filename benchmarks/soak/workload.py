"""What each session will type. The seed fixes this, though not how the sessions interleave."""

import random

COMMIT, LAND, COMMIT_EDITS = ["commit"], ["land"], ["commit-edits"]
EDIT = "edit"
SHARED_FILES = [f"shared/file{number}.py" for number in range(4)]
LINES = 120
_FOLDERS = 12
_MIX = {
    "claim": 26,
    "queue": 8,
    "contest": 3,
    "offline": 5,
    "release": 22,
    "renew": 9,
    "handoff": 5,
    "signal": 10,
    "inbox": 3,
    "sync": 6,
    "end": 3,
    EDIT: 30,
}
_CLAIM_OPTIONS = {
    "claim": [],
    "queue": ["--queue"],
    "contest": ["--contest"],
    "offline": ["--offline"],
}


def plan(seed: int, sessions: list[str], operations: int) -> dict[str, list[list[str]]]:
    chance = random.Random(seed)
    commands: dict[str, list[list[str]]] = {session: [] for session in sessions}
    for number in range(operations):
        session = sessions[number % len(sessions)]
        (kind,) = (
            chance.choices(list(_MIX), list(_MIX.values())) if commands[session] else ["claim"]
        )
        other = chance.choice([name for name in sessions if name != session])
        commands[session].append(_words(chance, kind, other, f"operation {number}"))
        if kind in _CLAIM_OPTIONS and chance.random() < 0.25:
            commands[session].append(COMMIT)
        if kind == EDIT:
            commands[session] += chance.choice([[], [["sync"]], [["sync"]], [COMMIT_EDITS, LAND]])
        if kind == "release" and chance.random() < 0.3:
            commands[session].append(LAND)
    return commands


def _words(chance: random.Random, kind: str, other: str, label: str) -> list[str]:
    if kind in _CLAIM_OPTIONS:
        scopes = sorted({_scope(chance) for _ in range(chance.choice((1, 1, 2)))})
        # The shorter time is less than the clocks differ, so some claims are stale on arrival.
        ttl, mode = chance.choice(("2m", "2h", "2h")), chance.choice(("dev", "prod"))
        options = ["--intent", label, "--ttl", ttl, "--mode", mode, *_CLAIM_OPTIONS[kind]]
        return ["claim", *scopes, *options]
    if kind == EDIT:
        return [EDIT, chance.choice(SHARED_FILES), str(chance.randint(1, LINES))]
    if kind == "signal":
        return ["signal", "INFO", label, "--to", other]
    return [kind, other] if kind == "handoff" else [kind]


def _scope(chance: random.Random) -> str:
    folder = f"src/part{chance.randrange(_FOLDERS)}/"
    file = f"{folder}file{chance.randrange(3)}.{chance.choice(('py', 'sql'))}"
    kinds = (file, folder, f"{folder}*.py", "src/**/file0.sql", SHARED_FILES[0])
    return chance.choices(kinds, (68, 14, 14, 2, 2))[0]
