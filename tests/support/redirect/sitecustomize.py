"""Redirects an unmodified discord.py bot to FakeDiscordServer, and reads its d10s from a queue."""

import contextlib
import os
import random
import runpy
from pathlib import Path


def redirect_client(address: str) -> None:
    import discord.gateway
    import discord.http
    import yarl

    discord.http.Route.BASE = f"http://{address}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{address}/ws")


def patch_d10_rolls(queue_path: Path) -> None:
    """A SystemRandom draw from range(10) pops a face from `queue_path`. The rest are seeded."""
    seeded_random = random.Random(10)

    def draw_queued(self: random.SystemRandom, upper_bound: int) -> int:
        faces = queue_path.read_text().split() if upper_bound == 10 else []
        if not faces:
            return seeded_random.randrange(upper_bound)
        queue_path.write_text(" ".join(faces[1:]))
        return int(faces[0]) - 1

    random.SystemRandom._randbelow = draw_queued


if "FAKE_DISCORD_ADDRESS" in os.environ:
    with contextlib.suppress(ModuleNotFoundError):  # a launcher process, without discord.py
        redirect_client(os.environ["FAKE_DISCORD_ADDRESS"])
if "FAKE_DISCORD_DICE" in os.environ:
    patch_d10_rolls(Path(os.environ["FAKE_DISCORD_DICE"]))
if "FAKE_DISCORD_HOOKS" in os.environ:
    runpy.run_path(os.environ["FAKE_DISCORD_HOOKS"])
