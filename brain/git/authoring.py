"""Writing a commit from bytes, with no index, work tree or hook involved."""

import re
import subprocess
import time
from collections.abc import Mapping, Sequence

from brain.core.errors import Denied
from brain.git.process import to_bytes
from brain.git.repository import Repository

# With nowhere to ask for a passphrase, a signer fails instead of interrupting someone.
NO_PASSPHRASE_PROMPT = {
    "SSH_ASKPASS_REQUIRE": "never",
    "GPG_TTY": "",
    "DISPLAY": "",
    "WAYLAND_DISPLAY": "",
}


def write_commit(
    repo: Repository,
    ref: str,
    parents: Sequence[str],
    files: Mapping[str, bytes],
    message: str,
) -> str:
    """The first parent's tree with `files` replaced. `ref` is moved to it."""
    name, email = _committer(repo)
    stream = [
        to_bytes(f"commit {ref}\nmark :1\ncommitter {name} <{email}> {int(time.time())} +0000\n"),
        _data(to_bytes(message)),
    ]
    stream += [f"{'merge' if n else 'from'} {oid}\n".encode() for n, oid in enumerate(parents)]
    for path, content in files.items():
        stream += [f"M 100644 inline {path}\n".encode(), _data(content)]
    stream.append(b"\nget-mark :1\ndone\n")
    command = ("fast-import", "--quiet", "--force", "--done")
    return repo.write_refs(*command, stdin=b"".join(stream)).text


def signed_copy(repo: Repository, commit: str, timeout: float) -> str:
    """The same tree, parents and message, signed as `git commit` would sign them."""
    header, _, message = repo.objects.read(commit).partition(b"\n\n")
    tree, *parents = re.findall(r"(?m)^(?:tree|parent) (\w+)$", header.decode(errors="replace"))
    options = [word for parent in parents for word in ("-p", parent)]
    try:
        result = repo.git.attempt(
            "commit-tree",
            "--gpg-sign",
            *options,
            tree,
            stdin=message,
            env=NO_PASSPHRASE_PROMPT,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        problem = f"no answer in {timeout:g}s"
    else:
        if not result.code:
            return result.text
        problem = " ".join(result.err.split())
    hint = "Unlock your signing key in its agent, so that git can sign without a prompt."
    raise Denied("signing-failed", f"git could not sign the ledger's commit ({problem})", hint)


def commit_tree(
    repo: Repository, tree: str, parents: Sequence[str], message: str, author_of: str = ""
) -> str:
    """As `git commit` would name and sign it. It may take its author from another commit."""
    env = {"GIT_COMMITTER_NAME": (user := _committer(repo))[0], "GIT_COMMITTER_EMAIL": user[1]}
    author: Sequence[str] = user
    if author_of:
        named = ("--no-commit-header", "--format=%an%n%ae", "--max-count=1", author_of)
        author = [*repo.git("rev-list", *named, "--").text.split("\n"), ""]
    env |= {"GIT_AUTHOR_NAME": author[0] or user[0], "GIT_AUTHOR_EMAIL": author[1]}
    options = [word for parent in parents for word in ("-p", parent)]
    options += ["--gpg-sign"] if repo.is_set("commit.gpgsign") else []
    return repo.git("commit-tree", *options, tree, stdin=to_bytes(message), env=env).text


def _committer(repo: Repository) -> tuple[str, str]:
    """The user as git would name them, since a host may accept only its members' commits."""

    def named(field: str) -> str:
        variable = repo.git.environment.get(f"GIT_COMMITTER_{field.upper()}")
        found = variable or repo.setting(f"committer.{field}") or repo.setting(f"user.{field}")
        return re.sub(r"[<>\n]", "", found).strip()

    return named("name") or "git-brain", named("email") or "git-brain@localhost"


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
