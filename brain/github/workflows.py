"""The GitHub workflows that `brain init` writes, and where they find our actions."""

import json
import os
import re
import zlib
from importlib import metadata

from brain.core import files
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.git.repository import Repository
from brain.github.origins import REF, REPOSITORY, ActionSource, source_of_install
from brain.version import __version__

SUPERVISOR_WORKFLOW = ".github/workflows/brain-supervisor.yml"
CHECK_WORKFLOW = ".github/workflows/brain-check.yml"
REVIEW_WORKFLOW = ".github/workflows/brain-review.yml"
CHECK_JOB = "brain-check"
PULL_REQUEST_TYPES = "[opened, synchronize, reopened, edited]"

_SUPERVISOR = """\
# Written by `brain init`. Edit it freely: it is never overwritten.
name: brain supervisor

on:
  schedule:
    # Off the hour, when GitHub drops the most runs.
    - cron: "<minute> * * * *"
  push:
    branches: [<branch>]
  workflow_dispatch:

permissions: {}

concurrency:
  group: brain-supervisor
  cancel-in-progress: false

jobs:
  supervise:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # to push the ledger's branch
      actions: write # to start a pull request's check again
      pull-requests: read # to find the open ones
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: true
      - uses: <repository>/actions/supervisor@<ref>
        with:
          telegram-token: ${{ secrets.BRAIN_TELEGRAM_TOKEN }}
          telegram-chat-id: ${{ secrets.BRAIN_TELEGRAM_CHAT_ID }}
          telegram-users: ${{ secrets.BRAIN_TELEGRAM_USERS }}
          signing-key: ${{ secrets.BRAIN_SIGNING_KEY }}
"""
_CHECK = """\
# Written by `brain init`. Edit it freely: it is never overwritten.
# Make the job a required check, and give this file a code owner: a pull request runs its own copy.
name: brain check

on:
  pull_request:
    # A change of base is `edited`. Filter out no edit with `if:`: a skipped job counts as green.
    types: <types>
  merge_group:

permissions: {}

jobs:
  <job>:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: read # to ask for the base as it is now, and for reviews
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: true # to read the ledger's branch
      - uses: <repository>/actions/check@<ref>
"""
_REVIEW = """\
# Written by `brain init`. Edit it freely: it is never overwritten.
# A check that this event ran itself would stand beside the red one, and not replace it.
# So this only wakes the supervisor, which starts the pull request's own check again.
name: brain review

on:
  pull_request_review:
    types: [submitted, dismissed]

permissions: {}

jobs:
  wake-the-supervisor:
    # A fork's pull request gets a token that cannot, and waits for the next scheduled pass.
    if: >-
      github.event.review.state != 'commented' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 2
    permissions:
      actions: write # to start a workflow
    steps:
      - run: gh workflow run brain-supervisor.yml --repo "$GITHUB_REPOSITORY" --ref "$BRANCH"
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: ${{ github.event.repository.default_branch }}
"""
_TEMPLATES = {SUPERVISOR_WORKFLOW: _SUPERVISOR, CHECK_WORKFLOW: _CHECK}

# No account can have this name, so nobody can put an action of their own behind it.
_UNKNOWN = ActionSource("SET_THE_OWNER_/git-brain", f"v{__version__}")
_PLACEHOLDER = re.compile(rf"{_UNKNOWN.repository}(/actions/\w+)@\S+".encode())


def parse_source(typed: str, option: str = "--actions-from") -> ActionSource:
    if match := re.fullmatch(f"({REPOSITORY})@({REF})", typed.strip(), re.ASCII):
        return ActionSource(match[1], match[2])
    hint = "Write OWNER/REPO@REF: git-brain's repository on GitHub, and a tag or commit."
    raise BadInput("usage", f"{option} {typed!r} names no repository and ref", hint)


def installed_source() -> ActionSource | None:
    try:
        record = json.loads(metadata.distribution("git-brain").read_text("direct_url.json") or "{}")
        return source_of_install(record)
    except (metadata.PackageNotFoundError, ValueError):
        return None


def write_workflows(
    repo: Repository, source: ActionSource | None, default_branch: str, *, has_approvers: bool
) -> list[str]:
    """The paths written. In one that exists, only our own placeholder is ever replaced."""
    fields = {
        # Spread over the hour, so that our users do not all pick the same minute.
        "minute": str(7 + zlib.crc32(os.fsencode(os.path.basename(repo.root))) % 47),
        "branch": json.dumps(re.sub(r"([+!])", r"\\\1", default_branch), ensure_ascii=False),
        "job": CHECK_JOB,
        "types": PULL_REQUEST_TYPES,
        **(source or _UNKNOWN)._asdict(),
    }
    templates = _TEMPLATES | ({REVIEW_WORKFLOW: _REVIEW} if has_approvers else {})
    written = []
    for path, template in templates.items():
        file = os.path.join(repo.root, path)
        if not (os.path.lexists(file) or repo.is_left_out(path)):
            text = re.sub(r"<(\w+)>", lambda match: fields[match[1]], template).encode()
        elif source and _PLACEHOLDER.search(present := files.read_bytes(file) or b""):
            text = _PLACEHOLDER.sub(rf"{source.repository}\g<1>@{source.ref}".encode(), present)
        else:
            continue
        files.write_atomically(file, text)
        written.append(path)
    return written


def unfinished(root: str) -> list[Finding]:
    message = "this cannot run yet: the install does not say where git-brain is on GitHub"
    hint = "Run `brain init --actions-from OWNER/REPO@REF`, or delete it. The hooks work without."
    return [
        Finding("workflow-unfinished", WARNING, message, hint, path)
        for path in _TEMPLATES
        if _PLACEHOLDER.search(files.read_bytes(os.path.join(root, path)) or b"")
    ]
