"""Whose signature counts, and checking one with `ssh-keygen -Y`."""

import base64
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from brain.config import policy_files
from brain.config.in_force import trusted_policy
from brain.config.policy import SIGNERS_FILE, Policy
from brain.config.upstream import Upstream
from brain.core import files
from brain.core.encoding import decode_leniently
from brain.core.errors import BadInput, CannotEvaluate
from brain.core.findings import ERROR, Finding
from brain.core.text import unix_newlines
from brain.git.process import GitOutput, to_bytes, to_text
from brain.git.repository import Repository
from brain.signatures.trust import SEALS

SSH_KEYGEN_MISSING = CannotEvaluate(
    "ssh-keygen-missing", "ssh-keygen was not found", "Install OpenSSH 8.9 or later."
)
_WORD = r'(?:"[^"]*"|[^\s"])+'
_SIGNER = rf"{_WORD}(?:\s+{_WORD})??\s+((?:ssh|ecdsa|sk)-\S+)\s+(\S+)(?:\s.*)?"


class Signers:
    def __init__(self, data: bytes, origin: str) -> None:
        self.text = unix_newlines(decode_leniently(data))
        self.origin = origin
        """Where the list is kept, for messages."""
        self._verdict = cache(self._verify)
        self._last_signer = ""

    def vouch_for(self, namespace: str, message: bytes, signature: str) -> bool:
        return bool(signature) and self._verdict(namespace, message, signature)

    def sealers(self) -> "Signers":
        """Without the keys that may only answer, which could otherwise enrol a stronger one."""
        lines = [line for line in self.text.split("\n") if _may_seal(line)]
        return Signers("\n".join(lines).encode(errors="replace"), self.origin)

    def keys(self) -> set[str]:
        matches = (re.fullmatch(_SIGNER, line.strip()) for line in self.text.split("\n"))
        return {match[2] for match in matches if match and not match[0].startswith("#")}

    def problems(self, path: str) -> Iterator[Finding]:
        """ssh-keygen skips a line that it cannot read, which would lock its owner out."""
        hint = "Write one signer a line: NAME, any options, then the public key (ssh-ed25519 ...)."
        lines = [line.strip() for line in self.text.split("\n")]
        listed = [(n, line) for n, line in enumerate(lines, 1) if line and line[0] != "#"]
        for number, line in listed:
            if not _names_a_key(line):
                yield Finding("bad-signers", ERROR, "this line names no signer", hint, path, number)
        if not listed:
            message = "nobody is listed, so nothing could ever be signed"
            yield Finding("bad-signers", ERROR, message, hint, path)

    def _verify(self, namespace: str, message: bytes, signature: str) -> bool:
        with tempfile.TemporaryDirectory(prefix="brain-") as folder:
            for name, text in (("signers", self.text), ("signature", signature)):
                files.write_atomically(f"{folder}/{name}", text.encode(errors="replace") + b"\n")
            common = ("-f", f"{folder}/signers", "-s", f"{folder}/signature")
            for name in self._candidates(common):
                if not _ssh_keygen(message, "verify", "-n", namespace, "-I", name, *common).code:
                    self._last_signer = name
                    return True
        return False

    def _candidates(self, common: tuple[str, ...]) -> Iterator[str]:
        # Most signatures are one person's, so trying them first halves the processes.
        yield from filter(None, [self._last_signer])
        yield from _ssh_keygen(b"", "find-principals", *common).text.splitlines()


def signers_in_force(repo: Repository, claimed: Policy) -> Signers | None:
    """From the default branch, never from the checkout. None if no signature is needed."""
    if pinned := pinned_signers(repo):
        return pinned
    upstream = Upstream(repo, trusted_policy(repo, claimed))
    if tip := upstream.tip() or repo.objects.commit(f"refs/heads/{upstream.branch}"):
        return signers_in_commit(repo, tip, upstream.branch)
    if signers_in_commit(repo, repo.head(), "HEAD"):
        return Signers(
            b"", f"{SIGNERS_FILE} on {upstream.branch}, which this clone has not fetched"
        )
    return None


def signers_in_commit(repo: Repository, commit: str | None, name: str) -> Signers | None:
    for folder in policy_files.folders_or_default(repo, commit):
        if version := repo.objects.file(commit, path := folder + SIGNERS_FILE):
            data = repo.objects.read_markdown(version.oid, path) if version.is_file else b""
            return Signers(data, f"{path} on {name}")
    return None


def pinned_signers(repo: Repository) -> Signers | None:
    if not (setting := repo.setting("brain.signers")):
        return None
    path = os.path.realpath(os.path.join(repo.root, os.path.expanduser(setting)))
    is_inside = path.startswith(f"{repo.root}/") and not path.startswith(f"{repo.common_dir}/")
    if is_inside or not os.path.isfile(path):
        problem = "is inside the repository, where a commit could change it"
        raise BadInput(
            "bad-signers",
            f"`brain.signers` names {path}, which {problem if is_inside else 'is not a file'}",
            "Point `git config brain.signers` at a file outside the repository, or unset it.",
        )
    return Signers(files.read_bytes(path) or b"", path)


def _may_seal(line: str) -> bool:
    limit = re.search(r'(?i)namespaces="([^"]*)"', line)
    patterns = limit[1].split(",") if limit else ["*"]
    is_denied = any(fnmatchcase(SEALS, p[1:]) for p in patterns if p.startswith("!"))
    return not is_denied and any(fnmatchcase(SEALS, pattern) for pattern in patterns)


def _names_a_key(line: str) -> bool:
    match = re.fullmatch(_SIGNER, line)
    try:
        return bool(match and base64.b64decode(match[2])[4:].startswith(to_bytes(match[1])))
    except ValueError:
        return False


def _ssh_keygen(stdin: bytes, *arguments: str) -> GitOutput:
    try:
        done = subprocess.run(["ssh-keygen", "-Y", *arguments], input=stdin, capture_output=True)
    except FileNotFoundError:
        raise SSH_KEYGEN_MISSING from None
    return GitOutput(done.returncode, done.stdout, to_text(done.stderr))
