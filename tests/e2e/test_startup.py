"""The first start: the token prompt, and each error that prevents the command from running."""

import asyncio
import os
import pty
import shutil
import socket
import sqlite3
import ssl
import stat
import subprocess
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import parse_qs, urlsplit

import pytest

from db.migrations import load_migrations
from tests.support import payloads
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_discord import TIMEOUT_SECONDS
from tests.support.fake_models import BOT_TOKEN
from tests.support.launcher import make_launcher_env
from tests.support.table_driver import TableDriver


@asynccontextmanager
async def start_in_terminal(discord, token_input):
    """Start in a pty without a token, enter `token_input`, and yield (process, read_output)."""
    (discord.directory / ".env").touch()  # or a parent directory's .env would be an error
    master_fd, slave_fd = pty.openpty()
    os.set_blocking(master_fd, False)
    output = bytearray()

    def read_output():
        with suppress(OSError):
            while chunk := os.read(master_fd, 4096):
                output.extend(chunk)
        return output.decode()

    process = await asyncio.create_subprocess_exec(
        *TENFOLD_COMMAND, cwd=discord.directory,
        env=discord.bot_environment | {"DISCORD_TOKEN": ""},
        stdin=slave_fd, stdout=slave_fd, stderr=slave_fd, start_new_session=True,
    )  # fmt: skip
    try:
        await discord.wait_until(lambda: "Paste it here" in read_output())
        os.write(master_fd, f"{token_input}\n".encode())
        yield process, read_output
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
        os.close(master_fd)
        os.close(slave_fd)


async def test_entered_token_is_saved_with_owner_only_mode_and_bot_runs(discord, run_cli):
    env_path = discord.directory / ".env"
    env_path.write_text("ACTIONS_PER_MINUTE=99\nDISCORD_TOKEN=\n")
    env_path.chmod(0o644)
    async with start_in_terminal(discord, f' "{BOT_TOKEN}" ') as (_, read_output):
        await discord.wait_until(lambda: discord.gateway.shards and discord.commands)
        assert (await TableDriver(discord).ann.run_command("gt", "6d10 vs 5")).message.title
        assert BOT_TOKEN not in read_output()
        invite_url = next(word for word in read_output().split() if "/oauth2/authorize" in word)
    query = parse_qs(urlsplit(invite_url).query)
    assert query["client_id"] == [discord.bot["id"]]
    assert query["permissions"] == [str(payloads.DEFAULT_PERMISSIONS)]
    assert env_path.read_text() == f"ACTIONS_PER_MINUTE=99\nDISCORD_TOKEN={BOT_TOKEN}\n"
    for path in (env_path, discord.database_path):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600

    result = await run_cli("check", DISCORD_TOKEN="")
    assert (result.exit_code, result.stderr) == (0, "")
    for expected in ("99 actions", "sound", "accepted", invite_url):
        assert expected in result.stdout


async def test_entered_token_is_not_saved_when_rejected(discord):
    async with start_in_terminal(discord, "mistyped") as (process, read_output):
        assert await asyncio.wait_for(process.wait(), TIMEOUT_SECONDS) == 78
        assert "rejected" in read_output().splitlines()[-1]
        assert "Traceback" not in read_output()
    assert (discord.directory / ".env").read_text() == ""


async def test_missing_token_without_terminal_prints_instructions(discord, run_cli):
    (discord.directory / ".env").touch()
    (await run_cli(DISCORD_TOKEN="")).assert_failure(78, "DISCORD_TOKEN=... in")
    assert not discord.database_path.exists()


@pytest.mark.parametrize("command", ["run", "check"])
async def test_rejected_token_prints_one_line_error(run_cli, command):
    result = await run_cli(command, DISCORD_TOKEN=BOT_TOKEN + "x")
    result.assert_failure(78, "Discord rejected DISCORD_TOKEN")


@pytest.mark.parametrize("command", ["run", "check"])
async def test_connection_failure_prints_one_line_error(run_cli, command):
    with socket.socket() as reserved_socket:  # bound but not listening, so it refuses connections
        reserved_socket.bind(("127.0.0.1", 0))
        port = reserved_socket.getsockname()[1]
        result = await run_cli(command, FAKE_DISCORD_ADDRESS=f"127.0.0.1:{port}")
    result.assert_failure(75, "Cannot reach Discord")


