"""Talking to a remote without prompts, hooks, or any trace in the user's own refs."""

import re
from collections.abc import Iterable, Sequence

from brain.core.errors import CannotEvaluate, Denied, Unreachable
from brain.git.children import TimedOut
from brain.git.process import Result
from brain.git.repository import FETCHED, WITHOUT_HOOKS, Repository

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
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_QUIET_FETCH = (
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
    "--no-recurse-submodules",
    "--refmap=",
)
_DENIED = (
    r"(?i)authentication failed|permission.*denied|access denied|not authori[sz]ed|read.only"
    r"|could not read (username|password)|returned error: 40[1-4]|repository.* not found"
    r"|host key verification failed|not allowed|dubious ownership"
)
_LOCAL_TROUBLE = (
    r"(?i)cannot lock ref|no space left|out of diskspace|disk quota|read-only file system"
    r"|mismatched algorithms|hash algorithm"
)
_NO_SUCH_COMMIT = r"not our ref|unadvertised object"
_LOST_RACE = (
    r"stale info|fetch first|non-fast-forward|failed to (update ref|lock)|cannot lock ref"
    r"|incorrect old value|reference already exists|reference does not exist"
)


class LostRace(Exception):
    """The branch was not where we expected it."""


class Remote:
    def __init__(self, repo: Repository, name: str, timeout: float) -> None:
        self.name = name
        self._repo = repo
        self._timeout = timeout

    def fetch(self, branch: str) -> str | None:
        """The branch's tip, now in this clone, or None if the remote has no such branch."""
        ref = FETCHED + branch
        command = ("fetch", *_QUIET_FETCH, _ALIAS, f"+refs/heads/{branch}:{ref}")
        result = self._run(*command)
        if "cannot lock ref" in result.err:  # the fetch of a killed writer outlived it
            result = self._run(*command)
        if "couldn't find remote ref" in result.err:
            return None
        if result.code:
            raise self._failure(result)
        return self._repo.objects.commit(ref)

    def fetch_commits(self, oids: Iterable[str]) -> set[str]:
        """Those that this clone lacks, as far as possible. Returns those that the remote lacks."""
        valid = {oid for oid in oids if re.fullmatch("[0-9a-f]{40,64}", oid)}
        missing = sorted(oid for oid in valid if not self._repo.objects.commit(oid))
        if not missing or not (result := self._run("fetch", *_QUIET_FETCH, _ALIAS, *missing)).code:
            return set()
        if len(missing) > 1:  # one that was never pushed fails them all
            return {oid for oid in missing if self.fetch_commits([oid])}
        return set(missing) if re.search(_NO_SUCH_COMMIT, result.err) else set()

    def deepen(self, branch: str, commits: int | None) -> None:
        """Add history to a shallow clone: that many commits, or all."""
        amount = "--unshallow" if commits is None else f"--deepen={commits}"
        refspec = f"+refs/heads/{branch}:{FETCHED}{branch}"
        result = self._run("fetch", *_QUIET_FETCH, amount, _ALIAS, refspec, patience=20)
        if result.code:
            raise self._failure(result)

    def unshallow(self, commits: Sequence[str], branch: str) -> None:
        """The history behind these commits; or, if the remote lacks one, behind the branch."""
        if self._run("fetch", *_QUIET_FETCH, "--unshallow", _ALIAS, *commits, patience=20).code:
            self.deepen(branch, None)

    def heads(self) -> dict[str, str]:
        lines = (
            line.partition("\trefs/heads/") for line in self._list("--heads", _ALIAS).split("\n")
        )
        return {name: oid for oid, _, name in lines if name}

    def default_branch(self) -> str:
        match = re.search(r"^ref: refs/heads/(\S+)", self._list("--symref", _ALIAS, "HEAD"), re.M)
        return match[1] if match else ""

    def swap(self, branch: str, old: str | None, new: str) -> None:
        """Move the branch only if it is still at `old`. A plain push would accept a rewind."""
        ref = f"refs/heads/{branch}"
        result = self._run(
            "push",
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            "--no-signed",
            "--recurse-submodules=no",
            f"--force-with-lease={ref}:{old or ''}",
            _ALIAS,
            f"{new}:{ref}",
        )
        verdict = next((line for line in result.text.split("\n") if f":{ref}\t" in line), "")
        if verdict and not verdict.startswith("!"):
            return
        reason = verdict.rpartition("\t")[2]
        if re.search(_LOST_RACE, reason):
            raise LostRace(self._explanation(result) or reason)
        if "unpacker error" in reason:  # such as a full disk there, which is nobody's policy
            raise self._unreachable(f"it could not store the push: {self._explanation(result)}")
        if "rejected" in reason:
            raise self._refusal(f"{reason} {self._explanation(result)}".strip())
        raise self._failure(result)

    def _list(self, *args: str) -> str:
        result = self._run("ls-remote", *args)
        if result.code:
            raise self._failure(result)
        return result.text

    def _run(self, *args: str, patience: int = 1) -> Result:
        env, timeout = _NO_PROMPTS | self._alias(), self._timeout * patience
        try:
            return self._repo.git.attempt(*WITHOUT_HOOKS, *args, env=env, timeout=timeout)
        except TimedOut:
            raise self._unreachable(f"no answer in {timeout:g}s") from None

    def _alias(self) -> dict[str, str]:
        # Through the environment, because a URL may hold a password.
        count = int(self._repo.git.environment.get("GIT_CONFIG_COUNT") or 0)
        env = {}
        for setting in _COPIED_SETTINGS:
            values = [v for key, v in self._repo.config if key == f"remote.{self.name}.{setting}"]
            if values:
                env[f"GIT_CONFIG_KEY_{count}"] = f"remote.{_ALIAS}.{setting}"
                env[f"GIT_CONFIG_VALUE_{count}"] = values[0 if setting.endswith("url") else -1]
                count += 1
        return env | {"GIT_CONFIG_COUNT": str(count)}

    def _failure(self, result: Result) -> CannotEvaluate:
        explanation = self._explanation(result)
        if re.search(_LOCAL_TROUBLE, result.err):
            return CannotEvaluate("git-failed", explanation, "Mend what git reports, and retry.")
        if re.search(_DENIED, result.err):
            return self._refusal(explanation)
        return self._unreachable(explanation)

    def _refusal(self, reason: str) -> Denied:
        return Denied(
            "remote-refused",
            f"the remote {self.name} refused: {reason}",
            "Check that you may push the ledger's branch, and that git can sign in without a "
            "prompt (a credential helper or an SSH agent).",
        )

    def _unreachable(self, reason: str) -> Unreachable:
        return Unreachable(
            "remote-unreachable",
            f"the remote {self.name} is unreachable: {reason}",
            "Check the connection, then run `brain sync`.",
        )

    @staticmethod
    def _explanation(result: Result) -> str:
        lines = (line.strip() for line in result.err.splitlines())
        told = [line for line in lines if line and "failed to push some refs" not in line]
        return re.sub(r"//[^/@\s]+@", "//", "; ".join(told[:2]).replace("fatal: ", ""))
