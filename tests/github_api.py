"""A stand-in for the part of GitHub's REST API that git-brain calls, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "ghs_SECRET"
REPOSITORY = "team/service"
PAGE = 2


class GitHubApi:
    def __init__(self):
        self.pulls, self.runs, self.rules = [], [], {}
        self.reviews = {}
        """By the number of their pull request."""
        self.reruns, self.calls = [], []
        self.refusals = []
        """(status, headers) for the next requests, and perhaps a message."""
        self.rerun_refusal = None
        """(status, message) for every request to start a run again."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "GITHUB_API_URL": self.url,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": REPOSITORY,
        }
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def open_pull(self, sha, conclusion, path=".github/workflows/brain-check.yml", base="main"):
        """With one finished run, which is returned."""
        head = {"sha": sha, "repo": {"full_name": "outsider/service"}}
        self.pulls.append({"number": len(self.pulls) + 1, "head": head, "base": {"ref": base}})
        self.pulls[-1]["user"] = {"login": "author"}
        run = {"id": 100 + len(self.runs), "head_sha": sha, "path": path, "conclusion": conclusion}
        self.runs.append(run)
        return run

    def review(self, login, commit, state="APPROVED", number=1):
        review = {"user": {"login": login}, "state": state, "commit_id": commit}
        self.reviews.setdefault(number, []).append(review)
        for pull in (each for each in self.pulls if each["number"] == number):
            pull["updated_at"] = f"after {len(self.reviews[number])} reviews"
        return review

    def serve(self, method, target, authorization, body):
        parts = urlsplit(target)
        path, query = parts.path.removeprefix(f"/repos/{REPOSITORY}/"), dict(parse_qsl(parts.query))
        self.calls.append(path)
        if authorization != f"Bearer {TOKEN}":
            return 401, {}, {"message": "Bad credentials"}
        if self.refusals:
            status, headers, message, *_ = *self.refusals.pop(0), f"Not now, {TOKEN}"
            return status, headers, {"message": message}
        return self.answer(method, parts, path, query, body)

    def answer(self, method, parts, path, query, body):
        if method == "POST" and self.rerun_refusal:
            return self.rerun_refusal[0], {}, {"message": self.rerun_refusal[1]}
        if path.startswith("pulls/") and not path.endswith("/reviews"):
            found = [pull for pull in self.pulls if path == f"pulls/{pull['number']}"]
            return (200, {}, found[0]) if found else (404, {}, {"message": "Not Found"})
        if method == "POST":
            self.reruns.append(int(path.removeprefix("actions/runs/").removesuffix("/rerun")))
            return 201, {}, {}
        items = (
            self.pulls
            if path == "pulls"
            else self.rules.get(path.removeprefix("rules/branches/"), [])
        )
        if path.endswith("/reviews"):
            items = self.reviews.get(int(path.split("/")[1]), [])
        if path == "actions/runs":
            items = [run for run in self.runs if run["head_sha"] == query["head_sha"]]
        page = int(query.get("page", 1))
        following = f'<{self.url}{parts.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        headers = {"Link": following} if len(items) > page * PAGE else {}
        items = items[(page - 1) * PAGE : page * PAGE]
        return 200, headers, {"workflow_runs": items} if path == "actions/runs" else items


def _handler_for(api):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            status, headers, body = api.serve(
                self.command, self.path, self.headers["Authorization"], sent
            )
            data = json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(data)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        do_POST = do_PUT = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    return Handler
