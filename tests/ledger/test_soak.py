"""A short soak, and proof that its checker can fail."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.soak.checker import check, promise_of
from benchmarks.soak.history import Commit, read_history
from tests.world import PROJECT, World

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

SHORT = "--operations 36 --sessions 6 --clones 2 --fault-every 3 --timeout 1.5"


@pytest.fixture(scope="module")
def soaked(tmp_path_factory):
    kept = tmp_path_factory.mktemp("soak")
    command = [sys.executable, "-m", "benchmarks.soak", *SHORT.split(), "--keep", kept]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, timeout=240)
    assert done.stdout, done.stderr
    journal = [json.loads(line) for line in (kept / "journal.jsonl").read_text().splitlines()]
    return json.loads(done.stdout), kept / "remote.git", journal


def kinds(violations):
    return {violation.partition(":")[0].partition(" at ")[0] for violation in violations}


def test_nothing_is_lost_or_held_twice(soaked):
    report, _, _ = soaked
    assert report["violations"] == []
    assert report["acknowledged_writes"] >= 5
    assert sum(bool(times) for times in report["faults"].values()) >= 3


def test_the_checker_sees_a_second_holder_committed_to_the_ledger(soaked, tmp_path):
    _, remote, journal = soaked
    world = World(tmp_path)
    shutil.copytree(remote, world.remote.path)
    held = {"state": "held", "expires_at": 0}
    rivals = {
        "c-1": held | {"session": "one", "scope": "src/part1/"},
        "c-2": held | {"session": "other", "scope": "src/**/file0.sql"},
    }
    world.edit_ledger({"live/claims/00.json": json.dumps(rivals)})
    found = check(read_history(world.remote.path), journal)
    assert kinds(found) == {"double holder", "unexplained change"}


def test_the_checker_guards_a_landing_claim():
    landing = {"id": "below", "session": "one", "scope": "src/part1/", "state": "landing"}
    rival = {"session": "other", "scope": "src/part1/*.py", "state": "held", "expires_at": 0}
    start = Commit("start", [], [], [landing], [])
    landed = {"type": "claim.landed", "data": {"session": "one", "scopes": ["src/part1/"]}}
    assert check([start, Commit("next", [landed], [], [], [])], []) == []
    assert kinds(check([start, Commit("next", [], [], [], [])], [])) == {"landing claim dropped"}
    assert "double holder" in kinds(check([start._replace(claims=[landing, rival])], []))
    stacked = rival | {"id": "above", "stacked_on": ["below"]}
    for state, is_double in (("landing", False), ("held", True)):
        claims = [landing | {"state": state, "expires_at": 0}, stacked]
        assert ("double holder" in kinds(check([start._replace(claims=claims)], []))) == is_double


def test_the_checker_misses_no_dropped_write(soaked):
    _, remote, journal = soaked
    emptied = [c._replace(events=[], claims=[], new_signals=[]) for c in read_history(remote)]
    online = [command for command in journal if "queued-offline" not in command["out"]]
    found = check(emptied, online)
    lost = [violation for violation in found if not violation.startswith("edit lost")]
    assert kinds(lost) == {"acknowledged write lost"}
    assert len(lost) == sum(promise_of(command) is not None for command in online)


@pytest.mark.parametrize("holds_the_rest", [True, False])
def test_a_wait_needs_no_event_for_the_part_that_is_held(holds_the_rest):
    held, wanted = "src/part0/file0.py", "src/part1/file0.py"
    # By the time that it is printed, a wait may have run out.
    claims = [{"scope": held, "state": "held"}, {"scope": wanted, "state": "lapsed"}]
    answer = json.dumps({"claims": claims, "findings": [{"code": "queued"}]})
    command = {"session": "a", "program": "brain", "words": ["claim"], "exit": 1, "out": answer}
    command |= {"err": "", "must_pass": False, "tip_before": "", "tip_after": "one"}
    queued = {"type": "claim.queued", "data": {"session": "a", "scopes": [wanted]}}
    stored = [{"session": "a", "scope": held, "state": "held"}] * holds_the_rest
    found = check([Commit("one", [queued], [], stored, [])], [command])
    assert ("acknowledged write lost" in kinds(found)) != holds_the_rest


def test_the_checker_guards_shared_lines():
    def sharer(session, turn):
        footprints = [{"lines": [{"start": 4, "end": 5, "turn": turn}]}]
        claim = {"session": session, "scope": "shared/file0.py", "state": "held"}
        return claim | {"access": "shared", "footprints": footprints}

    def judged(claims, line=5):
        said = {"session": "one", "exit": 0, "out": "{}", "err": "", "must_pass": False}
        said |= {"tip_before": "", "tip_after": "tip", "program": "hook"}
        edit = said | {"words": ["agent"], "made": ["shared/file0.py", line]}
        return kinds(check([Commit("tip", [], [], claims, [])], [edit, said | {"words": ["sync"]}]))

    holder = {"id": "below", "session": "other", "scope": "shared/file0.py", "state": "landing"}
    assert judged([sharer("one", 1), sharer("other", 2)]) == set()
    assert judged([sharer("one", 1)], line=6) == {"edit lost"}
    assert judged([sharer("one", 1), sharer("other", 1)]) == {"lines without an order"}
    assert judged([sharer("one", 1), holder]) == {"sharer in a claim"}


def test_the_checker_sees_a_rewind_a_repeat_a_crash_and_a_wedged_clone(soaked):
    _, remote, journal = soaked
    history, (*earlier, last) = read_history(remote), journal
    assert "history lost" in kinds(check(history[:-1], journal))
    again = history[-1]._replace(oid="again")
    assert "applied 2 times" in kinds(check([*history, again], journal))
    assert kinds(check(history, [*earlier, last | {"err": "Traceback"}])) == {"crash"}
    assert kinds(check(history, [*earlier, last | {"exit": 3}])) == {"needs repair"}


def test_the_checker_imports_nothing_from_brain():
    code = "import sys, benchmarks.soak.checker; sys.exit('brain' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=PROJECT, check=True)
