"""The numbered SQL scripts that build the schema, and the runner that applies them.

A script is named `NNN_name.sql` and holds only its statements. The runner owns the transaction,
`foreign_keys` and `user_version`, so a script may rebuild a table (create, copy, drop, rename).
"""

import re
import sqlite3
from collections.abc import Sequence
from importlib import resources

import aiosqlite

_SCRIPT_NAME = re.compile(r"(\d{3})_\w+\.sql")


def load_migrations() -> list[str]:
    """Return the scripts numbered consecutively from 001. Any other file is ignored."""
    scripts: list[str] = []
    for file in sorted(resources.files().iterdir(), key=lambda file: file.name):
        match = _SCRIPT_NAME.fullmatch(file.name)
        if match and int(match[1]) == len(scripts) + 1 and file.is_file():
            scripts.append(file.read_text("utf-8"))
    return scripts


async def apply_migrations(
    connection: aiosqlite.Connection, scripts: Sequence[str], target_version: int
) -> None:
    """Apply all `scripts` or none, as in https://sqlite.org/lang_altertable.html#otheralter."""
    # With foreign keys on, DROP TABLE cascades. The pragma has no effect inside a transaction.
    await connection.execute_fetchall("PRAGMA foreign_keys = OFF")
    try:
        existing_violations = await _list_foreign_key_violations(connection)
        # A single call, because `executescript` commits any open transaction first.
        await connection.executescript(
            "\n;\n".join(["BEGIN IMMEDIATE", *scripts, f"PRAGMA user_version = {target_version}"])
        )
        violations = await _list_foreign_key_violations(connection)
        if len(violations) > len(existing_violations):
            table_names = ", ".join(sorted(set(violations)))
            raise sqlite3.IntegrityError(f"foreign_key_check failed for {table_names}")
        await connection.commit()
    finally:
        await connection.rollback()
        await connection.execute_fetchall("PRAGMA foreign_keys = ON")


async def _list_foreign_key_violations(connection: aiosqlite.Connection) -> list[str]:
    """Return the table name of each row whose parent row is missing."""
    return [row[0] for row in await connection.execute_fetchall("PRAGMA foreign_key_check")]
