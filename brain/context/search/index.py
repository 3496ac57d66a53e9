"""The SQLite file that holds each entry's words and vector. All of it can be made again."""

import contextlib
import hashlib
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from brain.context.search.terms import french_stem, index_terms, spaced

IN_MEMORY = ":memory:"

# Raise it with any change to the tables, to the terms or to the passage.
_FORMAT = 2
_TABLES = (
    # No digest: a file that was read and must not be indexed.
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, path BLOB UNIQUE, version BLOB, digest BLOB)",
    "CREATE VIRTUAL TABLE words USING fts5"
    "(name, description, keywords, body, passage UNINDEXED, tokenize='porter ascii')",
    "CREATE TABLE vectors (model BLOB, digest BLOB, vector BLOB, UNIQUE (model, digest))",
)
_RANKING = "bm25(words, 1.0, 0.5, 0.5, 0.25)"
# A long body mentions many things that the entry is not about. One of a few lines does not.
_BODY_WEIGHT = "min(0.3, 70.0 / (length(body) + 1))"
_EVIDENCE = f"0.4 * {_RANKING} + 0.6 * bm25(words, 2.0, 1.0, 1.0, {_BODY_WEIGHT})"
_FEWEST_ENTRIES = 200
_PREFIX_WEIGHT = 0.5
_SHORTEST_PREFIX = 4
_WEIGHT_STEP = 1.2
_BODY_CHARACTERS = 200_000
_PASSAGE_CHARACTERS = 2_000
_SPARE_VECTORS = 2_000
_LOCK_SECONDS = 5


class Searchable(NamedTuple):
    name: str
    description: str
    body: str
    keywords: str = ""


class Row(NamedTuple):
    path: str
    version: str
    columns: tuple[str, ...] | None

    @classmethod
    def of(cls, path: str, version: str, entry: Searchable | None) -> "Row":
        if entry is None:
            return cls(path, version, None)
        body = entry.body[:_BODY_CHARACTERS]
        passage = f"{spaced(entry.name)}: {entry.description} {body}"[:_PASSAGE_CHARACTERS]
        words = index_terms(entry.name, entry.description, entry.keywords, body)
        columns = (*words, passage.encode(errors="replace").decode())
        return cls(path, version, columns)


class Matches(NamedTuple):
    scores: dict[int, float]
    whole_word: set[int]


