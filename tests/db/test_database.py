"""The database's guarantees: atomicity, isolation, durability and increasing ids."""

import asyncio
import sqlite3
import time
from contextlib import closing

import pytest

from bot.engine.errors import UserError
from bot.engine.house_rules import HouseRules
from bot.engine.registry import GAMES
from bot.services import publication, rolls, sessions, undo
from db.database import UnitOfWork, open_database
from db.errors import StorageError
from db.messages import mark_published
from db.models import MessageKey, MessageKind
from tests.support.services import ANN_ID, GM_ID, choose_first_option, make_actor, run_with_answers

INSERT_TABLE = "INSERT INTO tables VALUES (?, ?, '', '{}')"


def make_insert_transaction(*table_ids):
    async def transaction(db):
        for table_id in table_ids:
            db.add_write(INSERT_TABLE, (table_id, table_id))

    return transaction


async def list_table_ids(database):
    return [
        row[0]
        for row in await UnitOfWork(database).fetch_rows("SELECT id FROM tables ORDER BY id", ())
    ]


async def test_transaction_that_raises_stores_nothing(database):
    async def transaction(db):
        await make_insert_transaction(1)(db)
        raise UserError("No.")

    with pytest.raises(UserError):
        await database.run_transaction(1, transaction)
    await database.run_transaction(1, make_insert_transaction(2))
    assert await list_table_ids(database) == [2]


async def test_transaction_whose_last_write_fails_stores_nothing(database):
    with pytest.raises(sqlite3.IntegrityError):
        await database.run_transaction(1, make_insert_transaction(1, 2, 1))
    assert await list_table_ids(database) == []


async def test_failed_transaction_does_not_fail_others_in_its_commit(database):
    first_result, error, last_result = await asyncio.gather(
        database.run_transaction(1, make_insert_transaction(1, 2)),
        database.run_transaction(2, make_insert_transaction(3, 3)),
        database.run_transaction(3, make_insert_transaction(4, 5)),
        return_exceptions=True,
    )
    assert (first_result, type(error), last_result) == (None, sqlite3.IntegrityError, None)
    assert await list_table_ids(database) == [1, 2, 4, 5]


async def test_concurrent_transactions_share_a_commit(database):
    statements = []
    await database.writer._connection.set_trace_callback(statements.append)
    await asyncio.gather(
        *(
            database.run_transaction(table_id, make_insert_transaction(table_id))
            for table_id in range(20)
        )
    )
    assert statements.count("COMMIT") == 1
    assert await list_table_ids(database) == list(range(20))


async def test_cancelling_one_transaction_does_not_affect_the_others(database):
    tasks = [
        asyncio.create_task(database.run_transaction(table_id, make_insert_transaction(table_id)))
        for table_id in range(50)
    ]
    await asyncio.sleep(0)
    tasks.pop(20).cancel()
    assert await asyncio.gather(*tasks) == [None] * 49


def fetch_tables(database, *table_ids):
    sql = "SELECT server_id, name, rules FROM tables WHERE id = ?"
    lookups = (UnitOfWork(database).fetch_rows(sql, [table_id]) for table_id in table_ids)
    return asyncio.gather(*lookups, return_exceptions=True)


async def test_damaged_rules_are_read_as_the_defaults(database):
    await database.run_transaction(1, make_insert_transaction(1))
    await database.writer.commit([("UPDATE tables SET rules = 'torn'", ())])
    assert await fetch_tables(database, 1) == [[(1, "", HouseRules())]]


async def test_corrupt_row_fails_only_its_lookup_and_leaves_no_stale_snapshot(database):
    await database.run_transaction(1, make_insert_transaction(1, 2, 3))
    await database.writer.commit(
        [("UPDATE tables SET name = CAST(x'ff' AS TEXT) WHERE id = 2", ())]
    )
    [first_row], error, [last_row] = await fetch_tables(database, 1, 2, 3)
    assert (first_row[0], type(error), last_row[0]) == (1, sqlite3.OperationalError, 3)
    await database.run_transaction(1, make_insert_transaction(4))
    assert await list_table_ids(database) == [1, 2, 3, 4]


