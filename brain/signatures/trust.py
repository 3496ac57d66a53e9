"""What the rules need to know of signatures, without the means to make or check one."""

import json
from typing import Protocol

SEALS, ANSWERS, TASKS = "git-brain-seal", "git-brain-answer", "git-brain-task"
"""Namespaces: a signature made for one purpose serves no other."""


class TrustedKeys(Protocol):
    def vouch_for(self, namespace: str, message: bytes, signature: str) -> bool: ...


def seal_statement(path: str, content_hash: str) -> bytes:
    return json.dumps([path, content_hash]).encode()
