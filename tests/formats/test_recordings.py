"""What an earlier release stored opens whole, and what it printed is still printed."""

import json
from pathlib import Path

import pytest

from tests.formats.record import read, restore

RECORDINGS = sorted(path.parent for path in Path(__file__).parent.glob("*/readings.json"))
WORDING = ("message", "hint", "evidence", "next")


def assert_still_there(then, now):
    """Keys may be added, and prose reworded."""
    if isinstance(then, dict):
        for key in then:
            assert key in now
            if key not in WORDING:
                assert_still_there(then[key], now[key])
    elif isinstance(then, list):
        for pair in zip(then, now, strict=True):
            assert_still_there(*pair)
    else:
        assert now == then


def test_the_first_format_is_recorded():
    assert RECORDINGS[0].name == "format-1"


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.name)
def test_a_recording_opens_whole_and_takes_a_write(world, recording):
    readings = json.loads((recording / "readings.json").read_text())
    reader, at = restore(world, recording), readings.pop("at")
    for command, then in readings.items():
        assert_still_there(then, read(reader, command, at))
    read(reader, "claim new/", at)
    assert (
        len(read(reader, "status", at)["claims"]) == len(readings["status --no-sync"]["claims"]) + 1
    )