async def test_transactions_in_a_guild_are_serialized(database):
    async def insert_next_id(db):
        await make_insert_transaction(len(await list_table_ids(database)))(db)

    await asyncio.gather(*(database.run_transaction(1, insert_next_id) for _ in range(10)))
    assert await list_table_ids(database) == list(range(10))


@pytest.mark.parametrize(
    ("pragma", "expected"),
    [
        ("synchronous", 2),
        ("journal_mode", "wal"),
        ("foreign_keys", 1),
        ("fullfsync", 1),
        ("secure_delete", 1),
    ],
)
async def test_writer_pragmas(database, pragma, expected):
    assert await database.writer._connection.execute_fetchall(f"PRAGMA {pragma}") == [(expected,)]


async def test_queued_write_is_flushed_on_close(tmp_path):
    async with open_database(tmp_path / "test.db") as database:
        database.writer.enqueue_write(INSERT_TABLE, (1, 1))
    async with open_database(tmp_path / "test.db") as database:
        assert await list_table_ids(database) == [1]


async def test_faulty_queued_write_is_logged_and_does_not_block_the_others(database, caplog):
    database.writer.enqueue_write(INSERT_TABLE, (1, 1))
    database.writer.enqueue_write("UPDATE missing SET id = ?", (1,))
    database.writer.enqueue_write(INSERT_TABLE, (2, 2))
    for _ in range(2):
        await database.writer.flush()
    assert await list_table_ids(database) == [1, 2]
    assert "no such table: missing" in caplog.text


async def test_queued_write_is_retried_after_the_lock_timeout(tmp_path):
    async with open_database(tmp_path / "test.db") as database:
        database.writer.lock_timeout_seconds = 0
        with closing(sqlite3.connect(tmp_path / "test.db")) as other_connection:
            other_connection.execute("BEGIN IMMEDIATE")
            database.writer.enqueue_write(INSERT_TABLE, (1, 1))
            for _ in range(3):
                with pytest.raises(StorageError):
                    await database.run_transaction(2, make_insert_transaction(2))
        await database.writer._flush_task
        assert await list_table_ids(database) == [1]


def set_clock_back(monkeypatch):
    earlier_time = time.time() - 3600
    monkeypatch.setattr(time, "time", lambda: earlier_time)


async def test_ids_increase_when_the_clock_goes_back(database, monkeypatch):
    first_id = database.generate_id()
    set_clock_back(monkeypatch)
    assert first_id < database.generate_id() < database.generate_id()


async def create_roll(database):
    return (await rolls.make_roll(make_actor(database, ANN_ID), GAMES["GT"], "6d10 vs 5")).roll.id


async def start_scene(database):
    await sessions.start_scene(make_actor(database, GM_ID))
    return (await sessions.get_status(make_actor(database, GM_ID))).table.session.scene_id


async def update_card(database):
    roll_id, actor = await create_roll(database), make_actor(database, GM_ID)
    await run_with_answers(choose_first_option, undo.void_roll, actor)
    key = MessageKey(MessageKind.ROLL, roll_id, actor.guild_id, actor.channel_id)
    roll = (await publication.load_message(database, key)).roll
    mark_published(database, roll)
    return roll.revision


@pytest.mark.parametrize("allocate_id", [create_roll, start_scene, update_card])
async def test_ids_increase_when_the_clock_goes_back_across_a_restart(
    tmp_path, monkeypatch, allocate_id
):
    async with open_database(tmp_path / "test.db") as database:
        latest_id = await allocate_id(database)
    set_clock_back(monkeypatch)
    async with open_database(tmp_path / "test.db") as database:
        assert database.generate_id() > latest_id


async def test_queries_of_one_user_run_in_turn_and_do_not_delay_another_user(database):
    started, release_event = [], asyncio.Event()

    async def run_query(user_id):
        async def wait_for_release(db):
            started.append(user_id)
            await release_event.wait()

        await database.run_query(user_id, wait_for_release)

    queries = asyncio.gather(*map(run_query, [ANN_ID, ANN_ID, GM_ID]))
    await asyncio.sleep(0)
    assert started == [ANN_ID, GM_ID]
    release_event.set()
    await queries
    assert started == [ANN_ID, GM_ID, ANN_ID]
