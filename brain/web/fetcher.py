"""Keeping this clone's copy of the ledger fresh while someone looks, without sending anything."""

import math
import threading
import time

from brain.commands.support.report import Report
from brain.core import clock, times
from brain.core.errors import explain
from brain.core.findings import WARNING
from brain.workspace.workspace import Workspace

_PAUSE = 5.0
_PAUSE_AFTER_FAILURE = 30.0
"""Longer, since a fetch holds the clone's lock and agents' writes wait behind its time-out."""
_PATIENCE_AT_EXIT = 3.0


class Fetcher:
    """Fetches in the background, so that a slow remote delays no request."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._due = -math.inf
        self._report = Report({"state": "connecting", "remote": None, "fetched_at": None})

    def report(self) -> Report:
        return self._report

    def start_if_due(self) -> None:
        with self._lock:
            if time.monotonic() >= self._due:
                self._due = math.inf
                self._thread = threading.Thread(target=self._fetch, daemon=True)
                self._thread.start()

    def finish(self) -> None:
        with self._lock:
            thread = self._thread
        if thread:
            thread.join(_PATIENCE_AT_EXIT)

    def _fetch(self) -> None:
        known, pause = dict(self._report.data), _PAUSE
        try:
            workspace = Workspace.open()
            known["remote"] = workspace.upstream.remote_name
            workspace.ledger.fetch()
            workspace.fetch_default_branch()
        except Exception as error:
            warning = explain(error).finding._replace(severity=WARNING)
            self._report = Report(known | {"state": "offline"}, findings=[warning])
            pause = _PAUSE_AFTER_FAILURE
        else:
            live = {"state": "live", "fetched_at": times.iso(clock.now())}
            self._report = Report(known | (live if known["remote"] else {"state": "local"}))
        self._due = time.monotonic() + pause
