"""Database maintenance: backup, restore, migration, and deletion of a user's or guild's data."""

import asyncio
import shlex
import sqlite3
from contextlib import closing

import pytest

from db.backup_directory import get_backup_directory
from db.connection import check_integrity
from db.database import open_database
from db.migrations import load_migrations
from tests.support.bot_process import TENFOLD_COMMAND, UNTHROTTLED_ENV
from tests.support.sqlite_queries import passes_integrity_checks
from tests.support.table_driver import KEYCAP_1, TableDriver, list_character_names


async def test_online_backup_restores_corrupt_database(discord, run_cli):
    table, busy_table = TableDriver(discord), TableDriver(discord, discord.channels[1])
    database_path, backup_path = discord.database_path, discord.directory / "saved.db"
    async with discord.run_bot(TENFOLD_COMMAND, env=UNTHROTTLED_ENV):
        await table.create_character()
        card = await table.roll_gt()
        backup_task = asyncio.create_task(run_cli("backup", backup_path))
        while not backup_task.done():
            await busy_table.bo.run_command("dice", "2d6")
            await asyncio.sleep(0.01)
        assert backup_task.result().exit_code == 0
        assert passes_integrity_checks(backup_path)
        await table.ann.send_reaction(card, KEYCAP_1)
        await table.wait_for_text(card, "DEX 64")
        (await run_cli("backup", backup_path)).assert_failure(78, "already exists")
        (await run_cli("restore", backup_path)).assert_failure(78, "Another Tenfold")

    corrupt_content = database_path.read_bytes()[:8192] + b"\xff" * 8192
    database_path.write_bytes(corrupt_content)
    (await run_cli("check")).assert_failure(78, database_path.name)
    assert (await run_cli("restore", backup_path)).exit_code == 0
    [replaced_path] = get_backup_directory(database_path).glob("*-replaced.db")
    assert replaced_path.read_bytes() == corrupt_content
    assert (len(table.rolls), table.burned_points) == (1, 0)
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.ann.send_reaction(card, KEYCAP_1)
        await discord.wait_until(lambda: table.burned_points == 1)


async def test_restore_after_a_crash_leaves_one_file_that_restore_accepts(discord, run_cli):
    table, backup_path = TableDriver(discord), discord.directory / "saved.db"
    async with discord.run_bot(TENFOLD_COMMAND) as process:
        assert (await run_cli("backup", backup_path)).exit_code == 0
        await table.create_character()
        process.kill()
        await process.wait()
    assert b"Gregory" not in discord.database_path.read_bytes(), "Expected it only in the WAL"
    result = await run_cli("restore", backup_path)
    assert list_character_names(discord.database_path) == []
    [replaced_path] = get_backup_directory(discord.database_path).glob("*-replaced*")
    assert str(replaced_path) in result.stdout
    assert (await run_cli("restore", replaced_path.move_into(discord.directory))).exit_code == 0
    assert list_character_names(discord.database_path) == ["Gregory"]


async def test_restore_replaces_a_newer_schema_but_not_a_foreign_database(discord, run_cli):
    backup_path, foreign_path = discord.directory / "saved.db", discord.directory / "foreign.db"
    async with open_database(discord.database_path) as database:
        assert (await run_cli("backup", backup_path)).exit_code == 0
        await database.writer._connection.executescript("PRAGMA user_version = 999")
    assert (await run_cli("restore", backup_path)).exit_code == 0
    assert await check_integrity(discord.database_path) == len(load_migrations())

    with closing(sqlite3.connect(foreign_path)) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    original_content = foreign_path.read_bytes()
    result = await run_cli("restore", backup_path, DATABASE_PATH=str(foreign_path))
    result.assert_failure(78, "not a Tenfold database")
    assert foreign_path.read_bytes() == original_content
    result = await run_cli("restore", backup_path, DATABASE_PATH=str(discord.directory))
    result.assert_failure(78, "is a directory")


