"""The entries that are relevant to a query, best first."""

import contextlib
import importlib.util
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from brain.context.search.floor import ENOUGH_MEANING, fitting
from brain.context.search.index import IN_MEMORY, Index, Matches, Row, Searchable
from brain.context.search.model_files import locate
from brain.context.search.terms import query_terms
from brain.core import files
from brain.core.findings import WARNING, Finding
from brain.core.text import quoted

if TYPE_CHECKING:
    from brain.context.search.embedding import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"

_EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
# What the best match by words adds to its similarity.
_WORDS_WEIGHT = 0.15
_QUERY_CHARACTERS = 2_000
_DECIMALS = 4
_LOWEST_SCORE = 10.0**-_DECIMALS
_CHUNK = 200
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_READONLY)

Read = Callable[[str], Searchable | None]
Track = Callable[[Sequence[str], str], Iterable[str]]
T = TypeVar("T")


class Hit(NamedTuple):
    path: str
    score: float
    fits: bool = True


class _Source(NamedTuple):
    versions: Mapping[str, str]
    read: Read
    track: Track


class Search:
    """`model` is a hub id, a folder, "none", or "" for the default if the extra is installed."""

    def __init__(self, file: str, model: str) -> None:
        self.findings: list[Finding] = []
        self._file = file
        self._index: Index | None = None
        self._source: _Source | None = None
        self._model = model or DEFAULT_MODEL
        self._embedder: Embedder | None = None
        if model != NO_MODEL:
            self._load_model(asked_for=bool(model))

    @property
    def method(self) -> str:
        return "hybrid" if self._embedder else "lexical"

    def refresh(
        self, versions: Mapping[str, str], read: Read, track: Track = lambda items, label: items
    ) -> None:
        """Read the paths whose version changed. `read` gives None for one to leave out.

        If the cache turns out to be damaged, `rank` calls `read` and `track` too.
        """
        self._source = _Source(versions, read, track)
        self._with_index(self._update)

    def rank(self, query: str, *, with_floor: bool = False) -> list[Hit]:
        """Scores compare within one answer only. Without the floor, every hit fits."""
        terms = query_terms(query)
        if not terms:
            return []
        vector = self._embed(query[:_QUERY_CHARACTERS])
        return self._with_index(lambda index: self._rank(index, terms, vector, with_floor))

    def _rank(
        self, index: Index, terms: list[str], vector: bytes | None, with_floor: bool
    ) -> list[Hit]:
        with index.snapshot():
            paths = index.paths()
            matches = index.match(terms, len(paths))
            scores, similarities = matches.scores, None
            if self._embedder and vector:
                similarities = _similarities(index, self._embedder, vector)
                scores = _fuse(matches, similarities)
            fit = fitting(index, terms, len(paths), scores, similarities) if with_floor else scores
        if not scores.keys() <= paths.keys():
            raise sqlite3.DatabaseError("the index has words of no entry")
        ordered = sorted(
            (-max(round(score, _DECIMALS), _LOWEST_SCORE), paths[number], number in fit)
            for number, score in scores.items()
        )
        # Another process may have indexed files that our caller has not seen.
        source = self._source
        return [
            Hit(p, -rank, fits) for rank, p, fits in ordered if not source or p in source.versions
        ]

    def _update(self, index: Index) -> None:
        if self._source is None:
            return
        versions, read, track = self._source
        if stale := index.keep_current(versions):
            rows = (Row.of(path, versions[path], read(path)) for path in track(stale, "Indexing"))
            for chunk in _chunks(rows):
                index.store(chunk)
        if self._embedder and (missing := index.without_vector(key := self._embedder.key)):
            for vectors in _chunks(self._embed_entries(index, track(missing, "Embedding"))):
                index.store_vectors(key, dict(vectors))
            index.prune_vectors()

    def _embed_entries(self, index: Index, paths: Iterable[str]) -> Iterator[tuple[bytes, bytes]]:
        for digest, passage in filter(None, map(index.passage, paths)):
            if vector := self._embed(passage):
                yield digest, vector

    def _with_index(self, work: Callable[[Index], T]) -> T:
        """On the file; failing that on a new file; failing that in memory."""
        rebuilt = False
        while True:
            try:
                if self._index is None:
                    with contextlib.suppress(OSError):
                        os.makedirs(os.path.dirname(self._file), exist_ok=True)
                    self._index = Index(self._file)
                    self._index.prepare()
                if rebuilt:
                    self._update(self._index)
                return work(self._index)
            except sqlite3.Error as error:
                if self._file == IN_MEMORY:
                    raise
                if self._index:
                    self._index.close()
                    self._index = None
                if rebuilt or getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
                    self._file = IN_MEMORY
                else:
                    with contextlib.suppress(OSError):
                        files.remove(self._file)
                rebuilt = True

    def _load_model(self, *, asked_for: bool) -> None:
        missing = [name for name in _EXTRA if importlib.util.find_spec(name) is None]
        if missing and asked_for:
            self._fall_back(
                f"{missing[0]} is not installed", "Run `pip install 'git-brain[semantic]'`"
            )
        if missing:
            return
        try:
            model_files = locate(self._model)
            from brain.context.search.embedding import embedder_for

            self._embedder = embedder_for(model_files)
        except Exception as error:  # these libraries' errors share no narrower class
            self._model_failed(error)

    def _embed(self, text: str) -> bytes | None:
        try:
            return self._embedder.embed(text) if self._embedder else None
        except Exception as error:
            self._model_failed(error)
            return None

    def _model_failed(self, error: Exception) -> None:
        self._fall_back(
            quoted(str(error).strip().partition("\n")[0] or type(error).__name__),
            "Check the model's name or folder and the connection to the hub",
        )

    def _fall_back(self, cause: str, step: str) -> None:
        self._embedder = None
        self.findings.append(
            Finding(
                "model-unavailable",
                WARNING,
                f"searched by words alone, as the model {self._model} cannot be used: {cause}",
                f"{step}, or set BRAIN_MODEL or `context.model` to {NO_MODEL}.",
            )
        )


def _similarities(index: Index, embedder: "Embedder", query: bytes) -> dict[int, float]:
    found: dict[int, float] = {}
    for batch in index.vectors(embedder.key, embedder.vector_size):
        numbers, vectors = zip(*batch, strict=True)
        found.update(zip(numbers, embedder.similarities(query, vectors), strict=True))
    return found


def _fuse(matches: Matches, similarities: Mapping[int, float]) -> dict[int, float]:
    """Similarity is not rescaled to the best entry: the best of a poor lot is still poor."""
    best = max(matches.scores.values(), default=1.0)
    similar = {
        number for number, similarity in similarities.items() if similarity >= ENOUGH_MEANING
    }
    return {
        number: max(similarities.get(number, 0.0), 0.0)
        + _WORDS_WEIGHT * matches.scores.get(number, 0.0) / best
        for number in matches.whole_word | similar
    }


def _chunks(items: Iterable[T]) -> Iterator[list[T]]:
    """Each is made before the lock is taken, and stored before the next is begun."""
    remaining = iter(items)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk
