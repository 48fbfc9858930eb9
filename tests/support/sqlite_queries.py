"""Read-only access to a database file that a bot process owns."""

import sqlite3
from contextlib import closing

from db.mapping import register_column_types


def fetch_rows(database_path, sql, *parameters):
    register_column_types()
    uri = f"{database_path.as_uri()}?mode=ro"
    with closing(
        sqlite3.connect(uri, uri=True, detect_types=sqlite3.PARSE_DECLTYPES)
    ) as connection:
        connection.row_factory = sqlite3.Row
        return connection.execute(sql, parameters).fetchall()


def passes_integrity_checks(database_path):
    [(result,)] = fetch_rows(database_path, "PRAGMA integrity_check")
    return result == "ok" and not fetch_rows(database_path, "PRAGMA foreign_key_check")
