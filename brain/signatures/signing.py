"""Signing with the user's SSH key, whether it is in a file, an agent or a hardware token."""

import os
import re
import subprocess
import sys
import tempfile

from brain.core import files
from brain.core.errors import Refused
from brain.core.text import unix_newlines
from brain.git.repository import Repository
from brain.signatures.signers import SSH_KEYGEN_MISSING, Signers

KEY_VARIABLE = "BRAIN_SIGNING_KEY"
_NAME_A_KEY = f"A listed human sets {KEY_VARIABLE} or git's user.signingkey to their SSH key."
_PATIENCE = 120


def sign(repo: Repository, signers: Signers, namespace: str, message: bytes) -> str:
    """Refuses, rather than return a signature that would count for nothing."""
    key = os.environ.get(KEY_VARIABLE, "").strip() or repo.setting("user.signingkey")
    if not key:
        problem = f"this needs the signature of a key in {signers.origin}, and no key is set"
        raise Refused("no-signing-key", problem, _NAME_A_KEY)
    with tempfile.TemporaryDirectory(prefix="brain-") as folder:
        files.write_atomically(f"{folder}/message", message)
        said = _run("-n", namespace, "-f", _key_file(repo, key, folder), f"{folder}/message")
        signature = files.read_line(f"{folder}/message.sig")
    if not signature:
        hint = "Check the key; if it has a passphrase, use a terminal or add it to ssh-agent."
        raise Refused("signing-failed", f"ssh-keygen could not sign: {said or 'see above'}", hint)
    if not signers.vouch_for(namespace, message, signature):
        raise Refused(
            "key-not-listed",
            f"your key is not in {signers.origin}, or has expired, or may not sign {namespace}",
            "Ask someone who is listed. A new key counts once it is on the default branch, "
            "and this clone has fetched that.",
        )
    return signature


def _key_file(repo: Repository, key: str, folder: str) -> str:
    for start in (os.getcwd(), repo.root):
        if os.path.isfile(path := os.path.join(start, os.path.expanduser(key))):
            return path
    # The key itself: a private one from a CI secret, or a public one whose other half an agent has.
    if re.match(r"-----BEGIN |key::|(ssh|ecdsa|sk)-\S+ AAAA", key):
        text = unix_newlines(key.removeprefix("key::")) + "\n"
        files.write_atomically(f"{folder}/key", text.encode(errors="replace"), 0o600)
        return f"{folder}/key"
    # The value is not repeated: it could be a mangled private key.
    raise Refused("no-signing-key", "the signing key is no SSH key, nor a file", _NAME_A_KEY)


def _run(*arguments: str) -> str:
    """On a terminal ssh-keygen may ask for a passphrase or a touch. Elsewhere it never asks."""
    is_attended = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
    try:
        done = subprocess.run(
            ["ssh-keygen", "-q", "-Y", "sign", *arguments],
            env=os.environ | ({} if is_attended else {"SSH_ASKPASS_REQUIRE": "never"}),
            stdin=None if is_attended else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=None if is_attended else subprocess.PIPE,
            start_new_session=not is_attended,
            timeout=None if is_attended else _PATIENCE,
            check=False,
        )
    except FileNotFoundError:
        raise SSH_KEYGEN_MISSING from None
    except subprocess.TimeoutExpired:
        return f"no answer in {_PATIENCE}s"
    return " ".join((done.stderr or b"").decode(errors="replace").split())
