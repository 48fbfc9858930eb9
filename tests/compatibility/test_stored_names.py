"""Names that are data. A later version may add to them, but never remove or rename one."""

import json
import sqlite3
from contextlib import closing

import msgspec

from bot.engine.balances import EntryKind
from tests.compatibility.json_fields import JSON_TYPES, describe_json_fields, walk_json_paths
from tests.compatibility.releases import RELEASES
from tests.compatibility.unreleased import UNRELEASED_JSON_VALUES

SELECT_COLUMNS = """
    SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table'
"""


def list_json_values(release):
    """Return the declared type's name and the text of every value in a JSON column."""
    return [
        (type_name, text)
        for table, column, declared_type in release.run_query(SELECT_COLUMNS)
        if (type_name := declared_type.split()[0]) in JSON_TYPES
        for (text,) in release.run_query(f"SELECT {column} FROM {table} WHERE {column} NOT NULL")
    ]


def walk_command_signatures(commands, prefix=""):
    """Yield the qualified name and type of each command and option, and each choice's value."""
    for command in commands:
        name = f"{prefix} {command['name']}".strip()
        yield name, command["type"]
        yield from ((name, f"choice {choice['value']}") for choice in command.get("choices", []))
        yield from walk_command_signatures(command.get("options", []), name)


def test_stored_json_round_trips_unchanged(release):
    json_values = list_json_values(release)
    assert {type_name for type_name, _ in json_values} == JSON_TYPES.keys()
    for type_name, text in json_values + UNRELEASED_JSON_VALUES:
        decoded = msgspec.json.decode(text, type=JSON_TYPES[type_name])
        assert json.loads(msgspec.json.encode(decoded)) == json.loads(text)


def test_fixtures_use_every_json_field():
    """A field that no fixture stores could be renamed without failing the round trip."""
    stored_paths = {
        path
        for release in RELEASES
        for type_name, text in list_json_values(release) + UNRELEASED_JSON_VALUES
        for path in walk_json_paths(json.loads(text), type_name)
    }
    assert describe_json_fields().keys() - stored_paths == set()


def test_json_defaults_and_enum_values_are_unchanged(release):
    """Defaults are omitted from stored JSON, so changing one changes what existing rows mean."""
    fields, released_fields = describe_json_fields(), release.recording["json_fields"]
    assert "RESULT.gt.taken" in released_fields
    for path, expected in released_fields.items():
        assert path in fields
        assert set(expected.get("values", [])) <= set(fields[path].get("values", [])), path
        if "default" in expected:
            assert fields[path].get("default", msgspec.NODEFAULT) == expected["default"], path


def test_ledger_kinds_match_the_stored_values():
    sql = "SELECT DISTINCT kind FROM ledger"
    stored_kinds = {kind for release in RELEASES for (kind,) in release.run_query(sql)}
    assert stored_kinds == {kind.value for kind in EntryKind}


async def test_migration_keeps_every_column_and_row(release, database, database_path):
    released_columns = release.run_query(SELECT_COLUMNS)
    with closing(sqlite3.connect(database_path)) as connection:
        assert set(released_columns) - set(connection.execute(SELECT_COLUMNS)) == set()
        for table in {table for table, _, _ in released_columns}:
            sql = f"SELECT count(*) FROM {table}"
            assert connection.execute(sql).fetchall() == release.run_query(sql) != [(0,)], table


async def test_commands_and_options_keep_their_names_and_types(release, guild):
    tree = guild.env.bot.tree
    commands = [command.to_dict(tree) for command in tree.get_commands()]
    released_signatures = set(walk_command_signatures(release.recording["commands"]))
    assert ("table gm add who", 9) in released_signatures
    assert released_signatures - set(walk_command_signatures(commands)) == set()
