"""Talking to a remote without a terminal, hooks, or any trace in the user's own refs."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence

from brain.core.records import EMPTY
from brain.git import partial
from brain.git.authoring import NO_PASSPHRASE_PROMPT
from brain.git.network import errors, refusals
from brain.git.objects import is_object_id
from brain.git.process import GitOutput
from brain.git.repository import FETCHED, Repository

# The user's remote under another name and without its refspecs, so that no remote-tracking
# branch moves: that would race with their `git fetch` and weaken their --force-with-lease.
_ALIAS = "git-brain"
_COPIED_SETTINGS = (
    "url",
    "pushurl",
    "proxy",
    "proxyauthmethod",
    "receivepack",
    "uploadpack",
    "vcs",
)
# An askpass program stays: editors sign git in through one. The time-out ends one that waits.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_QUIET_FETCH = (
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
    "--no-recurse-submodules",
    "--refmap=",
)
_NO_SUCH_COMMIT = r"not our ref|unadvertised object"
_PAUSES_BEFORE_RETRYING = (0.2, 1.0)
_PATIENCE_FOR_HISTORY = 20
"""A host may count objects for long before it sends any."""


class Remote:
    def __init__(self, repo: Repository, name: str, timeout: float) -> None:
        self.name = name
        self._repo = repo
        self.timeout = timeout

    def fetch(self, branch: str) -> str | None:
        """The branch's tip, now in this clone, or None if the remote has no such branch."""
        ref = FETCHED + branch
        result = self._fetch(f"+refs/heads/{branch}:{ref}")
        if "couldn't find remote ref" in result.err:
            return None
        self._require(result)
        return self._repo.objects.commit(ref)

    def fetch_commits(self, oids: Iterable[str]) -> set[str]:
        """Those that this clone lacks, as far as possible. Returns those that the remote lacks."""
        valid = {oid for oid in oids if is_object_id(oid)}
        here = {oid for oid in valid if self._repo.objects.commit(oid)}
        missing = sorted(valid - here) + partial.cut_short(self._repo, sorted(here))
        if not missing or not (result := self._fetch(*missing)).code:
            return set()
        if len(missing) > 1:  # one that was never pushed fails them all
            return {oid for oid in missing if self.fetch_commits([oid])}
        return set(missing) if re.search(_NO_SUCH_COMMIT, result.err) else set()

    def fetch_objects(self, oids: Sequence[str]) -> None:
        """What a partial clone has left out, in one request instead of one for each object."""
        if oids:
            # Told which commits we have, the remote would take it that we have their files.
            settings = {"fetch.negotiationAlgorithm": "noop"}
            self._require(self._fetch(*oids, settings=settings))

    def deepen(self, branch: str, commits: int | None) -> None:
        """Add history to a shallow clone: that many commits, or all."""
        amount = "--unshallow" if commits is None else f"--deepen={commits}"
        refspec = f"+refs/heads/{branch}:{FETCHED}{branch}"
        self._require(self._fetch(refspec, depth=amount))

    def unshallow(self, commits: Sequence[str], branch: str) -> None:
        """The history behind these commits; or, if the remote lacks one, behind the branch."""
        if self._fetch(*commits, depth="--unshallow").code:
            self.deepen(branch, None)

    def heads(self) -> dict[str, str]:
        lines = (
            line.partition("\trefs/heads/") for line in self._list("--heads", _ALIAS).split("\n")
        )
        return {name: oid for oid, _, name in lines if name}

    def default_branch(self) -> str:
        match = re.search(r"^ref: refs/heads/(\S+)", self._list("--symref", _ALIAS, "HEAD"), re.M)
        return match[1] if match else ""

    def swap(self, branch: str, old: str | None, new: str, *, may_sign: bool = False) -> None:
        """Move the branch only if it is still at `old`. A plain push would accept a rewind."""
        ref = f"refs/heads/{branch}"
        signs = may_sign and self._repo.setting("push.gpgsign") not in ("", "false")
        result = self._run(
            "push",
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            *([] if signs else ["--no-signed"]),
            "--recurse-submodules=no",
            f"--force-with-lease={ref}:{old or ''}",
            _ALIAS,
            f"{new}:{ref}",
            env=NO_PASSPHRASE_PROMPT if signs else EMPTY,
        )
        verdict = _verdict_on(ref, result)
        if not verdict or verdict.startswith("!"):
            raise errors.push_failure(self.name, verdict.rpartition("\t")[2], result)

    def push(self, branch: str, commit: str, *, replacing: str = "") -> None:
        """Unlike our other pushes, this is the user's: it runs their hooks, and so Git LFS."""
        ref = f"refs/heads/{branch}"
        lease = [f"--force-with-lease={ref}:{replacing}"] if replacing else []
        options = ("--porcelain", "--no-follow-tags", *lease, self.name, f"{commit}:{ref}")
        result = self._run("push", *options, patience=_PATIENCE_FOR_HISTORY, with_hooks=True)
        verdict = _verdict_on(ref, result)
        if not verdict and "failed to push some refs" in result.err and "fatal:" not in result.err:
            raise errors.hook_refusal(result)
        if not verdict or verdict.startswith("!"):
            raise errors.push_failure(self.name, verdict.rpartition("\t")[2], result)

    def _list(self, *args: str) -> str:
        return self._require(self._read("ls-remote", *args)).text

    def _fetch(
        self, *wanted: str, depth: str = "", settings: Mapping[str, str] = EMPTY
    ) -> GitOutput:
        options = (*_QUIET_FETCH, depth) if depth else _QUIET_FETCH
        patience = _PATIENCE_FOR_HISTORY if depth else 1
        with self._repo.ref_locks.noting_a_write():
            return self._read(
                "fetch", *options, _ALIAS, *wanted, settings=settings, patience=patience
            )

    def _read(
        self, *args: str, settings: Mapping[str, str] = EMPTY, patience: int = 1
    ) -> GitOutput:
        """Unlike a push, this can simply be repeated."""
        for pause in _PAUSES_BEFORE_RETRYING:
            result = self._run(*args, settings=settings, patience=patience)
            # The fetch of a killed writer may outlive it, and hold the ref for a moment.
            if not (errors.is_passing_fault(result) or "cannot lock ref" in result.err):
                return result
            time.sleep(pause)
        return self._run(*args, settings=settings, patience=patience)

    def _run(
        self,
        *args: str,
        settings: Mapping[str, str] = EMPTY,
        env: Mapping[str, str] = EMPTY,
        patience: int = 1,
        with_hooks: bool = False,
    ) -> GitOutput:
        """The time-out is on silence: a download goes on for as long as data arrives."""
        git, timeout = self._repo.git, self.timeout * patience
        own = {} if with_hooks else {**self._repo.without_hooks(), **self._alias()}
        configured = git.configured_with({**own, **settings})
        # Git copies what it receives to this file. Its progress meter is silent for small packs.
        with tempfile.NamedTemporaryFile(prefix="brain-") as received:

            def has_received_more() -> bool:
                size = os.fstat(received.fileno()).st_size
                received.truncate(0)
                return size > 0

            env = {**_NO_PROMPTS, **configured, **env, "GIT_TRACE_PACKFILE": received.name}
            try:
                done = git.attempt(*args, env=env, timeout=timeout, is_advancing=has_received_more)
            except subprocess.TimeoutExpired:
                refusals.note(self._repo, refusals.EVERYTHING, refusals.SILENCE)
                raise errors.unreachable(self.name, f"no answer in {timeout:g}s") from None
        what = refusals.PUSHES if args[0] == "push" else refusals.EVERYTHING
        if errors.is_failed_sign_in(done):
            refusals.note(self._repo, what, refusals.SIGN_IN)
        elif not done.code:
            refusals.forget(self._repo, what)
        return done

    def _alias(self) -> dict[str, str]:
        settings = {}
        for setting in _COPIED_SETTINGS:
            values = [v for key, v in self._repo.config if key == f"remote.{self.name}.{setting}"]
            if values:
                settings[f"remote.{_ALIAS}.{setting}"] = values[0 if "url" in setting else -1]
        return settings

    def _require(self, result: GitOutput) -> GitOutput:
        if result.code:
            raise errors.failure(self.name, result)
        return result


def _verdict_on(ref: str, pushed: GitOutput) -> str:
    return next((line for line in pushed.text.split("\n") if f":{ref}\t" in line), "")