class Index:
    """Any method raises sqlite3.Error if the file is damaged, locked or of another format."""

    def __init__(self, file: str) -> None:
        self._db = sqlite3.connect(file, timeout=_LOCK_SECONDS, isolation_level=None)

    def prepare(self) -> None:
        try:
            self._db.execute("PRAGMA synchronous = OFF")
        except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes
            raise sqlite3.DatabaseError("the schema is damaged") from error
        if self._format() == _FORMAT:
            return
        with self._transaction("IMMEDIATE"):
            if self._format() == _FORMAT:  # another process was faster
                return
            if self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise sqlite3.DatabaseError("the index has another format")
            for table in _TABLES:
                self._db.execute(table)
            self._db.execute(f"PRAGMA user_version = {_FORMAT}")

    def close(self) -> None:
        self._db.close()

    def snapshot(self) -> contextlib.AbstractContextManager[None]:
        """Reads inside it agree with each other, whatever another process writes."""
        return self._transaction("DEFERRED")

    def keep_current(self, versions: Mapping[str, str]) -> list[str]:
        """Drop the entries that are gone, and list those to read."""
        stored = dict(self._db.execute("SELECT path, version FROM entries"))
        stale = [
            path
            for path, version in versions.items()
            if stored.pop(_blob(path), None) != _blob(version)
        ]
        if stored:
            with self._transaction("IMMEDIATE"):
                for path in stored:
                    self._drop(path)
        return sorted(stale)

    def store(self, rows: Sequence[Row]) -> None:
        with self._transaction("IMMEDIATE"):
            for path, version, columns in rows:
                self._drop(_blob(path))
                digest = hashlib.sha256(columns[-1].encode()).digest() if columns else None
                number = self._db.execute(
                    "INSERT INTO entries VALUES (NULL, ?, ?, ?)",
                    (_blob(path), _blob(version), digest),
                ).lastrowid
                if columns:
                    self._db.execute(
                        "INSERT INTO words (rowid, name, description, keywords, body, passage)"
                        " VALUES (?, ?, ?, ?, ?, ?)",
                        (number, *columns),
                    )

    def paths(self) -> dict[int, str]:
        rows = self._db.execute("SELECT id, path FROM entries WHERE digest NOT NULL")
        try:
            return {number: path.decode(errors="surrogatepass") for number, path in rows}
        except (AttributeError, UnicodeDecodeError) as error:
            raise sqlite3.DatabaseError("a path is damaged") from error

    def match(self, terms: Iterable[str], total: int) -> Matches:
        """BM25 among `total` entries."""
        return self._match(terms, total, _RANKING, lambda count: _rarity(count, total))

    def evidence(self, terms: Sequence[str], total: int) -> tuple[dict[int, float], float]:
        """For each entry, and for the query itself: 1 is a word that only one entry is about.

        Unlike BM25 it does not grow with the number of entries. Among a few, no word would be rare,
        so they count as part of a larger collection.
        """
        assumed = max(total, _FEWEST_ENTRIES)

        def rarity(count: int) -> float:
            return _rarity(max(count, 1), assumed) / _rarity(1, assumed)

        wanted = sum(rarity(self._count(f'"{term}"')) for term in terms)
        return self._match(terms, total, _EVIDENCE, rarity).scores, wanted

    def having(self, term: str, column: str = "") -> set[int]:
        """The entries that have this word, in any of its forms."""
        forms = " OR ".join(filter(None, [f'"{term}"', french_stem(term)]))
        forms += f' OR "{term}"*' if len(term) >= _SHORTEST_PREFIX else ""
        query = f"{column}: ({forms})" if column else forms
        rows = self._db.execute("SELECT rowid FROM words WHERE words MATCH ?", (query,))
        return {number for (number,) in rows}

    def _match(
        self, terms: Iterable[str], total: int, score: str, rarity: Callable[[int], float]
    ) -> Matches:
        """A longer word counts for less: auth, authentication."""
        # Terms of the same weight share a query, as the cost is per entry returned.
        exact: dict[float, list[str]] = defaultdict(list)
        longer: dict[str, float] = {}
        for term in terms:
            word = f'"{term}"'
            if count := self._count(word):
                exact[_rescaling(count, total, rarity(count))].append(word)
            if (stem := french_stem(term)) and (kin := self._count(stem)):
                exact[_rescaling(kin, total, rarity(max(kin, count)))].append(
                    f"({stem} NOT {word})"
                )
            if len(term.removesuffix("s")) >= _SHORTEST_PREFIX and (
                (count_of_longer := self._count(f"{word}*")) > count
            ):
                weight = _rescaling(count_of_longer, total, rarity(count_of_longer))
                longer[f"{word}* NOT {word}"] = _PREFIX_WEIGHT * weight

        scores: dict[int, float] = defaultdict(float)
        for weight, words in exact.items():
            for number, each in self._scores(score, " OR ".join(words)):
                scores[number] += weight * each
        whole_word = set(scores)
        for expression, weight in longer.items():
            for number, each in self._scores(score, expression):
                scores[number] += weight * each
        return Matches(dict(scores), whole_word)

    def without_vector(self, model: bytes) -> list[str]:
        rows = self._db.execute(
            "SELECT id FROM entries WHERE digest NOT NULL AND NOT EXISTS"
            " (SELECT 1 FROM vectors WHERE model = ? AND digest = entries.digest)",
            (model,),
        ).fetchall()
        paths = self.paths() if rows else {}
        return [paths[number] for (number,) in rows if number in paths]

    def passage(self, path: str) -> tuple[bytes, str] | None:
        """The text to embed, after its digest."""
        rows = self._db.execute(
            "SELECT digest, passage FROM entries JOIN words ON words.rowid = id WHERE path = ?",
            (_blob(path),),
        ).fetchall()
        return rows[0] if rows else None

    def store_vectors(self, model: bytes, by_digest: Mapping[bytes, bytes]) -> None:
        with self._transaction("IMMEDIATE"):
            self._db.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)",
                [(model, digest, vector) for digest, vector in by_digest.items()],
            )

    def prune_vectors(self) -> None:
        """The newest unused ones stay, for a return to the previous branch."""
        self._db.execute(
            "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors WHERE digest NOT IN"
            " (SELECT digest FROM entries WHERE digest NOT NULL)"
            " ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (_SPARE_VECTORS,),
        )

    def vectors(self, model: bytes, size: int) -> Iterator[list[tuple[int, bytes]]]:
        """In batches, so that memory does not grow with the number of entries."""
        rows = self._db.execute(
            "SELECT id, vector FROM entries CROSS JOIN vectors"
            " ON model = ? AND vectors.digest = entries.digest",
            (model,),
        )
        while batch := rows.fetchmany(512):
            if any(not isinstance(vector, bytes) or len(vector) != size for _, vector in batch):
                raise sqlite3.DatabaseError("a vector is damaged")
            yield batch

    def _scores(self, score: str, expression: str) -> list[tuple[int, float]]:
        query = f"SELECT rowid, {score} FROM words WHERE words MATCH ?"
        rows = self._db.execute(query, (expression,)).fetchall()
        if not all(score for _, score in rows):
            raise sqlite3.DatabaseError("the word counts are damaged")
        return rows

    def _count(self, expression: str) -> int:
        query = "SELECT count(*) FROM words WHERE words MATCH ?"
        return int(self._db.execute(query, (expression,)).fetchone()[0])

    def _format(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _drop(self, path: bytes) -> None:
        for (number,) in self._db.execute(
            "SELECT id FROM entries WHERE path = ?", (path,)
        ).fetchall():
            self._db.execute("DELETE FROM words WHERE rowid = ?", (number,))
            self._db.execute("DELETE FROM entries WHERE id = ?", (number,))

    @contextlib.contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self._db.execute(f"BEGIN {kind}")
        with self._db:
            yield


def _blob(text: str) -> bytes:
    """SQLite refuses as text a file name that is not UTF-8."""
    return text.encode(errors="surrogatepass")


def _odds(matching: int, total: int) -> float:
    return (max(total - matching, 0) + 0.5) / (matching + 0.5)


def _rarity(matching: int, total: int) -> float:
    return math.log1p(_odds(matching, total))


def _rescaling(matching: int, total: int, rarity: float) -> float:
    """From FTS5's score, which is negative, to one with that weight for the word.

    FTS5 gives next to no weight to a word that half of the entries have, which in a small
    repository is any word. The factor comes in steps, so that many terms have the same.
    """
    odds = _odds(matching, total)
    factor = rarity / (math.log(odds) if odds > 1 else 1e-6)
    return -(_WEIGHT_STEP ** round(math.log(factor, _WEIGHT_STEP)))
