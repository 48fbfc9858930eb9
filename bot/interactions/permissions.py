"""The permissions that the bot requests, and what it cannot do without each."""

import discord
from discord import Permissions

_REACTION_PERMISSIONS = Permissions(
    view_channel=True, read_message_history=True, add_reactions=True, embed_links=True
)
_EFFECTS_IF_MISSING = {
    "view_channel": "**View Channel**: burns are buttons, and I can't update old cards",
    "read_message_history": "**Read Message History**: burns are buttons",
    "add_reactions": "**Add Reactions**: burns are buttons",
    "embed_links": "**Embed Links**: burns are buttons",
    "send_messages": "**Send Messages**: I can't replace a lost card, or report a late burn",
    "send_messages_in_threads": "**Send Messages in Threads**: the same, in threads",
    "attach_files": "**Attach Files**: charts and logs may be missing",
}
INVITE_PERMISSIONS = Permissions(**dict.fromkeys(_EFFECTS_IF_MISSING, True))


def can_use_reactions(channel: object, granted: Permissions) -> bool:
    if isinstance(channel, discord.Thread) and channel.is_private():
        cached = channel.guild.get_thread(channel.id)
        if not (granted.manage_threads or (cached and cached.me)):
            return False  # the bot has not been added to it, whatever `granted` says
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel) and not granted.connect:
        return False
    return granted.is_superset(_REACTION_PERMISSIONS)


def find_welcome_channel(guild: discord.Guild) -> discord.TextChannel | None:
    """Return the system channel or else the first public one, if the bot may post there."""
    public_channels = (
        channel
        for channel in guild.text_channels
        if channel.permissions_for(guild.default_role).send_messages
    )
    for channel in filter(None, [guild.system_channel, *public_channels]):
        if guild.me and channel.permissions_for(guild.me).send_messages:
            return channel
    return None


def get_invite_url(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=INVITE_PERMISSIONS)


def describe_missing_permissions(granted: Permissions) -> list[str]:
    return [effect for name, effect in _EFFECTS_IF_MISSING.items() if not getattr(granted, name)]
