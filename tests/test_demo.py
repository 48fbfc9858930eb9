"""The demo starts, and serves its page on loopback."""

import asyncio
import logging
import signal
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock

import aiohttp
import pytest
import simcord

from bot.demo import run_demo
from bot.services import publication


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
async def test_demo_serves_its_page_and_stops_on_a_signal(tmp_path, stop_signal):
    process = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("tenfold"), "demo", cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE,
    )  # fmt: skip
    try:
        async with asyncio.timeout(120), aiohttp.ClientSession() as session:
            first_line = (await process.stdout.readline()).decode()
            assert first_line.startswith("Open http://127.0.0.1:"), await process.stderr.read()
            async with session.get(first_line.split()[1]) as response:
                assert (response.status, response.content_type) == (200, "text/html")
            process.send_signal(stop_signal)
            _, stderr = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    assert (process.returncode, stderr) == (0, b"")


async def test_demo_opens_on_the_welcome_however_slow_the_database_is(monkeypatch, caplog):
    messages_on_opening, load_message = [], publication.load_message

    async def load_message_slowly(database, key):
        await asyncio.to_thread(time.sleep, 0.3)
        return await load_message(database, key)

    @asynccontextmanager
    async def open_and_close_preview(env, channel, **options):
        messages_on_opening.extend(channel.history())
        yield SimpleNamespace(url="", wait_closed=AsyncMock())

    monkeypatch.setattr(publication, "load_message", load_message_slowly)
    monkeypatch.setattr(simcord.Env, "preview", open_and_close_preview)
    await run_demo(port=0)
    assert len(messages_on_opening) == 1
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
