"""Masks the secrets in rows that version 0.1.0 stored, a few rows at a time."""

from collections.abc import Callable
from typing import Any

from msgspec.json import decode, encode

from dshsuite.i18n import Phrase
from dshsuite.redaction import redacted, without_secrets
from dshsuite.store.database import Schema, Tables

ROWS_AT_ONCE = 200
CHARS_AT_ONCE = 200_000


def _masking_json(kind: Any = Any) -> Callable[[bytes], bytes]:
    """Return a function that masks a JSON blob, and leaves one without secrets byte for byte."""

    def masked(blob: bytes) -> bytes:
        value = decode(blob, type=kind)
        clean = encode(without_secrets(value))
        return blob if clean == encode(value) else clean

    return masked


_MASKS: dict[tuple[str, str], Callable[[Any], object]] = {
    ("journal", "text"): _masking_json(Phrase),
    ("journal", "detail"): _masking_json(),
    ("ledger", "subject"): redacted,
    ("graded_runs", "task"): redacted,
    ("graded_checks", "check_run"): _masking_json(),
    ("reasoning_runs", "run"): _masking_json(),
    ("route_failures", "failure"): _masking_json(),
    ("originals", "before"): redacted,
    ("originals", "after"): redacted,
}
"""By table and column, how a value is masked."""


class OldSecrets(Tables):
    """Records how far each column has been masked. `last_row` is NULL once all of it has."""

    schema = Schema("old_secrets", ("CREATE TABLE masked_columns (name TEXT PRIMARY KEY, last_row INTEGER)",))

    def remaining(self) -> list[tuple[str, str]]:
        """Return the tables and columns that may still hold a secret."""
        done = {name for (name,) in self.db.execute("SELECT name FROM masked_columns WHERE last_row IS NULL")}
        tables = {name for (name,) in self.db.execute("SELECT name FROM sqlite_master")}
        return [
            (table, column) for table, column in _MASKS if table in tables and f"{table}.{column}" not in done
        ]

    def mask_some(self, table: str, column: str) -> bool:
        """Mask the next rows of a column. Return whether there were any."""
        name, last_row, size = f"{table}.{column}", None, 0
        after = self.db.value("SELECT last_row FROM masked_columns WHERE name = ?", name) or 0
        query = (
            f"SELECT rowid, {column} FROM {table} WHERE rowid > ? AND {column} NOT NULL ORDER BY 1 LIMIT ?"
        )
        for last_row, value in self.db.execute(query, after, ROWS_AT_ONCE).fetchall():
            masked = _MASKS[table, column](value)
            if masked != value:
                self.db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", masked, last_row)
            size += len(value)
            if size > CHARS_AT_ONCE:
                break
        self.db.execute("REPLACE INTO masked_columns VALUES (?, ?)", name, last_row)
        return last_row is not None
