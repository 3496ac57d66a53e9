"""The time of day. No rule reads it: each is told what time it is."""

import time


def now() -> float:
    return round(time.time(), 3)
