"""No query scans a table, or costs more per returned row as the history grows."""

import asyncio
import inspect
import pkgutil
import re
import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from importlib import import_module
from unittest.mock import patch

import pytest

import db
from db.database import UnitOfWork, open_database
from db.migrations import load_migrations
from db.writer import Writer
from tests.db import workload

NON_QUERY_MODULES = {
    "backup_directory",
    "backups",
    "connection",
    "errors",
    "migrations",
    "mapping",
    "models",
    "database",
    "validation",  # reads every row by design
    "writer",
}
# An erasure counts the rows that it will delete, so its one row costs as much as all of them.
ERASURE_COUNT_PREFIX = "SELECT (SELECT count(*) FROM "


class QueryRecorder:
    """Records the workload's statements on a database that holds `session_count` sessions."""

    def __init__(self):
        self.statements = {}  # SQL to its most recent parameters
        self.executed_code = set()
        self.steps_per_row = defaultdict(int)  # SQL to its maximum VM steps per row
        self._step_count = 0

    async def record_workload(self, path, session_count):
        async with open_database(path) as database:
            await workload.create_characters(database)
            for _ in range(session_count):
                await workload.play_session(database)
            await database.reader.set_progress_handler(self._count_step, 1)
            profiler = sys.getprofile()
            with (
                patch.object(UnitOfWork, "fetch_rows", self._wrap_read(UnitOfWork.fetch_rows)),
                patch.object(UnitOfWork, "add_write", self._wrap_write(UnitOfWork.add_write)),
                patch.object(Writer, "enqueue_write", self._wrap_write(Writer.enqueue_write)),
            ):
                sys.setprofile(lambda frame, *_: self.executed_code.add(frame.f_code))
                try:
                    await workload.run_all_queries(database)
                finally:
                    sys.setprofile(profiler)
        return self

    def _count_step(self):
        self._step_count += 1

    def _wrap_read(self, read):
        async def wrapper(reader, sql, parameters):
            self.statements[sql], self._step_count = parameters, 0
            rows = await read(reader, sql, parameters)
            self.steps_per_row[sql] = max(
                self.steps_per_row[sql], self._step_count // (len(rows) or 1)
            )
            return rows

        return wrapper

    def _wrap_write(self, write):
        def wrapper(sender, sql, parameters):
            self.statements[sql] = parameters
            write(sender, sql, parameters)

        return wrapper


@pytest.fixture(scope="module")
def short_history(tmp_path_factory):
    path = tmp_path_factory.mktemp("short_history") / "test.db"
    return asyncio.run(QueryRecorder().record_workload(path, session_count=2))


@pytest.fixture(scope="module")
def long_history(tmp_path_factory):
    path = tmp_path_factory.mktemp("long_history") / "test.db"
    return asyncio.run(QueryRecorder().record_workload(path, session_count=40))


@pytest.fixture
def schema():
    # Tenfold never runs ANALYZE, so an empty database plans each query as a full one does.
    with closing(sqlite3.connect(":memory:")) as connection:
        for script in load_migrations():
            connection.executescript(script)
        connection.execute("PRAGMA foreign_keys = ON")
        yield connection


def list_scan_steps(schema, sql, parameters):
    """Return the steps in the query plan of `sql` that read a whole table or index."""
    plan = [step for *_, step in schema.execute(f"EXPLAIN QUERY PLAN {sql}", parameters)]
    # A SEARCH that names no key is a scan too, and so is building an automatic index.
    # json_each reads a parameter, and not stored rows.
    scan_pattern = r"SCAN (?!CONSTANT ROW|\(subquery|json_each)|SEARCH [^(]*$|.*AUTOMATIC|.*ANY\("
    return [step for step in plan if re.match(scan_pattern, step)]


def test_workload_calls_every_query_function(short_history):
    names = {module.name for module in pkgutil.iter_modules(db.__path__)} - NON_QUERY_MODULES
    functions = {
        f"{name}.{function.__name__}": function.__code__
        for name in names
        for _, function in inspect.getmembers(import_module(f"db.{name}"), inspect.isfunction)
        if function.__module__ == f"db.{name}"
    }
    assert "rolls.insert_roll" in functions
    assert [
        name for name, code in functions.items() if code not in short_history.executed_code
    ] == []


@pytest.mark.parametrize(
    "sql", ["SELECT id FROM rolls WHERE note = ''", "SELECT max(note) FROM rolls"]
)
def test_scan_is_detected(schema, sql):
    assert list_scan_steps(schema, sql, ())


def test_no_statement_scans_a_table(short_history, schema):
    statement_types = {sql.split()[0] for sql in short_history.statements}
    assert {"SELECT", "INSERT", "UPDATE", "DELETE"} <= statement_types
    scans_by_sql = {
        sql: list_scan_steps(schema, sql, parameters)
        for sql, parameters in short_history.statements.items()
    }
    assert {sql: steps for sql, steps in scans_by_sql.items() if steps} == {}


def test_no_cascade_scans_a_table(schema):
    foreign_keys = schema.execute(
        'SELECT t.name, k."from" FROM sqlite_master t, pragma_foreign_key_list(t.name) k'
        " WHERE t.type = 'table'"
    ).fetchall()
    assert ("ledger", "roll_id") in foreign_keys
    assert [
        foreign_key
        for foreign_key in foreign_keys
        if list_scan_steps(schema, "SELECT 1 FROM {} WHERE {} = ?".format(*foreign_key), [1])
    ] == []


def test_steps_per_row_do_not_grow_with_history(short_history, long_history):
    """An index on the wrong columns is planned as a SEARCH, but still reads every old row."""
    assert short_history.steps_per_row.keys() == long_history.steps_per_row.keys()
    assert any(short_history.steps_per_row.values())
    step_counts = {
        sql: (steps, long_history.steps_per_row[sql])
        for sql, steps in short_history.steps_per_row.items()
        if not sql.startswith(ERASURE_COUNT_PREFIX)
    }
    assert {sql: counts for sql, counts in step_counts.items() if counts[1] > 1.2 * counts[0]} == {}
