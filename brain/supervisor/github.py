"""The few calls to GitHub's REST API that git-brain makes. The token goes to one address only."""

import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import requests

from brain.core.errors import CannotEvaluate
from brain.core.records import Json, field

_TIMEOUT = (4.0, 15.0)
_TRIES = 3
_LONGEST_WAIT = 60.0
_MOST_PAGES = 50


class GitHubError(CannotEvaluate):
    def __init__(self, problem: str, *, is_outage: bool) -> None:
        self.is_outage = is_outage
        hint = "The token needs `actions: write` and `pull-requests: read`."
        super().__init__("github-failed", problem, "Try again later." if is_outage else hint)


class GitHub:
    def __init__(
        self, api: str, repository: str, token: str, pause: Callable[[float], object]
    ) -> None:
        self.repository = repository
        self._api = api.rstrip("/")
        self._token = token
        self._pause = pause
        self._http = requests.Session()

    @classmethod
    def from_environment(cls, pause: Callable[[float], object] = time.sleep) -> "GitHub | None":
        token, repository = (
            os.environ.get(f"GITHUB_{n}", "").strip() for n in ("TOKEN", "REPOSITORY")
        )
        if not (token and re.fullmatch(r"[\w.-]+/[\w.-]+", repository)):
            return None
        return cls(
            os.environ.get("GITHUB_API_URL") or "https://api.github.com", repository, token, pause
        )

    def listing(self, path: str, key: str = "", **query: str) -> Iterator[Json]:
        """Every item of every page. `key` names the list, if the answer wraps it."""
        url, parameters = self._url(path), query | {"per_page": "100"}
        for _ in range(_MOST_PAGES):
            response = self._request("GET", url, parameters)
            page = _json(response)
            items = field(page, key, list) if key else page
            if not isinstance(items, list):
                raise GitHubError(f"the answer to {path} is not GitHub's", is_outage=True)
            yield from (item for item in items if isinstance(item, dict))
            url, parameters = response.links.get("next", {}).get("url", ""), {}
            if not url.startswith(f"{self._api}/"):
                return

    def post(self, path: str) -> None:
        self._request("POST", self._url(path), {})

    def _url(self, path: str) -> str:
        return f"{self._api}/repos/{self.repository}/{path}"

    def _request(self, method: str, url: str, parameters: dict[str, str]) -> requests.Response:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/vnd.github+json",
        }
        tries = 0
        while True:
            tries += 1
            try:
                response = self._http.request(
                    method,
                    url,
                    params=parameters,
                    headers=headers,
                    timeout=_TIMEOUT,
                    allow_redirects=False,
                )
            except (OSError, ValueError) as error:  # its text could quote the token
                problem = f"GitHub did not answer ({type(error).__name__})"
                raise GitHubError(problem, is_outage=True) from None
            if response.status_code < 300:
                return response
            wait = _wait_before_retry(response, tries)
            if wait is None or wait > _LONGEST_WAIT or tries == _TRIES:
                said = field(_json(response), "message", str).replace(self._token, "<token>")
                problem = f"GitHub answered {response.status_code} {said[:200]}".strip()
                raise GitHubError(problem, is_outage=wait is not None)
            self._pause(wait)


def _wait_before_retry(response: requests.Response, tries: int) -> float | None:
    """None if trying again would not help."""
    status, headers = response.status_code, response.headers
    if status in (403, 429) and headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if status in (403, 429) and headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 1.0)
    return _LONGEST_WAIT if status == 429 else tries / 2 if status >= 500 else None


def _json(response: requests.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None
