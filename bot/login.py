"""Prompting for the bot token, and translating login and connection errors."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from bot.config import ConfigError, Settings, normalize_token

_PORTAL_URL = "https://discord.com/developers/applications"
_AUTHENTICATION_FAILED = 4004
_FATAL_CLOSE_CODES = (4010, 4012, 4013, 4014)  # not 4011: a restart fetches the shard count
_CERTIFICATE_DATE_ERRORS = (9, 10)  # OpenSSL's "not yet valid" and "expired"


class DiscordUnreachableError(Exception):
    """A connection failure that may be transient."""


def prompt_for_token(settings: Settings) -> str:
    steps = f"Make an application at {_PORTAL_URL}, open Bot, and choose Reset Token."
    if sys.stdin and sys.stdin.isatty():
        print(f"Tenfold needs a bot token. {steps}")
        if token := normalize_token(getpass.getpass("Paste it here: ", echo_char="*")):
            return token
    raise ConfigError(
        f"DISCORD_TOKEN is not set. {steps} Then put DISCORD_TOKEN=... in {settings.env_path}"
    )


@contextmanager
def translate_connection_errors() -> Iterator[None]:
    rejected = f"Discord rejected DISCORD_TOKEN. Get a new one at {_PORTAL_URL}, under Bot."
    try:
        yield
    except discord.LoginFailure:
        raise ConfigError(rejected) from None
    except discord.ConnectionClosed as error:
        if error.code == _AUTHENTICATION_FAILED:
            raise ConfigError(rejected) from None
        error_type = ConfigError if error.code in _FATAL_CLOSE_CODES else DiscordUnreachableError
        raise error_type(f"Discord closed the connection with code {error.code}.") from None
    except aiohttp.ClientConnectorCertificateError as error:
        raise _translate_certificate_error(error.certificate_error) from None
    except (discord.HTTPException, discord.GatewayNotFound, aiohttp.ClientError, OSError) as error:
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise DiscordUnreachableError(
            f"Cannot reach Discord. Check the network, and try again: {reason}"
        ) from None


def _translate_certificate_error(error: Exception) -> Exception:
    problem = f"Cannot verify Discord's TLS certificate: {getattr(error, 'verify_message', error)}."
    if getattr(error, "verify_code", None) in _CERTIFICATE_DATE_ERRORS:
        # Transient on a machine that sets its clock from the network after booting.
        return DiscordUnreachableError(f"{problem} Check this machine's date and time.")
    return ConfigError(
        f"{problem} On macOS, run Install Certificates.command in Python's Applications directory. "
        "Elsewhere, install ca-certificates, or set the environment variable SSL_CERT_FILE."
    )


async def fetch_application(token: str) -> discord.AppInfo:
    with translate_connection_errors():
        async with discord.Client(intents=discord.Intents.none()) as client:
            await client.login(token)
            assert client.application
            return client.application
