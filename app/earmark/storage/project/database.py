"""The connection to a project file: opening it safely, transactions, and errors in the user's words."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from earmark.model import EarmarkError
from earmark.model.paths import beginning
from earmark.storage.project import location, schema
from earmark.storage.project.mark_rows import MarkRows
from earmark.storage.project.rows import Change, RecordingRow
from earmark.storage.sheet import CHUNK, chunks

SUFFIX = ".earmark"
_BUSY_SECONDS = 5.0
# A statement that inserts many rows is quicker than one for each.
_ROWS_A_STATEMENT = 250

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, disconnected or failing",
    sqlite3.SQLITE_BUSY: "another program is writing to it",
    sqlite3.SQLITE_READONLY: "it is read-only, or was moved or replaced while open",
    sqlite3.SQLITE_CANTOPEN: "it is missing, or its folder may not be used",
    sqlite3.SQLITE_NOTADB: "it is no Earmark project, or its header is damaged",
    sqlite3.SQLITE_TOOBIG: "one item is larger than 1 GB",
}


class ProjectError(EarmarkError):
    """A project cannot be opened, or an edit cannot be made."""


class Commit(NamedTuple):
    """What one transaction writes to a file at `revision`. `moved` recordings get their present paths."""

    changes: list[Change]
    moved: list[RecordingRow]
    view: list[tuple[str, str]]
    revision: int
    next_id: int

    @property
    def size(self) -> int:
        """In rows."""
        edited = sum(max(len(change.removed), len(change.added)) for change in self.changes)
        return edited + len(self.moved) + len(self.view)

    def followed_by(self, later: "Commit") -> "Commit":
        changes, moved, view = self.changes + later.changes, self.moved + later.moved, self.view + later.view
        return Commit(changes, moved, view, self.revision, later.next_id)


def is_project(path: Path) -> bool:
    """Whether the file starts as a project does."""
    header = beginning(path, 72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == schema.APPLICATION_ID


class Database:
    """A project file, or for no `path` a project in memory.

    It uses a rollback journal rather than a write-ahead log: between edits the one file is then complete, so
    it can be copied at any time, and it works on network shares.
    """

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        self.path = path
        self.folder = path.parent if path else None
        if path and os.path.exists(path) and not os.path.isfile(path):
            raise ProjectError(f"Cannot open {path}: it is not a file.")
        verb = "create" if create and path and not os.path.exists(path) else "open"
        target = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}" if path else ":memory:"
        with self.explained(verb):
            # Loading, editing and saving may each have their thread, but take turns.
            self._connection = sqlite3.connect(
                target, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            with self.explained(verb):
                self._prepare(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def explained(self, verb: str) -> Iterator[None]:
        """Turns SQLite's errors into messages."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            cause = _CAUSES.get(code, f"it is damaged ({str(error)[:200]})")
            raise ProjectError(f"Cannot {verb} {self.path or 'the project'}: {cause}.") from error

    def begin(self, *, write: bool) -> None:
        """Unless a transaction has begun already."""
        if not self._connection.in_transaction:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")

    def roll_back(self) -> None:
        # What fails here is undone by SQLite itself, when the file is next used.
        with suppress(sqlite3.Error):
            self._connection.rollback()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        self.begin(write=write)
        try:
            yield
            self._connection.execute("COMMIT")
        finally:
            self.roll_back()

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Fail at once, rather than wait for another process's lock."""
        self._connection.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self._connection.execute(f"PRAGMA busy_timeout = {round(_BUSY_SECONDS * 1000)}")

    def check_structure(self) -> None:
        """Raises ValueError for a broken file."""
        verdict = self._value("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise ValueError(verdict.splitlines()[-1])
        # SQLite's idea of JSON is the narrower: it knows no NaN.
        doubtful = "SELECT details FROM mark WHERE NOT (json_valid(details) AND unicode(details) = 123)"
        if not all(type(json.loads(text)) is dict for (text,) in self._connection.execute(doubtful)):
            raise ValueError("a mark's details are no JSON object")

    def columns(self, table: str) -> Iterator[list[tuple[Any, ...]]]:
        """Of one run of rows after another."""
        cursor = self._connection.execute(f"SELECT * FROM {table}")
        with closing(cursor):
            while stored := cursor.fetchmany(CHUNK):
                yield schema.verified(table, stored)

    def rows(self, table: str) -> list[tuple[Any, ...]]:
        return [row for columns in self.columns(table) for row in zip(*columns, strict=True)]

    def count(self, table: str) -> int:
        return self._value(f"SELECT count(*) FROM {table}")

    def revision(self) -> int:
        """Rises with every edit, whoever makes it."""
        return self._value("SELECT max(revision) FROM project")

    def commit(self, commit: Commit) -> None:
        with self.transaction(write=True):
            if self.revision() != commit.revision:
                raise ProjectError(
                    f"Cannot save to {self.path}: another program changed it at the same moment."
                )
            self.write("recording", commit.moved)
            self.write("setting", commit.view)
            for change in commit.changes:
                self._delete(change)
                self.write(change.table, change.added)
            if commit.changes:
                self.write("project", [(1, commit.revision + 1, commit.next_id)])

    def write(self, table: str, rows: MarkRows | Sequence[Any]) -> None:
        if table == "recording":
            rows = [location.encode(row, self.folder) for row in rows]  # type: ignore[arg-type]
        for chunk in chunks(len(rows), _ROWS_A_STATEMENT):
            columns = (
                rows.take(chunk).lists() if isinstance(rows, MarkRows) else [*zip(*rows[chunk], strict=True)]
            )
            values = chain.from_iterable(zip(*columns, schema.checksums(table, columns), strict=True))
            self._connection.execute(schema.insertion(table, len(columns[0])), list(values))

    def _delete(self, change: Change) -> None:
        gone = np.sort(change.gone()).tolist()
        for chunk in chunks(len(gone)):
            self._connection.execute(
                f"DELETE FROM {change.table} WHERE id IN (SELECT value FROM json_each(?))", [str(gone[chunk])]
            )

    def _value(self, query: str) -> Any:
        return self._connection.execute(query).fetchone()[0]

    def _prepare(self, create: bool) -> None:
        for pragma in ("trusted_schema = OFF", "cell_size_check = ON", "synchronous = FULL"):
            self._connection.execute(f"PRAGMA {pragma}")
        if create and not self._value("PRAGMA page_count"):
            with self.transaction(write=True):
                # Another process may have been quicker.
                if not self._value("SELECT count(*) FROM sqlite_master"):
                    self._create_tables()
        refusal = self._refusal()
        if refusal:
            raise ProjectError(f"Cannot open {self.path}: {refusal}. The file was left as it is.")

    def _create_tables(self) -> None:
        self._connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        self._connection.execute(f"PRAGMA user_version = {schema.VERSION}")
        for table in schema.COLUMNS:
            self._connection.execute(schema.definition(table))
        self.write("project", [(1, 0, 1)])

    def _refusal(self) -> str:
        if self._value("PRAGMA application_id") != schema.APPLICATION_ID:
            return "it is no Earmark project" if self._value("PRAGMA page_count") else "it is empty"
        version = self._value("PRAGMA user_version")
        if version > schema.VERSION:
            return (
                f"it was saved by a newer Earmark (format {version}; this one reads up to {schema.VERSION}), "
                "so please upgrade"
            )
        # With no views or triggers, a file cannot make us run SQL of its own.
        found = {sql for (sql,) in self._connection.execute("SELECT sql FROM sqlite_master")}
        if version < 1 or found != set(map(schema.definition, schema.COLUMNS)):
            return "it is damaged (its tables are not those of a project)"
        return ""
