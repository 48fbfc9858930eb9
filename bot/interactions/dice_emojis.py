"""Keeping the dice pictures uploaded as the application's emojis."""

import asyncio
import logging

import discord

from bot.interactions.errors import REQUEST_ERRORS
from bot.ui.dice import ALL_DICE
from bot.ui.dice_images import render_die_image

log = logging.getLogger(__name__)


async def sync_dice_emojis(client: discord.Client, emojis: dict[str, str]) -> None:
    """Upload the missing pictures, and make `emojis` list those that exist."""
    try:
        existing = {emoji.name: str(emoji) for emoji in await client.fetch_application_emojis()}
        emojis.clear()
        emojis |= existing
        for die in ALL_DICE:
            if (name := die.emoji_name) not in existing:
                image = await asyncio.to_thread(render_die_image, die)
                emojis[name] = str(await client.create_application_emoji(name=name, image=image))
    except REQUEST_ERRORS as error:
        log.info("Failed to upload the dice pictures; cards use text until a retry: %s", error)
