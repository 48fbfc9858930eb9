"""Finding the rows whose text or JSON does not decode, which SQLite's own check accepts."""

from collections.abc import AsyncIterator, Callable
from pathlib import Path

import aiosqlite
from msgspec import json

from bot.engine.house_rules import HouseRules
from bot.engine.registry import Result, Sheet
from db.connection import open_connection, translate_file_errors
from db.models import NoticeBody

_RESULT_DECODER = json.Decoder(Result)
# By the first word of a column's declared type.
_VALIDATORS: dict[str, Callable[[bytes], object]] = {
    "TEXT": bytes.decode,
    "RULES": json.Decoder(HouseRules).decode,
    "SHEET": json.Decoder(Sheet).decode,
    "NOTICE": json.Decoder(NoticeBody).decode,
    "RESULT": lambda stored: _RESULT_DECODER.decode(stored).title,
}
_SELECT_TABLE_NAMES = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name"
_SELECT_COLUMNS = "SELECT name, type, pk FROM pragma_table_info(?)"


async def list_unreadable_values(path: Path) -> list[str]:
    """Return one line for each value, with its table, column, primary key and error."""
    with translate_file_errors(path):
        async with open_connection(path, read_only=True) as connection:
            return [
                description
                for (table,) in await connection.execute_fetchall(_SELECT_TABLE_NAMES)
                async for description in _validate_table(connection, table)
            ]


async def _validate_table(connection: aiosqlite.Connection, table: str) -> AsyncIterator[str]:
    columns = await connection.execute_fetchall(_SELECT_COLUMNS, [table])
    key_columns = [name for name, _, key_index in columns if key_index] or ["rowid"]
    key_sql = " || ', ' || ".join(f"'{name} ' || quote(\"{name}\")" for name in key_columns)
    for column, declared_type, _ in columns:
        if not (validate := _VALIDATORS.get(declared_type.partition(" ")[0])):
            continue
        # The cast bypasses the registered converters.
        sql = f'SELECT {key_sql}, CAST("{column}" AS BLOB) FROM "{table}" WHERE "{column}" NOTNULL'
        async with connection.execute(sql) as cursor:
            async for key, stored in cursor:
                try:
                    validate(stored)
                except Exception as error:  # `title` may raise anything on inconsistent fields
                    yield f"{table}.{column}, {key}: {type(error).__name__}: {error}"
