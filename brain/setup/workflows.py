"""The GitHub workflow that `brain init` writes, and where it finds our actions."""

import json
import os
import re
import zlib
from importlib import metadata
from typing import NamedTuple

from brain.core import files
from brain.core.errors import BadInput

SUPERVISOR_WORKFLOW = ".github/workflows/brain-supervisor.yml"

_SOURCE = r"([\w.-]+/[\w.-]+)@(\w[\w./+-]*)"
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


class ActionSource(NamedTuple):
    repository: str
    ref: str


def parse_source(typed: str) -> ActionSource:
    if match := re.fullmatch(_SOURCE, typed.strip(), re.ASCII):
        return ActionSource(match[1], match[2])
    hint = "Write OWNER/REPO@REF: git-brain's repository on GitHub, and a tag or commit."
    raise BadInput("usage", f"--actions-from {typed!r} names no action", hint)


def installed_source() -> ActionSource | None:
    """Installers record the URL and the commit that a package came from (PEP 610)."""
    try:
        origin = json.loads(metadata.distribution("git-brain").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    url = re.fullmatch(
        r".*[/@]github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?", origin.get("url", "")
    )
    commit = origin.get("vcs_info", {}).get("commit_id")
    return ActionSource(url[1], commit) if url and commit else None


def has_workflow(root: str) -> bool:
    return os.path.lexists(os.path.join(root, SUPERVISOR_WORKFLOW))


def write_workflow(root: str, source: ActionSource, default_branch: str) -> None:
    fields = {
        # Spread over the hour, so that our users do not all pick the same minute.
        "minute": str(7 + zlib.crc32(os.fsencode(os.path.basename(root))) % 47),
        "branch": json.dumps(re.sub(r"([+!])", r"\\\1", default_branch), ensure_ascii=False),
        **source._asdict(),
    }
    text = re.sub(r"<(\w+)>", lambda match: fields[match[1]], _SUPERVISOR)
    files.write_atomically(os.path.join(root, SUPERVISOR_WORKFLOW), text.encode())
