"""`git http-backend` on loopback, behind a password, with latency and faults on demand."""

import base64
import contextlib
import subprocess
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.sandbox import Sandbox

PASSWORD = "loopback-only"
UNREACHABLE, HANG = "unreachable remote", "hanging remote"
LOST_ANSWER, LATE_PUSH = "push landed, answer lost", "push held past the time-out"


class GitServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, box: Sandbox) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.box = box
        self.latency = 0.0
        """Seconds added once to each fetch or push."""
        self.stall = 0.0
        """How long a hang lasts, or a late push is held."""
        self.next_calls: dict[str, deque[str]] = defaultdict(deque)
        self.next_pushes: dict[str, deque[str]] = defaultdict(deque)
        """By user, the faults that its coming calls, or pushes, will meet."""
        self.seen: list[str] = []

    def url(self, user: str, repository: str) -> str:
        """The path names the user too, so that an outage can strike before the sign-in."""
        return f"http://{user}:{PASSWORD}@127.0.0.1:{self.server_port}/{user}/{repository}"

    def counts(self) -> Counter[str]:
        """Of `fetch`, `push`, and each fault that fired."""
        return Counter(self.seen)

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients get killed in mid-request."""


class _Handler(BaseHTTPRequestHandler):
    server: GitServer

    def do_GET(self) -> None:
        server = self.server
        body = self._body()
        _, user, target = self.path.split("/", 2)
        credentials = self.headers.get("Authorization", "").removeprefix("Basic ")
        if base64.b64decode(credentials).decode() != f"{user}:{PASSWORD}":
            if outage := _take(server.next_calls[user]):
                server.seen.append(outage)
                time.sleep(server.stall if outage == HANG else 0)
                return
            self._answer(b'Status: 401\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        if self.command == "GET":  # each run of git opens with one
            server.seen.append("push" if "receive-pack" in self.path else "fetch")
            time.sleep(server.latency)
        is_push = self.path.endswith("/git-receive-pack") and body != b"0000"
        fault = _take(server.next_pushes[user]) if is_push else ""
        if fault == LATE_PUSH:
            server.seen.append(fault)
            time.sleep(server.stall)
        answer = self._run_backend(user, target, body)
        if fault == LOST_ANSWER and b"ok refs/" in answer:
            server.seen.append(fault)
            return
        if fault == LOST_ANSWER:  # this one lost its race, so wait for one that lands
            server.next_pushes[user].appendleft(fault)
        self._answer(answer)

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(chunks)

    def _run_backend(self, user: str, target: str, body: bytes) -> bytes:
        path, _, query = f"/{target}".partition("?")
        env = self.server.box.env | {
            "GIT_PROJECT_ROOT": str(self.server.box.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": user,
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        command = ("git", "http-backend")
        return subprocess.run(command, input=body, env=env, capture_output=True).stdout

    def _answer(self, cgi_output: bytes) -> None:
        head, _, body = cgi_output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self.send_response(int(headers.pop("Status", "200")[:3]))
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _take(faults: deque[str]) -> str:
    with contextlib.suppress(IndexError):
        return faults.popleft()
    return ""


@contextlib.contextmanager
def git_server(box: Sandbox) -> Iterator[GitServer]:
    """Serves every repository of the sandbox."""
    box.env["no_proxy"] = "127.0.0.1"
    with GitServer(box) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
