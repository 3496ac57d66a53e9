"""The bytes that a write puts in the ledger's files."""

import json
from collections.abc import Mapping

from brain.core.records import Json
from brain.ledger.padding import padded
from brain.ledger.snapshot import FORMAT, MANIFEST, Counts, Shards

# Vercel deploys every branch unless the branch itself says not to.
_NO_DEPLOYMENT = {"vercel.json": b'{"git": {"deploymentEnabled": false}}\n'}


def files_of_write(
    sequence: int,
    counts: Counts,
    shards: Shards,
    views: Mapping[str, bytes],
) -> dict[str, bytes]:
    """What the commit with this sequence number replaces."""
    manifest = {"format": FORMAT, "sequence": sequence, **counts._asdict()}
    return {
        **(_NO_DEPLOYMENT if sequence == 1 else {}),
        **{f"{table}/{name}.json": _shard(records) for (table, name), records in shards.items()},
        **views,
        MANIFEST: json.dumps(manifest).encode() + b"\n",
    }


def _shard(records: Json) -> bytes:
    """An empty one stays, so that its folder too keeps one size."""
    lines = (f"{json.dumps(key)}: {json.dumps(records[key])}" for key in sorted(records))
    return padded(("{\n" + ",\n".join(lines) + "\n}\n").encode()) if records else b"{}\n"
