"""Finding the few claims that concern a commit without reading them all.

Which claims sit under which folder, and whose they are, is cached for each shard of the claims
table. The cache only says where to look: the records themselves come from the ledger.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from brain.claims.model import CLAIMS, READ, WAITING, Claim
from brain.core.scopes.kinds import split_part
from brain.core.scopes.scope import Scope, ScopeIndex, anchors_of, path_key
from brain.git import cache
from brain.git.repository import Repository
from brain.ledger.state import Records, State

_CACHE = "claims-index"

Directory = dict[str, str]
"""To claim ids, joined by newlines: that loads far faster than lists."""
ShardIndex = tuple[Directory, Directory, Directory, int]
"""By anchor; by session; by session, the telltales of what may block; how many claims there are."""


class ClaimLookup:
    def __init__(self, repo: Repository, state: State) -> None:
        self._claims = state[CLAIMS]
        self._shards = _load_indexes(repo, self._claims)
        self._claims.refuse_a_loss(sum(count for *_, count in self._shards))
        self._unsent = self._claims.edited_keys()
        self._covering: dict[str, list[Claim]] = {}

    def covering(self, path: str) -> list[Claim]:
        """Without read claims."""
        if path not in self._covering:
            self._covering[path] = self._find(path)
        return self._covering[path]

    def _find(self, path: str) -> list[Claim]:
        anchors = anchors_of(path) + anchors_of(split_part(path)[0])[:1]
        listed = (found[a] for found, *_ in self._shards for a in anchors if a in found)
        claims = self._read(listed, self._unsent_index.covering(path))
        return [c for c in claims if c.access != READ and c.area.covers(path)]

    def beneath(self, folder: str) -> list[Claim]:
        start = f"{path_key(folder)}/"
        shards = self._shards if start[:-1] in self._folders else ()
        listed = (ids for found, *_ in shards for a, ids in found.items() if a.startswith(start))
        claims = self._read(listed, self._unsent_index.overlapping(Scope.of_path(f"{folder}/")))
        return [claim for claim in claims if claim.area.anchor.startswith(start)]

    def is_claimed_twice(self, path: str) -> bool:
        """As far as the ledger has stored. No claim is read for this."""
        return self._counts[path_key(path)] > 1

    @cached_property
    def _folders(self) -> set[str]:
        parents = {anchor.rpartition("/")[0] for found, *_ in self._shards for anchor in found}
        return {folder for parent in parents for folder in anchors_of(parent)}

    @cached_property
    def _counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for found, *_ in self._shards:
            counts.update({anchor: 1 + ids.count("\n") for anchor, ids in found.items()})
        return counts

    def of_session(self, session: str) -> list[Claim]:
        listed = (found[session] for _, found, *_ in self._shards if session in found)
        return [claim for claim in self._read(listed, self._unsent) if claim.session == session]

    def telltales_of_others(self, session: str) -> list[str]:
        """Lines, one for each stored claim that could stop this session. See `Scope.telltale`."""
        shards = (telltales for _, _, telltales, _ in self._shards)
        return [lines for shard in shards for holder, lines in shard.items() if holder != session]

    def _read(self, listed: Iterable[str], unsent: Iterable[str]) -> list[Claim]:
        ids = {claim_id for joined in listed for claim_id in joined.split("\n")}
        return [claim for claim in map(self._claims.get, sorted(ids.union(unsent))) if claim]

    @cached_property
    def _unsent_index(self) -> ScopeIndex[str]:
        claims = filter(None, map(self._claims.get, self._unsent))
        return ScopeIndex((claim.area, claim.id) for claim in claims)


def _load_indexes(repo: Repository, claims: Records[Claim]) -> list[ShardIndex]:
    cached: dict[str, ShardIndex] = cache.load(repo, _CACHE) or {}
    current = {
        version: cached.get(version) or _index(claims.stored_in(shard))
        for shard, version in claims.shard_versions().items()
    }
    if current.keys() != cached.keys():
        cache.store(repo, _CACHE, current)
    return list(current.values())


def _index(claims: Mapping[str, Claim]) -> ShardIndex:
    by_anchor: Directory = {}
    by_session: Directory = {}
    telltales: Directory = {}
    for key, claim in claims.items():
        entries = [(by_session, claim.session, key)]
        if claim.access != READ:
            entries.append((by_anchor, claim.area.anchor, key))
        if claim.access != READ and claim.state != WAITING:
            entries.append((telltales, claim.session, claim.area.telltale))
        # A file that comes or goes can meet another that does, anywhere in its top folder.
        for top in {each.path.partition("/")[0] for each in claim.footprints if each.is_whole}:
            entries += [(telltales, claim.session, f"{kind}\t{path_key(top)}") for kind in "AD"]
        for directory, name, line in entries:
            directory[name] = f"{directory[name]}\n{line}" if name in directory else line
    return by_anchor, by_session, telltales, len(claims)
