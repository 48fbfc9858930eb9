"""The `tenfold` command."""

import argparse
import asyncio
import inspect
import logging
import os
import sys
from collections.abc import Callable
from copy import replace
from importlib import metadata
from pathlib import Path

import discord
lazy import uvloop

from bot import login, maintenance, runner
from bot.config import ConfigError, Settings, load_settings, reject_parent_env_file, save_token
from bot.interactions.permissions import get_invite_url
from bot.login import DiscordUnreachableError
from db.errors import DatabaseFileError, DiskFullError
lazy from bot.demo import run_demo

EX_TEMPFAIL, EX_CONFIG = 75, 78  # from sysexits.h, which service managers understand


def main() -> None:
    options = vars(_build_parser().parse_args())
    os.umask(0o077)  # the database and its backups hold personal data
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    try:
        handler, settings = options.pop("handler"), load_settings()
        if _depends_on_env_file(handler, settings):
            reject_parent_env_file(settings)
        result = handler(settings, **options)
        if inspect.iscoroutine(result):
            asyncio.run(result)
    except (ConfigError, DatabaseFileError, DiscordUnreachableError) as error:
        print(error, file=sys.stderr)
        is_transient = isinstance(error, DiscordUnreachableError | DiskFullError)
        sys.exit(EX_TEMPFAIL if is_transient else EX_CONFIG)
    except KeyboardInterrupt, EOFError:
        pass


def _depends_on_env_file(handler: Callable[..., object], settings: Settings) -> bool:
    if handler in (_start_bot, maintenance.check_installation):
        return True
    return handler is not _start_demo and "DATABASE_PATH" not in settings.environment_names


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tenfold", description="A Discord dice bot for TurboPulp and GT. With no command, it runs."
    )
    parser.add_argument("--version", action="version", version=metadata.version("tenfold"))
    parser.set_defaults(handler=_start_bot)
    subparsers = parser.add_subparsers(metavar="command")

    def add_command(
        name: str, handler: Callable[..., object], text: str
    ) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=text, description=text)
        subparser.set_defaults(handler=handler)
        return subparser

    add_command("run", _start_bot, "run the bot")
    add_command(
        "demo", _start_demo, "try the bot in a browser, with no token and no internet"
    ).add_argument("--port", type=int, default=0, help="on this machine only (default: any)")
    add_command(
        "check",
        maintenance.check_installation,
        "check the settings, database and token; print the invite link",
    )
    add_command(
        "backup",
        maintenance.back_up_database,
        "copy the database, which is safe while the bot runs",
    ).add_argument("file", type=Path, nargs="?", help="default: beside the daily backups")
    add_command(
        "restore", maintenance.restore_database, "replace the database with a backup"
    ).add_argument("file", type=Path)
    forget = add_command(
        "forget", maintenance.erase_data, "delete all that is stored about a user or a server"
    )
    forget.add_argument("kind", choices=["user", "server"])
    forget.add_argument("subject_id", type=_parse_discord_id, metavar="id")
    return parser


def _parse_discord_id(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**63:
        raise argparse.ArgumentTypeError("use the number that Discord's Copy ID gives")
    return int(text)


def _start_bot(settings: Settings) -> None:
    if not settings.token:
        settings = replace(settings, token=login.prompt_for_token(settings))
        application = asyncio.run(login.fetch_application(settings.token))  # validate, then save
        save_token(settings)
        print(f"Saved in {settings.env_path}. Invite the bot: {get_invite_url(application.id)}")
    # The default formatter writes color codes in Docker, even to a file.
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    discord.utils.setup_logging(formatter=formatter)
    logging.getLogger("discord.client").setLevel(logging.WARNING)  # a failed start is one line
    run_event_loop = asyncio.run if sys.platform == "win32" else uvloop.run
    run_event_loop(runner.run_bot(settings))


async def _start_demo(settings: Settings, port: int) -> None:
    try:
        demo = run_demo(port)
    except ModuleNotFoundError:
        hint = "Run `make demo`, or install Tenfold with its `demo` extra."
        raise ConfigError(f"The demo's packages are not installed. {hint}") from None
    await demo
