"""The few calls to GitHub's REST API that git-brain makes. The token goes to one address only."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterator
from enum import Enum
from typing import Any, Self

import requests

from brain.core.errors import CannotEvaluate
from brain.core.records import Json, field
from brain.github.origins import REPOSITORY

_TIMEOUT = (4.0, 15.0)
_TRIES = 3
_LONGEST_WAIT = 60.0
_MOST_PAGES = 50


class Cause(Enum):
    """Why a call failed, with the next step. GitHub answers 403 for most of these."""

    OUTAGE = "Try again later."
    RATE_LIMIT = "The rate limit is spent. Try again later."
    BAD_TOKEN = "GITHUB_TOKEN is wrong or has expired. Set a valid one."
    PERMISSION = "The token needs `{needs}`."
    PLAN = "Make the repository public, or move it to GitHub Pro, Team or Enterprise."
    MOVED = "The repository was renamed or moved. Set GITHUB_REPOSITORY to its present name."
    NOT_FOUND = (
        "It was deleted, or GITHUB_REPOSITORY is wrong, or the token cannot see that repository."
    )
    RUNNING = "Nothing is needed: the next pass looks at the result of that run."
    OTHER = "Mend what GitHub reports, then try again."


_CAUSE_BY_WORDS = {
    "rate limit": Cause.RATE_LIMIT,
    "not accessible by|must have .* (rights|access)": Cause.PERMISSION,
    "upgrade to github": Cause.PLAN,
    "already running": Cause.RUNNING,
}


class GitHubError(CannotEvaluate):
    def __init__(self, problem: str, cause: Cause, needs: str = "") -> None:
        self.cause = cause
        super().__init__("github-failed", problem, cause.value.format(needs=needs))

    @classmethod
    def strange_answer(cls, path: str) -> Self:
        return cls(f"the answer to {path} is not GitHub's", Cause.OUTAGE)

    @property
    def is_outage(self) -> bool:
        return self.cause in (Cause.OUTAGE, Cause.RATE_LIMIT)


class GitHub:
    """Each call says which permission it `needs`, for when that is what it lacks."""

    def __init__(
        self, api: str, repository: str, token: str, pause: Callable[[float], object]
    ) -> None:
        self.repository = repository
        self._api = api.rstrip("/")
        self._token = token
        self.pause = pause
        self._http = requests.Session()
        self._http.headers["Authorization"] = f"Bearer {token}"
        self._http.headers["Accept"] = "application/vnd.github+json"

    @classmethod
    def from_environment(
        cls, pause: Callable[[float], object] = time.sleep, repository: str = ""
    ) -> "GitHub | None":
        token = os.environ.get("GITHUB_TOKEN", "").strip()
        repository = os.environ.get("GITHUB_REPOSITORY", "").strip() or repository
        api = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
        is_set = token and re.fullmatch(REPOSITORY, repository)
        return cls(api, repository, token, pause) if is_set else None

    def get(self, path: str, *, needs: str) -> Json:
        answer = _json(self._request("GET", self._url(path), {}, needs))
        if not isinstance(answer, dict):
            raise GitHubError.strange_answer(path)
        return answer

    def listing(self, path: str, key: str = "", *, needs: str, **query: str) -> Iterator[Json]:
        """Every item of every page. `key` names the list, if the answer wraps it."""
        url, parameters = self._url(path), query | {"per_page": "100"}
        for _ in range(_MOST_PAGES):
            response = self._request("GET", url, parameters, needs)
            page = _json(response)
            items = field(page, key, list) if key else page
            if not isinstance(items, list):
                raise GitHubError.strange_answer(path)
            yield from (item for item in items if isinstance(item, dict))
            url, parameters = response.links.get("next", {}).get("url", ""), {}
            if not url.startswith(f"{self._api}/"):
                return

    def post(self, path: str, *, needs: str) -> None:
        self._request("POST", self._url(path), {}, needs)

    def send(
        self, method: str, path: str, body: Json, *, needs: str, or_else: Collection[int] = ()
    ) -> tuple[int, Json]:
        """The status and the answer. A status in `or_else` is an answer too, and no failure."""
        response = self._request(method, self._url(path), {}, needs, body, or_else)
        return response.status_code, answer if isinstance(answer := _json(response), dict) else {}

    def mutate(self, query: str, variables: Json, *, needs: str) -> str:
        """Through GraphQL. Returns why it was refused, or nothing."""
        url, body = (
            f"{self._api.removesuffix('/v3')}/graphql",
            {"query": query, "variables": variables},
        )
        errors = field(_json(self._request("POST", url, {}, needs, body)), "errors", list)
        return "; ".join(field(error, "message", str) or "no reason given" for error in errors)

    @property
    def is_gitea(self) -> bool:
        """Or Forgejo. Both answer most of GitHub's calls, but merge in their own way."""
        return self._api.endswith("/api/v1")

    def _url(self, path: str) -> str:
        return f"{self._api}/repos/{self.repository}/{path}"

    def _request(
        self,
        method: str,
        url: str,
        parameters: dict[str, str],
        needs: str,
        body: Json | None = None,
        or_else: Collection[int] = (),
    ) -> requests.Response:
        tries = 0
        while True:
            tries += 1
            try:
                response = self._http.request(
                    method,
                    url,
                    params=parameters,
                    json=body,
                    timeout=_TIMEOUT,
                    allow_redirects=False,
                )
            except (OSError, ValueError) as error:  # its text could quote the token
                problem = f"GitHub did not answer ({type(error).__name__})"
                raise GitHubError(problem, Cause.OUTAGE) from None
            if response.status_code < 300 or response.status_code in or_else:
                return response
            wait = _wait_before_retry(response, tries)
            if wait is None or wait > _LONGEST_WAIT or tries == _TRIES:
                said = field(_json(response), "message", str) or response.reason or ""
                said = said.replace(self._token, "<token>")[:300]
                problem = f"GitHub answered {response.status_code} {said}".strip()
                raise GitHubError(problem, _cause(response.status_code, said, wait), needs)
            self.pause(wait)


def _cause(status: int, said: str, wait: float | None) -> Cause:
    if status >= 500:
        return Cause.OUTAGE
    if wait is not None:
        return Cause.RATE_LIMIT
    if status < 400:
        return Cause.MOVED
    for words, cause in _CAUSE_BY_WORDS.items():
        if re.search(words, said, re.IGNORECASE):
            return cause
    return {401: Cause.BAD_TOKEN, 404: Cause.NOT_FOUND}.get(status, Cause.OTHER)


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
