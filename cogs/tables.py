"""`/table`."""

import discord
from discord import ChannelType, app_commands
from discord.app_commands import AppCommandChannel, Range

from bot.interactions.actors import has_manage_guild
from bot.interactions.context import InteractionContext
from bot.services import tables
from bot.ui.tables import render_table_overview
from cogs.base import BaseCog, inject_context, make_autocomplete
from db.models import ChannelScope, UserOrRole


class ScopeTransformer(app_commands.Transformer):
    """A channel or category. discord.py's own list has type 16, which Discord's spec rejects."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[ChannelType]:
        names = ("text", "voice", "category", "news", "stage_voice", "forum")
        return [ChannelType[name] for name in names]

    async def transform(self, _: discord.Interaction, value: AppCommandChannel, /) -> ChannelScope:
        return ChannelScope(value.guild_id, value.id, value.category_id)


ChannelOption = app_commands.Transform[ChannelScope, ScopeTransformer]
Mentionable = discord.Member | discord.User | discord.Role
_suggest_tables = make_autocomplete(tables.suggest_tables)


class TablesCog(BaseCog):
    group = app_commands.Group(name="table", description="Several games in one server")
    channels = app_commands.Group(name="channel", description="A table's channels", parent=group)
    gms = app_commands.Group(name="gm", description="This table's GMs", parent=group)

    @group.command(name="create")
    @inject_context
    async def create_table(self, context: InteractionContext, name: str) -> None:
        """GM: give this channel a game of its own, with you as its GM.

        Args:
            name: What to call the table
        """
        await tables.create_table(context.actor, name)

    @group.command(name="show")
    @inject_context
    async def show_table(self, context: InteractionContext) -> None:
        """See this table's channels, GMs and settings."""
        await self._send_overview(context)

    @group.command(name="settings")
    @inject_context
    async def update_settings(
        self,
        context: InteractionContext,
        special_skills: str | None = None,
        special_uses: Range[int, 0, 99] | None = None,
        literal_failures: bool | None = None,
        skill_slots: Range[int, 0, 120] | None = None,
        buttons: bool | None = None,
    ) -> None:
        """GM: set what the rules leave to the table. Past rolls stay as they are.

        Args:
            special_skills: TurboPulp: the setting's own skills, such as Occult, Psionics
            special_uses: TurboPulp: uses of each special skill per chapter (3 at first)
            literal_failures: GT: also fail when more dice fail than succeed (off at first)
            skill_slots: GT: how many skill slots a sheet may use (0 for no limit)
            buttons: GT: burn with buttons instead of reactions
        """
        options = {
            "special_skills": special_skills,
            "special_uses": special_uses,
            "literal_failures": literal_failures,
            "skill_slots": skill_slots,
            "buttons": buttons,
        }
        changes = {name: value for name, value in options.items() if value is not None}
        if changes:
            await tables.update_settings(context.actor, changes)
        else:
            await self._send_overview(context)

    @group.command(name="delete")
    @app_commands.autocomplete(name=_suggest_tables)
    @inject_context
    async def delete_table(self, context: InteractionContext, name: str = "") -> None:
        """GM: delete a table and its history. The characters are kept.

        Args:
            name: Which table, if not this one
        """
        await tables.delete_table(context.actor, name)

    @channels.command(name="add")
    @app_commands.autocomplete(table=_suggest_tables)
    @inject_context
    async def add_channel(
        self, context: InteractionContext, table: str, channel: ChannelOption | None = None
    ) -> None:
        """GM: give a channel, or a whole category, to a table.

        Args:
            table: The table that gets it
            channel: The channel or category, if not this channel
        """
        await tables.add_channel(context.actor, table, channel)

    @channels.command(name="remove")
    @inject_context
    async def remove_channel(
        self, context: InteractionContext, channel: ChannelOption | None = None
    ) -> None:
        """GM: take a channel or category from its table.

        Args:
            channel: The channel or category, if not this channel
        """
        await tables.remove_channel(context.actor, channel)

    @gms.command(name="add")
    @inject_context
    async def add_gm(self, context: InteractionContext, who: Mentionable) -> None:
        """GM: make someone a GM of this table.

        Args:
            who: A person or a role
        """
        await tables.add_gm(context.actor, _to_user_or_role(who))

    @gms.command(name="remove")
    @inject_context
    async def remove_gm(self, context: InteractionContext, who: Mentionable) -> None:
        """GM: make someone only a player here, even if they have Manage Server.

        Args:
            who: A person or a role
        """
        can_manage_guild = not isinstance(who, discord.Role) and has_manage_guild(who)
        await tables.remove_gm(
            context.actor, _to_user_or_role(who), can_manage_guild=can_manage_guild
        )

    async def _send_overview(self, context: InteractionContext) -> None:
        overview = await tables.get_overview(context.actor)
        await context.send_ephemeral_message(render_table_overview(overview))


def _to_user_or_role(who: Mentionable) -> UserOrRole:
    return UserOrRole(who.id, is_role=isinstance(who, discord.Role))
