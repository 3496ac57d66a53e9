"""Reading a hand-kept `BRAIN-INDEX.md`, in French or English."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from brain.claims.model import READ, WRITE, Session
from brain.claims.rules.joining import ClaimRow, IndexRow
from brain.claims.rules.placing import Terms, Wanted
from brain.claims.teamwork import EVERYONE, SIGNAL_TYPES, Signal
from brain.config.policy import MAX_TTL
from brain.coordination.scope_cells import paths_in
from brain.core import limits, times
from brain.core.errors import BadInput
from brain.core.findings import ERROR, INFO, WARNING, Finding
from brain.core.scopes.idle import misreading
from brain.core.scopes.scope import Scope
from brain.core.text import unaccented, unix_newlines
from brain.workspace.identity import is_session_id

_CLAIM_HEADINGS = r"(claims? actifs?|active claims?|claims)\b(?!.*(stale|ferm|closed|archiv))"
_SIGNAL_HEADINGS = r"(signals?|signaux)\b"
_COLUMNS = {
    "session": ("session",),
    "instance": ("instance",),
    "scope": ("portee", "scope"),
    "level": ("niveau", "level"),
    "opened": ("ouvert le", "opened", "opened at", "opened on", "since"),
    "expires": ("expire le", "expires", "expires at", "expires on", "expiry"),
    "state": ("etat", "state", "status", "statut"),
    "id": ("id",),
    "from": ("de", "from"),
    "to": ("pour", "to", "for"),
    "type": ("type",),
    "about": ("concerne", "about", "concerns", "subject"),
    "payload": ("payload", "message"),
}
_OPEN = r"actif|active|held|open|ouvert|en cours|stale|expire|pending|en attente|$"
_CLOSED = r"ferme|clos|libere|released|termine|done|complete|archive|delivered|livre|lu\b|read\b"


class _Skipped(Exception):
    """A row that is readable, but describes something that is over."""


@dataclass
class IndexFile:
    path: str
    to_scope: Callable[[str], Scope]
    exists: Callable[[str], bool]
    mode: str
    now: float
    rows: list[IndexRow] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def read(self, text: str) -> None:
        for kind, line, columns, cells in self._table_rows(text):
            if all(_is_blank(cell) for cell in cells):
                continue
            try:
                row = _by_column(columns, cells)
                self.rows += self._claims(row, line) if kind == "claim" else self._signal(row, line)
            except _Skipped as skipped:
                self._note("row-closed", INFO, f"not imported: its state is {skipped}", "", line)
            except (ValueError, BadInput) as error:
                message = f"cannot read the row `{' | '.join(cells)[:200]}`: {error}"
                self._note("row-unreadable", ERROR, message, "Correct it and import again.", line)

    def _table_rows(self, text: str) -> Iterator[tuple[str, int, list[str], list[str]]]:
        """Line by line, not through a parser: a broken row would end its table and hide others."""
        kind, found, in_code = None, False, False
        columns: list[str] = []
        visible = re.sub(r"(?s)<!--.*?-->", lambda m: "\n" * m[0].count("\n"), unix_newlines(text))
        for number, line in enumerate(visible.split("\n"), start=1):
            stripped = line.strip()
            in_code ^= stripped.startswith(("```", "~~~"))
            if in_code or stripped.startswith(">"):
                continue
            if heading := re.match(r"#{1,6}\s[\W_]*(.*)", unaccented(stripped)):
                kind = "claim" if re.match(_CLAIM_HEADINGS, heading[1]) else None
                kind = "signal" if re.match(_SIGNAL_HEADINGS, heading[1]) else kind
                columns, found = [], found or kind is not None
            elif kind and (stripped.startswith("|") or stripped.count("|") > 1):
                cells = _split_cells(stripped)
                names = [_column_named(cell) for cell in cells]
                if {"session", "scope"} <= set(names) or {"from", "to"} <= set(names):
                    columns = names
                else:
                    yield kind, number, columns, cells
        if not found:
            hint = "Claims go in a table under `## Claims actifs` or `## Active claims`."
            raise BadInput("not-an-index", "there is nothing to import", hint, path=self.path)

    def _claims(self, row: dict[str, str], line: int) -> list[IndexRow]:
        _check_open(row.get("state", ""))
        session_id = row.get("session", "")
        if not is_session_id(session_id):
            raise ValueError("it names no session")
        opened = _instant(row.get("opened", ""), None) or self.now
        expires = _instant(row.get("expires", ""), opened)
        if expires is None:
            raise ValueError("it has no expiry")
        if expires > self.now + MAX_TTL:
            expires = self.now + MAX_TTL
            self._note("ttl-shortened", WARNING, "the expiry is cut to the limit of 8h", "", line)
        level = unaccented(row.get("level", ""))
        since, ttl = min(opened, self.now), min(max(expires - opened, times.MINUTE), MAX_TTL)
        access = READ if re.search(r"\b(read|lecture)\b", level) else WRITE
        session = Session(session_id, self.mode, since, instance=row.get("instance", ""))
        rows = []
        if not (paths := paths_in(row.get("scope", ""), level, self.exists)):
            raise ValueError("it names no scope")
        for scope in map(self.to_scope, paths):
            if misread := misreading(scope.text, self.exists):
                self._note(misread.code, WARNING, misread.message, misread.hint, line)
            key = _digest(session_id, *scope.key, row.get("opened", ""), row["expires"])
            terms = Terms(ttl, access, expires_at=expires, since=since)
            rows.append(IndexRow(key, line, ClaimRow(session, Wanted(scope.text), terms)))
        return rows

    def _signal(self, row: dict[str, str], line: int) -> list[IndexRow]:
        _check_open(row.get("state", ""))
        kind = re.sub(r"[\s-]+", "_", row.get("type", "").upper())
        sender, to, message = row.get("from", ""), row.get("to", ""), row.get("payload", "")
        if kind not in SIGNAL_TYPES:
            raise ValueError(f"the type must be one of {', '.join(SIGNAL_TYPES)}")
        if not sender or not to:
            raise ValueError("it names no sender or no recipient")
        limits.check_message(message, "the payload")
        to = EVERYONE if unaccented(to) in ("*", "all", "everyone", "tous", "toutes") else to
        key = _digest(row.get("id", ""), sender, to, kind, message)
        signal = Signal(f"s-{key[:10]}", kind, sender, to, message, self.now, row.get("about", ""))
        return [IndexRow(key, line, signal=signal)]

    def _note(self, code: str, severity: str, message: str, hint: str, line: int) -> None:
        self.findings.append(Finding(code, severity, message, hint, self.path, line))


def _split_cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line)
    return [cell.replace("\\|", "|").strip() for cell in re.split(r"(?<!\\)\|", inner)]


def _column_named(cell: str) -> str:
    label = " ".join(re.findall("[a-z]+", unaccented(cell)))
    return next((name for name, labels in _COLUMNS.items() if label in labels), label)


def _by_column(columns: list[str], cells: list[str]) -> dict[str, str]:
    if not columns:
        raise ValueError("its table has no header that names the columns")
    if len(cells) != len(columns):
        raise ValueError(f"it has {len(cells)} cells where the header has {len(columns)}")
    return {
        name: "" if _is_blank(cell) else cell if name == "payload" else _plain(cell)
        for name, cell in zip(columns, cells, strict=True)
    }


def _plain(cell: str) -> str:
    bold = re.fullmatch(r"\*\*([^*/][^*]*[^*/])\*\*", cell)
    return (bold[1] if bold else cell).replace("`", "").replace("\xa0", " ").strip()


def _is_blank(cell: str) -> bool:
    placeholder = r"[\s:`\u2013\u2014-]*|[*_(]+(aucune?|none|vide|empty)\b[\w ]*[*_)]+"
    return re.fullmatch(placeholder, unaccented(cell)) is not None


def _check_open(state: str) -> None:
    word = re.sub(r"^[\W_]+", "", unaccented(state))
    if re.match(_CLOSED, word):
        raise _Skipped(state)
    if not re.match(_OPEN, word):
        raise ValueError(f"the state {state!r} is neither open nor closed")


def _instant(cell: str, opened: float | None) -> float | None:
    """Local time unless it says otherwise. An expiry may be a bare time, or `+2h`."""
    text = re.sub(r"(?i)\s*UTC$", "Z", re.sub(r"\b(\d\d?)h(\d\d)\b", r"\1:\2", cell))
    if not text:
        return None
    if opened and cell.startswith("+"):
        return opened + times.parse_duration(cell[1:])
    try:
        if opened and (bare := re.fullmatch(r"(\d\d?):(\d\d)", text)):
            start = datetime.fromtimestamp(opened)
            moment = start.replace(hour=int(bare[1]), minute=int(bare[2]), second=0)
            return (moment + timedelta(days=moment < start)).timestamp()
        return datetime.fromisoformat(re.sub(r"\s+(\d:)", r" 0\1", text)).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{cell!r} is not a time written as 2026-03-14 18:30") from None


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]
