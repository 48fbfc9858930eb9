"""The host's settings, from the environment or a `.env` file."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import dotenv
import platformdirs

DEFAULT_ACTIONS_PER_MINUTE = 240


class ConfigError(Exception):
    """A problem that the host must fix. The message is one line."""


@dataclass(frozen=True)
class Settings:
    token: str = field(repr=False)
    database_path: Path
    actions_per_minute: int
    env_path: Path
    environment_names: tuple[str, ...] = ()  # the settings that the environment supplied

    def describe_sources(self) -> str:
        sources = [str(self.env_path)] if self.env_path.is_file() else []
        if self.environment_names:
            sources.append(f"the environment ({', '.join(self.environment_names)})")
        description = " and ".join(sources) or "the defaults"
        if parent_path := self.find_parent_env_file():
            description += f", not from {parent_path}"
        return description

    def find_parent_env_file(self) -> Path | None:
        """Return the nearest `.env` above the current directory, if that directory has none."""
        paths = (directory / ".env" for directory in self.env_path.parents)
        nearest_path = next((path for path in paths if path.is_file()), None)
        return None if nearest_path == self.env_path else nearest_path


def load_settings() -> Settings:
    env_path = Path.cwd() / ".env"
    try:
        file_values = dotenv.dotenv_values(env_path, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        reason = type(error).__name__
        raise ConfigError(f"Cannot read {env_path} as UTF-8 text: {reason}.") from None
    environment_names = []

    def get_setting(name: str) -> str:
        if value := _strip_quotes(os.environ.get(name, "")):
            environment_names.append(name)
        return value or (file_values.get(name) or "").strip()

    token = normalize_token(get_setting("DISCORD_TOKEN"))
    rate = get_setting("ACTIONS_PER_MINUTE") or str(DEFAULT_ACTIONS_PER_MINUTE)
    if not rate.isdecimal() or not int(rate):
        raise ConfigError(f"ACTIONS_PER_MINUTE must be a whole number above 0, not {rate!r}.")
    default_path = platformdirs.user_data_path("tenfold", False) / "tenfold.db"
    database_path = Path(get_setting("DATABASE_PATH") or default_path)
    try:
        database_path = database_path.expanduser().resolve()  # a restore must not replace a symlink
    except RuntimeError:
        raise ConfigError(
            f"DATABASE_PATH {database_path} names no user's home directory."
        ) from None
    return Settings(token, database_path, int(rate), env_path, tuple(environment_names))


def reject_parent_env_file(settings: Settings) -> None:
    """Fail if the host may be relying on a parent directory's `.env`, which is not read."""
    if not settings.token and (parent_path := settings.find_parent_env_file()):
        raise ConfigError(
            f"DISCORD_TOKEN is not set, and {parent_path} is not read, because it is outside the "
            f"current directory. If it is Tenfold's, run Tenfold from {parent_path.parent}. "
            f"Otherwise create {settings.env_path}, which may be empty."
        )


def _strip_quotes(value: str) -> str:
    """Docker's `--env-file` keeps the quotes that a `.env` file allows around a value."""
    value = value.strip()
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    return value[1:-1].strip() if is_quoted else value


def normalize_token(text: str) -> str:
    token = text.strip().strip("'\"").removeprefix("Bot ")
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise ConfigError("DISCORD_TOKEN has spaces or odd characters in it. Copy it again.")
    return token


def save_token(settings: Settings) -> None:
    try:
        settings.env_path.touch(mode=0o600)
        settings.env_path.chmod(0o600)
        dotenv.set_key(settings.env_path, "DISCORD_TOKEN", settings.token, quote_mode="never")
    except OSError as error:
        hint = "Start Tenfold in a directory of your own."
        raise ConfigError(f"Cannot write {settings.env_path}: {error.strerror}. {hint}") from None
