"""Converting between models and SQL rows."""

import logging
import sqlite3
from collections.abc import Callable, Collection, Mapping
from operator import attrgetter
from typing import Any, get_args

from msgspec import Struct, json, structs

from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.registry import Result, Sheet
from db.models import NoticeBody, TextNotice, UnreadableResult

log = logging.getLogger(__name__)


class RowMapper[M: Struct]:
    """Builds one table's SQL from its model, so that a new field cannot go unstored.

    A field's column is its `field(name=...)`. `computed` gives the SQL of fields with no column,
    and `not_updated` names those that `build_update` must not overwrite.
    """

    def __init__(
        self,
        model: type[M],
        table: str,
        alias: str,
        *,
        computed: Mapping[str, str] = frozendict(),
        not_updated: Collection[str] = (),
    ) -> None:
        columns = {field.name: field.encode_name for field in structs.fields(model)}
        self.column_count = len(columns)
        self.columns = ", ".join(computed.get(name, f"{alias}.{columns[name]}") for name in columns)
        self.select_sql = f"SELECT {self.columns} FROM {table} {alias}"

        stored = [name for name in columns if name not in computed]
        column_list = ", ".join(columns[name] for name in stored)
        placeholders = ", ".join("?" * len(stored))
        self._insert_sql = f"INSERT INTO {table} ({column_list}) VALUES ({placeholders})"
        self._get_insert_values = attrgetter(*stored)

        updated = [name for name in stored if name not in {"id", *not_updated}]
        assignments = ", ".join(f"{columns[name]} = ?" for name in updated)
        self._update_sql = f"UPDATE {table} SET {assignments} WHERE id = ?"
        self._get_update_values = attrgetter(*updated, "id")

    def build_insert(self, instance: M) -> tuple[str, Any]:
        return self._insert_sql, self._get_insert_values(instance)

    def build_update(self, instance: M) -> tuple[str, Any]:
        return self._update_sql, self._get_update_values(instance)


def register_column_types() -> None:
    """Register sqlite3 converters and adapters for the schema's declared column types."""
    _register_json_type("RESULT", Result, UnreadableResult)
    _register_json_type("SHEET", Sheet, lambda _: None)
    _register_json_type("RULES", HouseRules, lambda _: HouseRules())
    _register_json_type("NOTICE", NoticeBody, lambda _: TextNotice(""))
    sqlite3.register_adapter(UnreadableResult, attrgetter("stored"))
    sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")


def _register_json_type(
    type_name: str, json_type: Any, make_placeholder: Callable[[bytes], object]
) -> None:
    """A damaged value decodes to a placeholder, so that it cannot fail every query over its row."""
    decode = json.Decoder(json_type).decode

    def convert_column(stored: bytes) -> object:
        try:
            return decode(stored)
        except ValueError, UserError:
            log.warning("A stored %s value is damaged. `tenfold check` names its row", type_name)
            return make_placeholder(stored)

    sqlite3.register_converter(type_name, convert_column)
    for member in get_args(json_type) or [json_type]:
        sqlite3.register_adapter(member, lambda value: json.encode(value).decode())
