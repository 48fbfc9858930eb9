"""Private channels, and the full text of a message."""

import json
import zlib

import discord
from simcord.backend import serializers

OBFUSCATED_CHANNEL_FLAG = 1 << 17


def create_private_channel(guild, name, *members):
    """Create a channel that only `members` and the bot can view."""
    allow = discord.PermissionOverwrite(view_channel=True)
    overwrites = {member.handle: allow for member in members} | {guild.env.bot.user: allow}
    overwrites[guild.handle.default_role] = discord.PermissionOverwrite(view_channel=False)
    return guild.handle.create_text_channel(name, overwrites=overwrites)


async def create_obfuscated_channel(guild, name, *members):
    """Create a channel that the bot cannot view: Discord sends it one placeholder overwrite."""
    channel, backend = create_private_channel(guild, name, *members), guild.env.backend
    payload = serializers.channel_payload(backend, backend.get_channel(channel.id))
    denied = str(discord.Permissions(view_channel=True).value)
    overwrite = {"id": str(guild.handle.id), "type": 0, "allow": "0", "deny": denied}
    changes = {"flags": OBFUSCATED_CHANNEL_FLAG, "permission_overwrites": [overwrite]}
    backend.emit("CHANNEL_UPDATE", {**payload, **changes})
    await guild.env.settle()
    return channel


def allow_everyone_to_view(guild):
    """Make channels public by default, as they are in a new Discord guild."""
    permissions = discord.Permissions(use_application_commands=True, view_channel=True)
    guild.env.backend.edit_role(
        guild.handle.id, guild.handle.id, {"permissions": permissions.value}
    )


async def dump_message(message):
    """Return all that a client receives of `message`. An image is reduced to its checksum."""
    source = message.message
    parts = [message.text, *(str(embed.color) for embed in source.embeds), *message.reactions]
    parts += [
        json.dumps({key: value for key, value in component.items() if key != "id"})
        for component in message.components
    ]
    for attachment in source.attachments:
        data = await attachment.read()
        is_image = attachment.filename.endswith(".png")
        parts += [attachment.filename, f"{zlib.crc32(data):,}" if is_image else data.decode()]
    return "\n".join(parts)


async def dump_channel(guild, channel=None):
    return "\n".join([await dump_message(m) for m in guild.list_public_messages(channel)])
