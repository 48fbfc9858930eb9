"""The signals that stop the bot or the demo."""

import asyncio
import signal
from contextlib import suppress


def install_stop_handlers() -> asyncio.Event:
    """Return an event that SIGINT or SIGTERM sets, even if the parent process ignored it."""
    stop_event, loop = asyncio.Event(), asyncio.get_running_loop()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels the main task instead
            loop.add_signal_handler(signal_number, stop_event.set)
    return stop_event
