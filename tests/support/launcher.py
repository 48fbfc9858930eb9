"""Runs setup code in the bot's process before the command, to change its clock or its periods."""

from pathlib import Path

_REDIRECT_PATH = Path(__file__).parent / "redirect" / "sitecustomize.py"
# Shortens the wait for more guilds after READY, and the pauses between queued edits.
SHORT_DELAYS = """
import functools, bot.interactions.message_queue as queue
bot.runner.Tenfold = functools.partial(bot.runner.Tenfold, guild_ready_timeout=0.1)
queue.TOKEN_RATE = queue.CHANNEL_RATE = 1, 0.001
"""


def make_launcher_env(discord, *code_blocks):
    """Return the environment in which the command runs `code_blocks`, after the redirection."""
    directory = discord.directory / "launcher"
    directory.mkdir(exist_ok=True)
    imports = "import discord, bot.gateway, bot.runner"
    source = "\n".join([_REDIRECT_PATH.read_text(), imports, *code_blocks])
    (directory / "sitecustomize.py").write_text(source)
    return {"PYTHONPATH": str(directory), "PYTHONDONTWRITEBYTECODE": "1"}
