"""Telling from git's words whether a remote said no, had a passing fault, or was never reached."""

import re

from brain.core.errors import CannotEvaluate, Denied, Refused, Unreachable
from brain.git.process import GitOutput

_LOST_RACE = (
    r"stale info|fetch first|non-fast-forward|failed to (update ref|lock)|cannot lock ref"
    r"|incorrect old value|reference already exists|reference does not exist"
)
_PASSING_FAULT = (
    r"(?i)internal (server )?error|fatal error in commit_refs|internal api unreachable"
    r"|bad gateway|(service|temporarily) unavailable|gateway time-?out|too many requests"
    r"|(returned error:|HTTP) (429|5\d\d)|unpacker error|\[remote failure\]"
)
_DENIED = (
    r"(?i)authentication failed|permission.*denied|access denied|not authori[sz]ed|read.only"
    r"|could not read (username|password)|returned error: 40[1-4]|repository.* not found"
    r"|host key verification failed|not allowed|dubious ownership"
)
_FAILED_SIGN_IN = (
    r"(?i)permission denied \(|authentication fail|host key verification failed"
    r"|could not read (username|password)|returned error: 401"
)
_LOCAL_TROUBLE = (
    r"(?i)cannot lock ref|no space left|out of diskspace|disk quota|read-only file system"
    r"|mismatched algorithms|hash algorithm"
)
_MOST_CHARACTERS = 1000


class LostRace(Exception):
    """The branch was not where we expected it."""


class Rejected(Denied):
    """The remote let us in, and then turned the push down."""


def is_passing_fault(result: GitOutput) -> bool:
    return bool(result.code and re.search(_PASSING_FAULT, result.err))


def is_failed_sign_in(result: GitOutput) -> bool:
    return bool(result.code and re.search(_FAILED_SIGN_IN, result.err))


def push_failure(remote: str, reason: str, result: GitOutput) -> Exception:
    """`reason` is git's verdict on the ref, if the push got that far."""
    said = " ".join(filter(None, [reason, _explanation(result)]))
    if reason and re.search(_PASSING_FAULT, said):
        return unreachable(remote, f"it could not store the push: {said}")
    if re.search(_LOST_RACE, reason):
        return LostRace(_explanation(result) or reason)
    if "rejected" in reason:
        hint = "Meet that rule, or exempt the ledger's branch from it. `brain doctor` tries again."
        if re.search(r"(?i)\b(un)?sign(ed|ature|ing)", said):
            hint += " With `commit.gpgsign` set, git-brain signs its commits as git does."
        return Rejected("remote-refused", f"the remote {remote} refused: {said}", hint)
    return failure(remote, result)


def hook_refusal(result: GitOutput) -> Refused:
    said = " ".join(f"{result.text} {result.err}".partition("error: failed to push")[0].split())
    message = (
        f"this clone's pre-push hook refused: {said[-_MOST_CHARACTERS:] or 'it gave no reason'}"
    )
    return Refused("hook-refused", message, "Mend what the hook reports, and try again.")


def failure(remote: str, result: GitOutput) -> CannotEvaluate:
    explanation = _explanation(result)
    if re.search(_LOCAL_TROUBLE, result.err):
        return CannotEvaluate("git-failed", explanation, "Mend what git reports, and retry.")
    if re.search(_DENIED, result.err) and not is_passing_fault(result):
        return Denied(
            "remote-refused",
            f"the remote {remote} refused: {explanation}",
            "Check that you may push the ledger's branch, and that git can sign in without a "
            "terminal (a credential helper, an askpass program or an SSH agent).",
        )
    return unreachable(remote, explanation)


def unreachable(remote: str, reason: str) -> Unreachable:
    return Unreachable(
        "remote-unreachable",
        f"the remote {remote} is unreachable: {reason}",
        "Check the connection, then run `brain sync`.",
    )


def _explanation(result: GitOutput) -> str:
    """All that the host said, without the empty lines and rules that frame it; then git's cause."""
    lines = [line.strip() for line in result.err.splitlines()]
    hosts = [line.removeprefix("remote:").strip() for line in lines if line.startswith("remote:")]
    gits = [
        line.removeprefix("fatal: ")
        for line in lines
        if line and not line.startswith("remote:") and "failed to push some refs" not in line
    ]
    told = "; ".join([*(line for line in hosts if re.search(r"\w", line)), *gits[:2]])
    return re.sub(r"//[^/@\s]+@", "//", told)[:_MOST_CHARACTERS]
