"""Durations and instants. Both are stored as seconds; instants count from the Unix epoch."""

import re
import time

from brain.core.errors import BadInput

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {"h": HOUR, "m": MINUTE, "s": 1}
_PART = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([hms]) ?"


def parse_duration(text: str) -> float:
    cleaned = text.strip().lower()
    seconds = 0.0
    if re.fullmatch(f"(?:{_PART})+", cleaned):
        seconds = sum(float(count) * _UNITS[unit] for count, unit in re.findall(_PART, cleaned))
    if seconds <= 0:
        raise BadInput(
            "bad-duration",
            f"{text!r} is not a duration",
            "Give a positive number with s, m or h, such as 45s, 90m or 1h30m.",
        )
    return seconds


def format_duration(seconds: float) -> str:
    if seconds < MINUTE:
        return f"{round(seconds)}s"
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    return "".join(f"{count}{unit}" for count, unit in ((hours, "h"), (minutes, "m")) if count)


def iso(instant: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(instant))


def utc(instant: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(instant))


def relative(instant: float, present: float) -> str:
    gap = format_duration(abs(instant - present))
    return f"in {gap}" if instant > present else f"{gap} ago"
