"""The decisions file: an SQLite log that only grows. docs/review.md describes its tables."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from gritner.decisions.anchors import Identity, Place
from gritner.decisions.decision import Action, Decision, Verdict
from gritner.document import Candidate
from gritner.errors import InputError
from gritner.storage import StrPath

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"grit")
_TABLES = (
    """actions (id INTEGER PRIMARY KEY, made TEXT NOT NULL, summary TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0)""",
    """decisions (id INTEGER PRIMARY KEY, action INTEGER NOT NULL REFERENCES actions,
        is_name INTEGER, label TEXT, spelling TEXT, "group" TEXT, leads INTEGER,
        alike_text TEXT, alike_label TEXT, picked_by TEXT,
        ref TEXT, ref_name TEXT, latitude REAL, longitude REAL)""",
    """documents (id INTEGER PRIMARY KEY, text_digest TEXT NOT NULL, letters_digest TEXT NOT NULL,
        name TEXT NOT NULL, length INTEGER NOT NULL)""",
    """places (decision INTEGER NOT NULL REFERENCES decisions, document INTEGER NOT NULL REFERENCES documents,
        start INTEGER NOT NULL, "end" INTEGER NOT NULL, "before" TEXT NOT NULL, text TEXT NOT NULL,
        "after" TEXT NOT NULL)""",
)
_NOT_OURS = "this is not a decisions file; give one that `gritner review` made"


class DecisionsFile:
    """Each change is one transaction, so other processes may use the file too. One thread at a time."""

    def __init__(self, path: StrPath, create: bool = False) -> None:
        self.path = Path(path)
        if self.path.is_dir():
            raise InputError(path, "this is a folder, but decisions are kept in one file; name a file")
        if create:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        elif not self.path.exists():
            raise InputError(path, "there is no such decisions file; `gritner review` makes one")
        self._identities: dict[int, Identity] = {}
        self._numbers: dict[Identity, int] = {}
        with self._explained():
            self._connection = sqlite3.connect(path, 10, isolation_level=None, check_same_thread=False)
        try:
            self._check(create)
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def _check(self, create: bool) -> None:
        with self._transaction("IMMEDIATE" if create else "DEFERRED") as sql:
            if create and not sql.execute("SELECT 1 FROM sqlite_master").fetchone():
                for table in _TABLES:
                    sql.execute(f"CREATE TABLE {table}")
                sql.execute("CREATE INDEX places_by_decision ON places (decision)")
                sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                sql.execute(f"PRAGMA user_version = {FORMAT}")
            if self._pragma("application_id") != APPLICATION_ID:
                raise InputError(self.path, _NOT_OURS)
            if (found := self._pragma("user_version")) > FORMAT:
                raise InputError(
                    self.path, f"this decisions file has format {found}; upgrade gritner to open it"
                )

    def version(self) -> int:
        """Changes when another process has written."""
        with self._explained():
            return self._pragma("data_version")

    def record(self, summary: str, decisions: Sequence[Decision]) -> Action:
        """Save the decisions as one action, and number them."""
        with self._transaction("IMMEDIATE") as sql:
            numbers = self._document_numbers({place.document for one in decisions for place in one.places})
            made = datetime.now(UTC).isoformat(timespec="seconds")
            action = self._insert("actions", (made, summary, 0))
            for one in decisions:
                link = one.link and (one.link.ref, one.link.name, one.link.latitude, one.link.longitude)
                row = action, *one.verdict, *(one.alike or (None, None)), one.picked_by, *(link or [None] * 4)
                one.number = self._insert("decisions", row)
                rows = ((one.number, numbers[place.document], *place[1:]) for place in one.places)
                sql.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        return Action(action, summary)

    def set_undone(self, number: int | None, undone: bool) -> Action | None:
        """Undo or redo an action. With no number, undo the latest. None if there is nothing to do."""
        with self._transaction("IMMEDIATE") as sql:
            query = (
                "SELECT id, summary FROM actions WHERE undone != ? AND id = coalesce(?, id) ORDER BY id DESC"
            )
            if row := sql.execute(f"{query} LIMIT 1", (undone, number)).fetchone():
                sql.execute("UPDATE actions SET undone = ? WHERE id = ?", (undone, row[0]))
        return row and Action(*row)

    def in_force(self) -> set[int]:
        """The numbers of the decisions that are not undone."""
        with self._transaction() as sql:
            query = "SELECT decisions.id FROM decisions JOIN actions ON action = actions.id WHERE NOT undone"
            return {number for (number,) in sql.execute(query)}

    def decisions(self, numbers: Iterable[int]) -> list[Decision]:
        with self._transaction():
            self._read_documents()
            return [self._decision(number) for number in sorted(numbers)]

    def _decision(self, number: int) -> Decision:
        row = self._connection.execute("SELECT * FROM decisions WHERE id = ?", (number,)).fetchone()
        _, _, is_name, label, spelling, group, leads, key, alike_label, picked_by, ref, *record = row
        rows = self._connection.execute("SELECT * FROM places WHERE decision = ?", (number,))
        return Decision(
            [Place(self._identities[document], *rest) for _, document, *rest in rows],
            Verdict(_flag(is_name), label, spelling, group, _flag(leads)),
            None if key is None else (key, alike_label),
            None if ref is None else Candidate(ref, 1.0, *record),
            picked_by,
            number,
        )

    def _read_documents(self) -> None:
        query = "SELECT * FROM documents WHERE id > ?"
        for number, *row in self._connection.execute(query, (max(self._identities, default=0),)):
            self._identities[number] = identity = Identity(*row)
            self._numbers[identity] = number

    def _document_numbers(self, identities: set[Identity]) -> dict[Identity, int]:
        """New rows are not remembered here, since their transaction may yet fail."""
        self._read_documents()
        return {one: self._numbers.get(one) or self._insert("documents", one) for one in identities}

    def _insert(self, table: str, row: Sequence[object]) -> int:
        cursor = self._connection.execute(f"INSERT INTO {table} VALUES (NULL{', ?' * len(row)})", row)
        return cursor.lastrowid or 0

    def _pragma(self, name: str) -> int:
        return int(self._connection.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        with self._explained(), self._connection:
            self._connection.execute(f"BEGIN {kind}")
            yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            is_foreign = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB
            problem = _NOT_OURS if is_foreign else f"the decisions file cannot be used ({error})"
            raise InputError(self.path, problem) from error


def _flag(value: int | None) -> bool | None:
    return None if value is None else bool(value)
