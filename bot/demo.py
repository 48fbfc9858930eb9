"""The real bot in a simulated Discord, shown in a browser. Nothing leaves this machine."""

import asyncio
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import discord
import simcord
from simcord.backend.cdn import CDN_BASE

from bot.client import Tenfold
from bot.config import DEFAULT_ACTIONS_PER_MINUTE
from bot.interactions.dice_emojis import sync_dice_emojis
from bot.signals import install_stop_handlers
from bot.ui.dice import ALL_DICE
from bot.ui.dice_images import render_die_image
from cogs import COG_TYPES
from db.database import open_database

_INSTRUCTIONS = (
    "Tap Play. The viewer menu makes you Ann, Bo or Sam, the GM.\n"
    "Ctrl-C ends the demo, and nothing is kept."
)


async def run_demo(port: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        async with open_database(Path(directory) / "demo.db") as database:
            bot = Tenfold(
                database, COG_TYPES, actions_per_minute=DEFAULT_ACTIONS_PER_MINUTE, shard_count=1
            )
            async with simcord.run(bot, shard_count=1) as env:
                try:
                    await _serve_preview(env, bot, port)
                finally:
                    await bot.dispatcher.drain_tasks()


async def _serve_preview(env: simcord.Env, bot: Tenfold, port: int) -> None:
    env.backend.bot_user.name, now = "Tenfold", datetime.now(UTC)
    await env.advance_time((now - discord.utils.utcnow()).total_seconds())
    assets = await _upload_dice_pictures(bot)
    guild = env.create_guild("Tenfold demo")
    channel = guild.create_text_channel("game-night")
    role = guild.create_role("GM", permissions=discord.Permissions(manage_guild=True))
    viewers = [guild.add_member(env.create_user(name)) for name in ("Ann", "Bo")]
    viewers.append(guild.add_member(env.create_user("Sam (GM)"), roles=[role]))
    await env.settle()
    bot.dispatch("guild_join", bot.get_guild(guild.id))  # it had no channel when the bot joined
    await env.settle()
    await bot.dispatcher.wait_until_idle()  # the simulator waits only for its own events
    async with env.preview(
        channel, viewers=viewers, layout="channel", port=port, presentation_time=now, assets=assets
    ) as page:
        stop_event = install_stop_handlers()
        print(f"Open {page.url}\n{_INSTRUCTIONS}", flush=True)
        tasks = [asyncio.create_task(page.wait_closed()), asyncio.create_task(stop_event.wait())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()


async def _upload_dice_pictures(bot: Tenfold) -> dict[str, tuple[str, bytes]]:
    """Return the images by URL, since the simulator does not keep them."""
    emojis = bot.publisher.dice_emojis
    await sync_dice_emojis(bot, emojis)
    assets = {}
    for die in ALL_DICE:
        emoji_id = discord.PartialEmoji.from_str(emojis[die.emoji_name]).id
        url = f"{CDN_BASE}/emojis/{emoji_id}.png"
        assets[url] = f"{die.emoji_name}.png", render_die_image(die)
    return assets
