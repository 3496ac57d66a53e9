"""Many statements under one root, so that one signature, and one touch of a key, covers them."""

import hashlib
from collections.abc import Sequence


def build(statements: Sequence[bytes]) -> tuple[str, list[tuple[str, ...]]]:
    """The root, and for each statement the hashes that lead from it to the root."""
    levels = [[_leaf(statement) for statement in statements]]
    while len(level := levels[-1]) > 1:
        pairs = (level[index : index + 2] for index in range(0, len(level), 2))
        levels.append([_node(*pair) if len(pair) == 2 else pair[0] for pair in pairs])
    proofs = [
        tuple(
            level[sibling]
            for height, level in enumerate(levels)
            if (sibling := (index >> height) ^ 1) < len(level)
        )
        for index in range(len(statements))
    ]
    return levels[-1][0], proofs


def root_of(statement: bytes, proof: Sequence[str]) -> str:
    digest = _leaf(statement)
    for sibling in proof:
        digest = _node(digest, sibling)
    return digest


# The prefixes keep a statement from passing for a pair of hashes.
def _leaf(statement: bytes) -> str:
    return hashlib.sha256(b"leaf " + statement).hexdigest()


def _node(one: str, other: str) -> str:
    pair = f"node {min(one, other)} {max(one, other)}"
    return hashlib.sha256(pair.encode(errors="replace")).hexdigest()
