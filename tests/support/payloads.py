"""Factories for Discord's JSON payloads, and functions that inspect message bodies."""

import itertools
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

type Json = dict[str, Any]

ADD_REACTIONS, VIEW_CHANNEL, SEND_MESSAGES = 1 << 6, 1 << 10, 1 << 11
EMBED_LINKS, ATTACH_FILES, READ_HISTORY = 1 << 14, 1 << 15, 1 << 16
SEND_IN_THREADS, MANAGE_GUILD = 1 << 38, 1 << 5
MENTION_EVERYONE, CONNECT = 1 << 17, 1 << 20
DEFAULT_PERMISSIONS = (
    ADD_REACTIONS | VIEW_CHANNEL | SEND_MESSAGES | EMBED_LINKS | ATTACH_FILES | READ_HISTORY
) | SEND_IN_THREADS
EPHEMERAL_FLAG = 1 << 6
OBFUSCATED_CHANNEL_FLAG = 1 << 17
VOICE_CHANNEL, PRIVATE_THREAD, MEDIA_CHANNEL = 2, 12, 16
GUILD_REACTIONS_INTENT = 1 << 10
DISCORD_EPOCH_MS = 1420070400000

_snowflake_counter = itertools.count()


def make_snowflake() -> str:
    timestamp_ms = int(time.time() * 1000) - DISCORD_EPOCH_MS
    return str(timestamp_ms << 22 | next(_snowflake_counter) % (1 << 22))


def get_timestamp() -> str:
    return datetime.now(UTC).isoformat()


def make_user(user_id: str, name: str, *, bot: bool = False) -> Json:
    return {
        "id": user_id, "username": name.lower(), "global_name": name,
        "discriminator": "0", "avatar": None, "bot": bot,
    }  # fmt: skip


def make_member(user: Json, permissions: int, roles: list[str]) -> Json:
    return {
        "user": user, "roles": roles, "permissions": str(permissions), "flags": 0,
        "joined_at": "2024-01-01T00:00:00+00:00", "deaf": False, "mute": False,
    }  # fmt: skip


def make_channel(channel_id: str, guild_id: str, name: str, parent_id: str | None = None) -> Json:
    """Return a text channel, or a thread if `parent_id` is given."""
    common = {"id": channel_id, "guild_id": guild_id, "name": name}
    if parent_id is None:
        return common | {"type": 0, "position": 0, "permission_overwrites": [], "parent_id": None}
    metadata = {
        "archived": False, "locked": False, "auto_archive_duration": 1440,
        "archive_timestamp": get_timestamp(),
    }  # fmt: skip
    return common | {
        "type": 11, "parent_id": parent_id, "owner_id": "1", "message_count": 0,
        "member_count": 1, "thread_metadata": metadata,
    }  # fmt: skip


def make_overwrite(target_id: str, *, allow: int = 0, deny: int = 0, is_role: bool = False) -> Json:
    return {"id": target_id, "type": int(not is_role), "allow": str(allow), "deny": str(deny)}


def obfuscate_channel(channel: Json) -> Json:
    """Return `channel` as the gateway sends it to a bot that cannot view it."""
    overwrite = make_overwrite(channel["guild_id"], deny=VIEW_CHANNEL, is_role=True)
    return channel | {
        "name": "___hidden___", "flags": OBFUSCATED_CHANNEL_FLAG,
        "permission_overwrites": [overwrite],
    }  # fmt: skip


def make_emoji(name: str) -> Json:
    return {
        "id": make_snowflake(), "name": name, "roles": [], "managed": False,
        "require_colons": True, "animated": False, "available": True,
    }  # fmt: skip


def make_role(role_id: str, name: str, permissions: int = 0, *, mentionable: bool = False) -> Json:
    return {
        "id": role_id, "name": name, "permissions": str(permissions), "position": 0, "color": 0,
        "colors": {"primary_color": 0}, "hoist": False, "managed": False,
        "mentionable": mentionable, "flags": 0,
    }  # fmt: skip


def make_dm_channel(channel_id: str) -> Json:
    return {"id": channel_id, "type": 1, "recipients": []}


def make_command(definition: Json, application_id: str) -> Json:
    """Return a registered command: `definition` plus the fields that Discord assigns."""
    defaults = {"type": 1, "nsfw": False, "default_member_permissions": None}
    assigned = {
        "id": make_snowflake(),
        "application_id": application_id,
        "version": make_snowflake(),
    }
    return defaults | definition | assigned


def make_guild(guild_id: str, channels: list[Json], bot: Json) -> Json:
    everyone_role = make_role(guild_id, "@everyone", DEFAULT_PERMISSIONS)
    return {
        "id": guild_id, "name": f"guild-{guild_id[-4:]}", "owner_id": "1", "unavailable": False,
        "member_count": 1, "roles": [everyone_role], "channels": channels, "threads": [],
        "members": [make_member(bot, DEFAULT_PERMISSIONS, [])], "emojis": [],
        "stickers": [], "features": [],
    }  # fmt: skip


