"""32 sessions over 4 clones run 5,000 commands against a remote over HTTP, while things break.

Run as `python -m benchmarks.soak`, on Linux. Exits 1 if the checker finds a violation.
"""

import argparse
import json
import math
import re
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.git_server import HANG, LATE_PUSH, LOST_ANSWER, UNREACHABLE, git_server
from benchmarks.sandbox import sandbox
from benchmarks.soak import checker, coding, workload
from benchmarks.soak.disks import Disk, enter_namespace
from benchmarks.soak.faults import DISK_FILLED, HOLDER_KILLED, KILLED, Saboteur
from benchmarks.soak.fleet import REMOTE, Fleet
from benchmarks.soak.history import Commit, Json, read_history

FAULTS = (KILLED, HOLDER_KILLED, LOST_ANSWER, LATE_PUSH, UNREACHABLE, HANG, DISK_FILLED)
_NO_SPACE = r"(?i)no space left|out of diskspace|unpacker error"


def soak(options: argparse.Namespace, *, has_disks: bool) -> Json:
    clones = [f"clone{number}" for number in range(options.clones)]
    with sandbox() as box, ExitStack() as stack:
        disks = [Disk(box.root / name) for name in ("remote", *clones) if has_disks]
        for disk in disks:
            stack.callback(disk.unmount)
        server = stack.enter_context(git_server(box))
        server.stall = options.timeout * 1.2
        fleet = Fleet(box, clones, options.sessions)
        fleet.set_up(server, options.timeout)
        saboteur = Saboteur(fleet, server, disks, options.seed)
        started = time.monotonic()
        _work(fleet, saboteur, options)
        _wind_down(fleet)
        history = read_history(box.root / REMOTE)
        if options.keep:
            shutil.copytree(box.root / REMOTE, options.keep / "remote.git")
            fleet.save_journal(options.keep / "journal.jsonl")
        fired = saboteur.fired + server.counts()
        return {
            "machine": box.describe_machine(),
            "seconds": round(time.monotonic() - started),
            "disks": "a tmpfs each" if has_disks else "never filled: no mount namespace here",
            "faults": {fault: fired[fault] for fault in FAULTS},
            "pushes": fired["push"],
            **_summary(history, fleet.journal),
            "violations": checker.check(history, fleet.journal),
        }


def _work(fleet: Fleet, saboteur: Saboteur, options: argparse.Namespace) -> None:
    plan = workload.plan(options.seed, list(fleet.clone_of), options.operations)
    deadline = time.monotonic() + options.minutes * 60

    def live(session: str) -> None:
        for words in plan[session]:
            if time.monotonic() > deadline:
                return
            if words == workload.COMMIT:
                coding.commit(fleet, session)
            elif words[0] == workload.EDIT:
                coding.edit(fleet, session, words[1], int(words[2]))
            elif words == workload.COMMIT_EDITS:
                coding.commit_edits(fleet, session)
            elif words == workload.LAND:
                coding.land(fleet, session)
            else:
                fleet.brain(session, *words)

    with ThreadPoolExecutor(len(plan)) as pool:
        sessions = [pool.submit(live, session) for session in plan]
        saboteur.work(options.fault_every, lambda: all(session.done() for session in sessions))
        for session in sessions:
            session.result()


def _wind_down(fleet: Fleet) -> None:
    """With the faults over, every clone must commit, push and write again, unaided."""
    for session in list(fleet.clone_of)[: len(fleet.clones)]:
        coding.prove_unwedged(fleet, session)
        fleet.brain(session, "signal", "INFO", f"{session} is done", "--to", "all", must_pass=True)
        fleet.brain(session, "status", must_pass=True)


def _summary(history: list[Commit], journal: list[Json]) -> Json:
    work, with_git = (
        [c for c in journal if c["program"] == program and not c["must_pass"]]
        for program in ("brain", "git")
    )
    promises = [command for command in work if checker.promise_of(command)]
    failed = [command for command in work if command["exit"] == 3]
    events = Counter(event["type"] for commit in history for event in commit.events)
    return {
        "commands": len(work),
        "exit_codes": dict(Counter(command["exit"] for command in work)),
        "could_not_evaluate": dict(Counter(c for f in failed for c in checker.codes_of(f))),
        "met_a_full_disk": sum(bool(re.search(_NO_SPACE, command["out"])) for command in work),
        "acknowledged_writes": len(promises),
        "through_the_outbox": sum("queued-offline" in checker.codes_of(c) for c in promises),
        "edits": dict(Counter(c["exit"] for c in journal if c["program"] == "hook")),
        "git": dict(Counter(map(_fate, with_git)).most_common()),
        "commits": len(history),
        "events": dict(events.most_common()),
    }


def _fate(command: Json) -> str:
    failure = "refused" if " refused\n" in command["err"] else "failed"
    return f"{command['words'][0]} {failure if command['exit'] else 'passed'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--operations", type=int, default=5000)
    parser.add_argument("--sessions", type=int, default=32)
    parser.add_argument("--clones", type=int, default=4)
    parser.add_argument("--fault-every", type=int, default=15, help="in commands")
    parser.add_argument("--timeout", type=float, default=8, help="`ledger.timeout`, in seconds")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop early after these")
    parser.add_argument("--keep", type=Path, help="a folder for the remote and the journal")
    options = parser.parse_args()
    report = soak(options, has_disks=enter_namespace())
    print(json.dumps(report, indent=2))
    return int(bool(report["violations"]))


if __name__ == "__main__":
    raise SystemExit(main())
