"""Progress on standard error, for loops that turn out to be long."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

_QUIET_FOR = 1.5
_BETWEEN_LINES = 5.0


def track(items: Sequence[T], label: str) -> Iterator[T]:
    """A bar on a terminal; elsewhere, a line now and then."""
    due = time.monotonic() + _QUIET_FOR
    for done, item in enumerate(items):
        if time.monotonic() > due:
            if sys.stderr.isatty():
                yield from _with_bar(items, done, label)
                return
            print(f"{label}: {done:,} of {len(items):,}", file=sys.stderr, flush=True)
            due = time.monotonic() + _BETWEEN_LINES
        yield item


def _with_bar(items: Sequence[T], done: int, label: str) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=len(items), completed=done)
        for item in items[done:]:
            yield item
            bar.advance(task)