def make_message(channel_id: str, author: Json) -> Json:
    return {
        "id": make_snowflake(), "channel_id": channel_id, "author": author, "type": 0, "flags": 0,
        "content": "", "embeds": [], "components": [], "attachments": [], "mentions": [],
        "mention_roles": [], "mention_everyone": False, "pinned": False, "tts": False,
        "timestamp": get_timestamp(), "edited_timestamp": None,
    }  # fmt: skip


def walk_components(components: list[Json] | None) -> Iterator[Json]:
    """Yield every component of the tree, in pre-order."""
    for component in components or []:
        yield component
        children = [component["component"]] if "component" in component else []
        yield from walk_components(component.get("components", []) + children)


def iter_embed_texts(embed: Json) -> Iterator[tuple[str, int]]:
    """Yield each text field of `embed` with its maximum length."""
    yield embed.get("author", {}).get("name", ""), 256
    yield embed.get("title", ""), 256
    yield embed.get("description", ""), 4096
    for field in embed.get("fields", []):
        yield field["name"], 256
        yield field["value"], 1024
    yield embed.get("footer", {}).get("text", ""), 2048


def get_message_text(body: Json) -> str:
    """Return the content and the embed texts of `body`, joined by newlines."""
    texts = [body.get("content") or ""]
    texts += [text for embed in body.get("embeds") or [] for text, _ in iter_embed_texts(embed)]
    return "\n".join(filter(None, texts))


def list_pings(body: Json) -> list[str]:
    """Return the mentions in `body` that notify a user. Mentions in embeds never do."""
    mentions = re.findall(r"@everyone|@here|<@[!&]?\d+>", get_message_text(body | {"embeds": []}))
    allowed = body.get("allowed_mentions") or {"parse": ["everyone", "users", "roles"]}

    def is_notifying(mention: str) -> bool:
        mention_type = "everyone" if mention[0] == "@" else "roles" if "&" in mention else "users"
        allowed_ids = map(str, allowed.get(mention_type) or [])
        return mention_type in allowed.get("parse", []) or mention.strip("<@!&>") in allowed_ids

    return list(filter(is_notifying, mentions))


def list_channel_types(definition: Json) -> list[int]:
    """Return the channel types that a command's options accept, at any depth."""
    nested = map(list_channel_types, definition.get("options", []))
    return [*definition.get("channel_types", []), *itertools.chain.from_iterable(nested)]


def list_limit_violations(body: Json) -> list[str]:
    """Return the Discord limits that the message, modal or autocomplete `body` exceeds."""
    embeds = body.get("embeds") or []
    texts = [part for embed in embeds for part in iter_embed_texts(embed)]
    components = list(walk_components(body.get("components")))
    custom_ids = [c["custom_id"] for c in components if "custom_id" in c]
    options = [option for c in components for option in c.get("options", [])]
    checks = {
        "content over 2000": len(body.get("content") or "") > 2000,
        "over 10 embeds": len(embeds) > 10,
        "over 25 fields": any(len(embed.get("fields", [])) > 25 for embed in embeds),
        "embed text over its limit": any(len(text) > limit for text, limit in texts),
        "embeds over 6000": sum(len(text) for text, _ in texts) > 6000,
        "over 5 rows": len(body.get("components") or []) > 5,
        "over 5 in a row": any(c["type"] == 1 and len(c["components"]) > 5 for c in components),
        "custom_id over 100": any(len(custom_id) > 100 for custom_id in custom_ids),
        "custom_id repeated": len(custom_ids) != len(set(custom_ids)),
        "button label over 80": any(
            c["type"] == 2 and len(c.get("label") or "") > 80 for c in components
        ),
        "modal label over 45": any(
            c["type"] in (4, 18) and len(c.get("label") or "") > 45 for c in components
        ),
        "modal value over 4000": any(len(c.get("value") or "") > 4000 for c in components),
        "modal title over 45": len(body.get("title", "")) > 45,
        "select without 1-25 options": any(
            c["type"] == 3 and not 1 <= len(c["options"]) <= 25 for c in components
        ),
        "select option over 100": any(
            len(option.get(key) or "") > 100
            for option in options
            for key in ("label", "value", "description")
        ),
        "over 25 choices": len(body.get("choices", [])) > 25,
        "choice not 1-100 long": any(
            not 1 <= len(str(choice[key])) <= 100
            for choice in body.get("choices", [])
            for key in ("name", "value")
        ),
    }
    return [limit for limit, is_violated in checks.items() if is_violated]
