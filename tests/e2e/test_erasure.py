"""Erased text is gone from the bytes of the database and its WAL, while the bot still runs."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.launcher import make_launcher_env
from tests.support.table_driver import TableDriver, list_character_names

CHARACTER_NAME, NOTE = "Zebulon", "xylophone"


def find_stored_texts(discord):
    paths = (discord.database_path, discord.directory / "bot.db-wal")
    content = b"".join(path.read_bytes() for path in paths if path.exists()).lower()
    return {text for text in (CHARACTER_NAME, NOTE) if text.lower().encode() in content}


async def wait_for_daily_backup(discord):
    """Its read transaction would block the checkpoint."""
    await discord.wait_until(lambda: "Backed up" in discord.bot_log)


async def store_texts(discord):
    await wait_for_daily_backup(discord)
    table = TableDriver(discord)
    await table.create_character(CHARACTER_NAME)
    await table.roll_gt(f"dex vs 3 # {NOTE}")
    await table.bo.run_command("dice", "2d6")
    await discord.wait_for_handlers()
    # B-tree rebalancing leaves such a copy in a page's free space, despite `secure_delete`.
    with closing(sqlite3.connect(discord.database_path, autocommit=True)) as connection:
        connection.executescript(
            f"PRAGMA secure_delete = OFF; INSERT INTO channels VALUES (1, 1, '    {NOTE}');"
            "DELETE FROM channels WHERE server_id = 1"
        )
    assert find_stored_texts(discord) == {CHARACTER_NAME, NOTE}
    return table


async def run_confirmed_command(table, *arguments):
    prompt = (await table.ann.run_command(*arguments)).message
    await table.ann.click_component(prompt, prompt.payload["components"][0]["components"][0])
    await table.discord.wait_for_handlers()  # polling the database would block the checkpoint
    assert list_character_names(table.discord.database_path) == []


async def test_privacy_delete_leaves_no_text(discord):
    async with discord.run_bot(TENFOLD_COMMAND):
        table = await store_texts(discord)
        await run_confirmed_command(table, "privacy delete")
        assert find_stored_texts(discord) == set()


async def test_character_delete_leaves_no_text(discord):
    table = TableDriver(discord)
    async with discord.run_bot(TENFOLD_COMMAND):
        await wait_for_daily_backup(discord)
        await table.create_character(CHARACTER_NAME, f"DEX 65; Notes: {NOTE}")
        assert find_stored_texts(discord) == {CHARACTER_NAME, NOTE}
        await run_confirmed_command(table, "character delete", CHARACTER_NAME)
        assert find_stored_texts(discord) == set()


@pytest.mark.parametrize(
    ("kind", "expected_summary"),
    [("user", "1 character, 1 roll."), ("server", "1 table, 1 character, 1 session, 2 rolls.")],
)
async def test_forget_reports_what_it_erased_and_leaves_no_text(
    discord, run_cli, kind, expected_summary
):
    async with discord.run_bot(TENFOLD_COMMAND):
        table = await store_texts(discord)
        subject_id = table.ann.user["id"] if kind == "user" else str(table.guild_id)
        result = await run_cli("forget", kind, subject_id)
        assert (result.exit_code, find_stored_texts(discord)) == (0, set())
        assert f"erased {expected_summary}" in result.stdout
        result = await run_cli("forget", kind, subject_id)
        result.assert_failure(78, f"no {kind} has the id {subject_id}")
        assert result.stdout == ""


async def test_text_that_a_reader_pins_is_reported_and_removed_later(discord, run_cli):
    env = make_launcher_env(
        discord,
        "bot.runner._MAINTENANCE_PERIOD_SECONDS = 1",
        "import db.writer; db.writer._LOCK_TIMEOUT_SECONDS = 2",
    )
    async with discord.run_bot(TENFOLD_COMMAND, env=env):
        table = await store_texts(discord)
        with closing(sqlite3.connect(discord.database_path, autocommit=True)) as reader:
            reader.executescript("BEGIN; SELECT * FROM rolls")
            result = await run_cli("forget", "user", table.ann.user["id"], **env)
            result.assert_failure(78, "Erased text may remain in")
            assert find_stored_texts(discord)
        await discord.wait_until(lambda: not find_stored_texts(discord))
