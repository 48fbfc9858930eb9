"""Telling apart users who are shown under one name."""

import asyncio
from collections import Counter
from collections.abc import Iterable

import discord

from bot.engine.text import make_name_key


async def fetch_unique_names(
    client: discord.Client, named_users: Iterable[tuple[int, str]]
) -> dict[tuple[int, str], str]:
    """Map each (user id, name) whose name another user shares to that name with the username.

    Usernames are not stored, so this costs one request for each such user.
    """
    pairs = set(named_users)
    user_counts = Counter(key for _, key in {(id_, make_name_key(name)) for id_, name in pairs})
    shared = [(id_, name) for id_, name in pairs if user_counts[make_name_key(name)] > 1]
    user_ids = {id_ for id_, _ in shared}
    usernames = dict(await asyncio.gather(*(_fetch_username(client, id_) for id_ in user_ids)))
    return {(id_, name): f"{name} @{usernames[id_]}" for id_, name in shared}


async def _fetch_username(client: discord.Client, user_id: int) -> tuple[int, str]:
    """Fall back to the id, which is unique too."""
    try:
        return user_id, (client.get_user(user_id) or await client.fetch_user(user_id)).name
    except discord.HTTPException, OSError:
        return user_id, str(user_id)
