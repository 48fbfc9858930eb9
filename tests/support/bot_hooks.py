"""Runs in the bot's process, so that a test depends on events and not on the machine's speed."""

import asyncio
import os
from pathlib import Path

from bot.client import Tenfold
from bot.interactions import context, dispatcher

CONTROL_DIRECTORY = Path(os.environ["FAKE_DISCORD_CONTROL"])
DEFER_DELAY_SECONDS, LONG_DELAY_SECONDS = context.DEFER_DELAY_SECONDS, 600


def init_context(self, *args, init=context.InteractionContext.__init__):
    """Defer only if the test expects it, or a slow response would become a placeholder."""
    expects_deferral = (CONTROL_DIRECTORY / "defer").exists()
    context.DEFER_DELAY_SECONDS = DEFER_DELAY_SECONDS if expects_deferral else LONG_DELAY_SECONDS
    init(self, *args)


async def acknowledge_barrier(bot, event):
    """Create the file that `event` names, once every earlier event has been handled."""
    await asyncio.sleep(0)  # lets the handlers of earlier events register their tasks
    await bot.dispatcher.wait_until_idle()
    await bot.database.writer.flush()
    (CONTROL_DIRECTORY / str(event.user_id)).touch()


context.InteractionContext.__init__ = init_context
dispatcher.DEFER_DELAY_SECONDS = LONG_DELAY_SECONDS  # the timeout of an autocomplete
Tenfold.on_raw_typing = acknowledge_barrier  # the bot itself does not subscribe to this event