async def test_invalid_setting_is_named_in_error(run_cli):
    (await run_cli(ACTIONS_PER_MINUTE="lots")).assert_failure(78, "ACTIONS_PER_MINUTE")


@pytest.mark.parametrize("command", ["run", "check"])
async def test_untrusted_certificate_prints_how_to_install_certificates(
    discord, run_cli, tmp_path, command
):
    if not shutil.which("openssl"):
        pytest.skip("requires openssl")
    arguments = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key -out certificate"
    subprocess.run(["openssl", *arguments.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    async with await asyncio.start_server(lambda *_: None, "127.0.0.1", 0, ssl=context) as server:
        port = server.sockets[0].getsockname()[1]
        code = f"discord.http.Route.BASE = 'https://127.0.0.1:{port}/api/v10'"
        result = await run_cli(command, **make_launcher_env(discord, code))
    result.assert_failure(78, "Install Certificates.command")
    assert "try again" not in result.stderr


@pytest.mark.parametrize("arguments", [["run"], ["check"], ["backup"], ["forget", "user", "1"]])
async def test_parent_env_file_is_named_and_not_read(discord, run_cli, arguments):
    parent_env_path = discord.directory / ".env"
    parent_env_path.write_text(f"DISCORD_TOKEN={BOT_TOKEN}\nDATABASE_PATH=parent.db\n")
    discord.directory /= "child"
    discord.directory.mkdir()
    result = await run_cli(
        *arguments, DISCORD_TOKEN="", DATABASE_PATH="", XDG_DATA_HOME=str(discord.directory)
    )
    result.assert_failure(78, f"{parent_env_path} is not read")
    assert (discord.request_log, list(discord.directory.iterdir())) == ([], [])
    assert f"not from {parent_env_path}" in (await run_cli("check")).stdout


async def test_log_names_the_settings_and_says_when_the_database_is_new(discord):
    env_path = discord.directory / ".env"
    env_path.write_text("ACTIONS_PER_MINUTE=99\n")
    for is_new in (True, False):
        async with discord.run_bot(TENFOLD_COMMAND):
            await TableDriver(discord).ann.run_command("dice", "2d6")
        log = discord.drain_bot_log()
        assert f"from {env_path} and the environment (DISCORD_TOKEN, DATABASE_PATH)" in log
        assert f"Using the database {discord.database_path}" in log
        assert ("new and empty" in log) == is_new


@pytest.mark.parametrize("quote", ["'", '"'])
async def test_quotes_that_docker_keeps_are_removed(discord, run_cli, quote):
    values = {"DISCORD_TOKEN": BOT_TOKEN, "DATABASE_PATH": "my games.db", "ACTIONS_PER_MINUTE": 7}
    quoted_values = {name: f"{quote}{value}{quote}" for name, value in values.items()}
    result = await run_cli("check", **quoted_values)
    for expected in ("7 actions", f"{discord.directory / 'my games.db'} (new", "accepted"):
        assert expected in result.stdout


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("path", "expected_error"),
    [
        (".", "is a directory"),
        ("bot.log/bot.db", "is not a directory"),
        ("~no-such-user/bot.db", "DATABASE_PATH"),
    ],
)
async def test_database_path_that_cannot_be_a_file_is_rejected(
    run_cli, command, path, expected_error
):
    (await run_cli(command, DATABASE_PATH=path)).assert_failure(78, expected_error)


def create_text_file(path):
    path.write_text("Session notes, which are not a database at all.\n" * 20)


def create_foreign_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE recipes (name)")


def create_newer_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(load_migrations()[0] + "PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("create_file", "expected_error"),
    [
        (create_text_file, "not a database"),
        (create_foreign_database, "not a Tenfold database"),
        (create_newer_database, "newer Tenfold"),
    ],
)
async def test_unusable_database_is_rejected_unmodified(
    run_cli, tmp_path, create_file, expected_error
):
    path = tmp_path / "unusable.db"
    create_file(path)
    original_content = path.read_bytes()
    (await run_cli(DATABASE_PATH=str(path))).assert_failure(78, expected_error)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (original_content, [path])


async def test_read_only_database_is_rejected(discord, run_cli):
    command_prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if command_prefix and not shutil.which("setpriv"):
        pytest.skip("root ignores file modes, and setpriv is not installed")
    discord.database_path.touch(mode=0o400)
    (await run_cli(command_prefix=command_prefix)).assert_failure(78, "read-only")