async def test_check_names_every_unreadable_value(discord, run_cli):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        await table.ann.send_reaction(await table.roll_gt(), KEYCAP_1)
        await discord.wait_until(lambda: table.burned_points)
        for _ in range(3):
            await table.roll_gt(reaction_count=0)
    assert "sound" in (await run_cli("check")).stdout
    roll_ids = [roll["id"] for roll in table.rolls]
    corruptions = [
        ("rolls", "result", "substr(result, 1, 20)", f"id = {roll_ids[0]}"),
        ("rolls", "result", "''", f"id = {roll_ids[1]}"),
        ("rolls", "note", "CAST(x'ff' AS TEXT)", f"id = {roll_ids[2]}"),
        ("characters", "sheet", "'[]'", "true"),
        ("tables", "rules", "'null'", "true"),
        ("ledger", "result_before", "'{}'", "true"),
    ]
    expected_names = set()
    with closing(sqlite3.connect(discord.database_path, autocommit=True)) as connection:
        for table_name, column, value, condition in corruptions:
            sql = f"UPDATE {table_name} SET {column} = {value} WHERE {condition} RETURNING id"
            [(row_id,)] = connection.execute(sql)
            expected_names.add(f"{table_name}.{column}, id {row_id}")
    result = await run_cli("check")
    result.assert_failure(78, "6 unreadable values")
    assert {line.split(": ")[1] for line in result.stdout.splitlines()[1:]} == expected_names


async def test_restore_rejects_file_that_is_not_a_database(discord, run_cli):
    text_path = discord.directory / "notes.txt"
    async with open_database(discord.database_path):
        text_path.write_text("Not a database.\n" * 50)
    original_content = discord.database_path.read_bytes()
    (await run_cli("restore", text_path)).assert_failure(78, "notes.txt")
    assert discord.database_path.read_bytes() == original_content


async def test_running_bot_blocks_second_instance_but_not_forget_command(discord, run_cli):
    table, other_table = TableDriver(discord), TableDriver(discord, discord.channels[1])
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
        card = await table.roll_gt()
        for user in (table.bo, other_table.bo):
            await user.run_command("dice", "2d6")
        (await run_cli()).assert_failure(78, "Another Tenfold")

        assert list_character_names(discord.database_path) == ["Gregory"]
        assert (await run_cli("forget", "user", table.ann.user["id"])).exit_code == 0
        assert list_character_names(discord.database_path) == []
        assert (await run_cli("forget", "server", str(other_table.guild_id))).exit_code == 0
        assert ([roll["name"] for roll in table.rolls], other_table.rolls) == (["Bo"], [])
        await table.ann.send_reaction(card, KEYCAP_1)
        await other_table.bo.run_command("dice", "2d6")
        await discord.wait_for_handlers()
        assert card.title == "3 successes"
        assert (len(other_table.rolls), table.burned_points) == (1, 0)


async def test_backup_is_created_before_migration(tmp_path, monkeypatch):
    database_path, migrations = tmp_path / "bot.db", load_migrations()
    version = len(migrations)
    async with open_database(database_path):
        pass
    new_migration = "CREATE TABLE extra (id);"
    for module in ("db.connection", "db.database"):
        monkeypatch.setattr(f"{module}.load_migrations", lambda: [*migrations, new_migration])
    for _ in range(2):
        async with open_database(database_path):
            pass
    [backup_path] = get_backup_directory(database_path).iterdir()
    assert await check_integrity(backup_path) == version
    assert await check_integrity(database_path) == version + 1


async def test_forget_rejects_an_id_of_the_other_kind(discord, run_cli):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND):
        await table.create_character()
    result = await run_cli("forget", "user", str(table.guild_id))
    result.assert_failure(78, "is a server's id")
    (await run_cli("forget", "server", table.ann.user["id"])).assert_failure(78, "is a user's id")
    assert list_character_names(discord.database_path) == ["Gregory"]


@pytest.mark.parametrize("is_truncated", [False, True])
async def test_lost_database_with_backups_is_not_recreated(discord, run_cli, is_truncated):
    async with discord.run_bot(TENFOLD_COMMAND):
        await TableDriver(discord).create_character()
    assert (await run_cli("backup")).exit_code == 0
    for path in discord.directory.glob("bot.db-*"):
        path.unlink()
    discord.database_path.unlink()
    if is_truncated:
        discord.database_path.touch()
    result = await run_cli("check")
    result.assert_failure(78, "To start afresh")
    assert (await run_cli()).stderr == result.stderr
    _, *arguments = shlex.split(result.stderr.split("`")[1])
    assert (await run_cli(*arguments)).exit_code == 0
    assert list_character_names(discord.database_path) == ["Gregory"]
