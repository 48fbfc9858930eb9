"""The real process migrates a released database with extra files in its migrations directory."""

import asyncio
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import db
from db.migrations import load_migrations
from tests.db.test_migrations import FIXTURE_DIRECTORY, count_rows_by_table
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.sqlite_queries import fetch_rows, passes_integrity_checks

LATEST_VERSION = len(load_migrations())
NEXT_SCRIPT_NAME = f"{LATEST_VERSION + 1:03}_test.sql"
REBUILD_TABLES = """
    CREATE TABLE new_tables (
        id INTEGER PRIMARY KEY, server_id INTEGER NOT NULL, name TEXT NOT NULL,
        rules RULES TEXT NOT NULL CHECK (json_valid(rules))
    );
    INSERT INTO new_tables SELECT id, server_id, name, rules FROM tables;
    DROP TABLE tables;
    ALTER TABLE new_tables RENAME TO tables;
"""
# Exceeds the page cache, so that uncommitted pages reach the WAL, and then never ends.
WRITE_AND_HANG = """
    CREATE TABLE padding AS SELECT zeroblob(20000000);
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n FROM numbers)
    SELECT count(*) FROM numbers;
"""


@pytest.fixture
def migration_directory(discord, tmp_path):
    """The migrations of a copy of the `db` package. The database is a copy of schema 1."""
    shutil.copy(FIXTURE_DIRECTORY / "schema-1.db", discord.database_path)
    return shutil.copytree(Path(db.__file__).parent, tmp_path / "db") / "migrations"


@pytest.fixture
def env(discord, tmp_path):
    return {"PYTHONPATH": f"{tmp_path}:{discord.bot_environment['PYTHONPATH']}"}


def get_schema_version(path):
    return fetch_rows(path, "PRAGMA user_version")[0][0]


def dump_database(path):
    with closing(sqlite3.connect(path)) as connection:
        return get_schema_version(path), list(connection.iterdump())


def test_every_shipped_script_is_loaded_and_leaves_the_transaction_to_the_runner():
    scripts = load_migrations()
    assert len(scripts) == len(list(Path(db.__file__).parent.glob("migrations/*.sql")))
    runner_statement = r"(?im)^(BEGIN( \w+)?;|COMMIT|PRAGMA (foreign_keys|user_version))"
    assert re.findall(runner_statement, "\n".join(scripts)) == []


async def test_rebuilding_a_parent_table_keeps_its_children(discord, migration_directory, env):
    (migration_directory / NEXT_SCRIPT_NAME).write_text(REBUILD_TABLES + "-- no final newline")
    row_counts = count_rows_by_table(discord.database_path)
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        assert get_schema_version(discord.database_path) == LATEST_VERSION + 1
    assert row_counts.items() <= count_rows_by_table(discord.database_path).items()
    assert passes_integrity_checks(discord.database_path)


@pytest.mark.parametrize(
    ("statement", "expected_error"),
    [("SELECT * FROM missing;", "no such table"), ("DELETE FROM tables;", "foreign_key_check")],
)
async def test_failed_migration_changes_nothing(
    discord, run_cli, migration_directory, env, statement, expected_error
):
    (migration_directory / NEXT_SCRIPT_NAME).write_text(REBUILD_TABLES + statement)
    original_dump = dump_database(discord.database_path)
    result = await run_cli(**env)
    assert (result.exit_code, "Traceback" in result.stderr) == (78, False)
    assert re.search(f"{expected_error}.* was rolled back", result.stderr.splitlines()[-1])
    assert dump_database(discord.database_path) == original_dump


async def test_killed_migration_changes_nothing(discord, migration_directory, env):
    (migration_directory / NEXT_SCRIPT_NAME).write_text(REBUILD_TABLES + WRITE_AND_HANG)
    original_dump = dump_database(discord.database_path)
    wal_path = Path(f"{discord.database_path}-wal")
    process = await asyncio.create_subprocess_exec(
        *TENFOLD_COMMAND, cwd=discord.directory, env=discord.bot_environment | env
    )
    try:
        await discord.wait_until(lambda: wal_path.exists() and wal_path.stat().st_size > 10**7)
    finally:
        process.kill()
        await process.wait()
    assert dump_database(discord.database_path) == original_dump
    async with discord.run_bot(TENFOLD_COMMAND):
        assert get_schema_version(discord.database_path) == LATEST_VERSION


async def test_stray_files_and_existing_orphan_rows_do_not_stop_the_start(
    discord, migration_directory, env
):
    for name in (
        "._001_create.sql", "001_create copy.sql", "001_create.sql~", "001_create_old.sql",
        "999_draft.sql", "notes.sql", ".DS_Store",
    ):  # fmt: skip
        (migration_directory / name).write_bytes(b"\xff not SQL")
    (migration_directory / f"{LATEST_VERSION + 1:03}_directory.sql").mkdir()
    (migration_directory / NEXT_SCRIPT_NAME).write_text("CREATE TABLE extra (id)")
    with closing(sqlite3.connect(discord.database_path, autocommit=True)) as connection:
        connection.execute("INSERT INTO gms VALUES (404, 1, 0)")
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        assert get_schema_version(discord.database_path) == LATEST_VERSION + 1
