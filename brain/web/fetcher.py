"""Keeping this clone's copy of the ledger fresh while someone looks, without sending anything."""

import math
import threading
import time

from brain.commands.support.report import Report
from brain.core import clock, times
from brain.core.errors import Denied, Unreachable, explain
from brain.core.findings import WARNING
from brain.git.network.remote import Remote
from brain.git.repository import FETCHED
from brain.ledger.lock import locked
from brain.work.branches import learn_branches
from brain.workspace.workspace import Workspace

_PAUSE = 5.0
_PAUSE_AFTER_FAILURE = 30.0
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
            if remote := workspace.upstream.remote():
                _catch_up(workspace, remote)
        except Exception as error:
            warning = explain(error).finding._replace(severity=WARNING)
            is_offline = isinstance(error, (Unreachable, Denied))
            state = "offline" if is_offline else "error"
            self._report = Report(known | {"state": state}, findings=[warning])
            pause = _PAUSE_AFTER_FAILURE if is_offline else _PAUSE
        else:
            live = {"state": "live", "fetched_at": times.iso(clock.now())}
            self._report = Report(known | (live if known["remote"] else {"state": "local"}))
        self._due = time.monotonic() + pause


class _Listed(Remote):
    """A remote whose branches are here already."""

    heads_seen: dict[str, str]

    def fetch(self, branch: str) -> str | None:
        return self.heads_seen.get(branch)


def _catch_up(workspace: Workspace, remote: Remote) -> None:
    """The clone's lock is taken only after the network, so that no command waits behind a page."""
    repo, refs, default = workspace.repo, workspace.ledger.refs, workspace.upstream.branch

    def known() -> tuple[str | None, ...]:
        return refs.confirmed(), repo.objects.commit(FETCHED + default)

    before, listed = known(), _Listed(repo, remote.name, remote.timeout)
    listed.heads_seen = heads = learn_branches(workspace, remote)
    if not all(repo.objects.commit(heads[name]) for name in {refs.branch, default} & heads.keys()):
        raise Unreachable("remote-unreachable", f"{remote.name} did not send its branches")
    refs.download(listed)
    with locked(repo):
        if known() != before:  # a command has learnt something newer
            return
        refs.fetch(listed)
        if heads.get(default, before[1]) != before[1]:
            repo.set_ref(FETCHED + default, heads[default])
