"""Listening on loopback until told to stop."""

import errno
import gc
import os
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from brain.commands.registry import all_tools
from brain.commands.support.sources import stop_on_signals
from brain.core.errors import BadInput, CannotEvaluate
from brain.web.app import create_app
from brain.web.fetcher import Fetcher
from brain.workspace.identity import SESSION_VARIABLE
from brain.workspace.workspace import Workspace

_LOOPBACK = "127.0.0.1"
_LAST_PORT = 65535
_ANOTHER_PORT = "Choose another with --port; 0 picks a free one."


class _QuietHandler(WSGIRequestHandler):
    timeout = 60  # or an idle connection would keep its thread for ever

    def log(self, type: str, message: str, *args: Any) -> None:
        """Nothing: a request line may hold the token."""


def serve(port: int, announce: Callable[[str], None], *, allows_answers: bool = False) -> None:
    """Serve the current folder's repository until SIGINT or SIGTERM. It takes over the process."""
    Workspace.open()  # outside a repository, fail here and not on the page
    all_tools()  # imported now, so that the first requests do not race to do it
    gc.freeze()  # each request ends with a collection, which need not visit those modules
    token, fetcher, stop = secrets.token_urlsafe(32), Fetcher(), stop_on_signals()
    # The page is a human's: the tool policy of this worktree's agent must not apply to it.
    os.environ[SESSION_VARIABLE] = f"ui-{secrets.token_hex(6)}"
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        app = create_app(port, token, fetcher, allows_answers=allows_answers)
        server = make_server(
            _LOOPBACK, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            announce(f"http://{_LOOPBACK}:{port}/?token={token}")
            while not stop.wait(0.2):  # a signal that another thread takes does not wake this one
                pass
        finally:
            server.shutdown()
            fetcher.finish()


def _listen(port: int) -> socket.socket:
    """Werkzeug would print its own message and exit."""
    if not 0 <= port <= _LAST_PORT:
        hint = f"Use a number up to {_LAST_PORT}; 0 picks a free one."
        raise BadInput("bad-port", f"there is no port {port}", hint)
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput("port-in-use", f"port {port} is in use", _ANOTHER_PORT) from None
        message = f"cannot listen on port {port} ({error.strerror})"
        raise CannotEvaluate("cannot-listen", message, _ANOTHER_PORT) from None
