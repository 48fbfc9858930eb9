"""Runs the bot in simcord, and wraps its guilds, users and messages for tests."""

import csv
import io
import logging
import random
from collections import deque
from contextlib import asynccontextmanager

import discord
import simcord
from simcord.backend import serializers
from simcord.builders import ChannelHandle
from simcord.results import ResponseMessage

from bot.client import Tenfold
from bot.interactions import context, dispatcher, message_queue
from bot.interactions.actors import CachedPermissions
from bot.interactions.permissions import INVITE_PERMISSIONS
from bot.services.actor import Actor
from bot.ui.components import Action, format_keycap
from cogs import COG_TYPES
from db.models import ChannelScope
from tests.support.payloads import (
    get_message_text,
    list_limit_violations,
    list_pings,
    walk_components,
)

SETTLE_TIMEOUT_SECONDS = 120  # redrawing 3,000 cards can exceed the default on a busy machine


def create_bot(database, actions_per_minute=100_000):
    return Tenfold(database, COG_TYPES, actions_per_minute=actions_per_minute, shard_count=1)


def list_interactive_components(components):
    return [component for component in walk_components(components) if "custom_id" in component]


def _list_leading_ids(row):
    """A row begins with its own id and its parent's. A table's counter has a NULL between them."""
    return [value for value in row if value is not None][:2]


class SimulatedMessage:
    """A live view of a message: its properties reflect later edits. `in` searches its text."""

    def __init__(self, message):
        self.message = message

    @property
    def title(self):
        return self.message.embeds[0].title

    @property
    def text(self):
        embeds = [embed.to_dict() for embed in self.message.embeds]
        return get_message_text({"content": self.message.content, "embeds": embeds})

    @property
    def is_ephemeral(self):
        return self.message.ephemeral

    @property
    def components(self):
        return list_interactive_components(self.message.components)

    @property
    def labels(self):
        """The label of each button and select option, except "Again", which most cards have."""
        return [
            option["label"]
            for component in self.components
            if not component["custom_id"].startswith(f"{Action.REPEAT_ROLL}:")
            for option in component.get("options", [component])
        ]

    @property
    def all_labels(self):
        return [o["label"] for c in self.components for o in c.get("options", [c])]

    @property
    def reactions(self):
        return [reaction.emoji for reaction in self.message.message.reactions]

    async def read_attachment(self):
        return await self.message.attachments[0].read()

    async def read_csv_rows(self):
        return list(csv.DictReader(io.StringIO((await self.read_attachment()).decode("utf-8-sig"))))

    def __contains__(self, substring):
        return substring in self.text

    def __repr__(self):
        return f"<{'ephemeral' if self.is_ephemeral else 'public'} {self.text!r} {self.labels}>"


class InteractionReply(SimulatedMessage):
    """An interaction's response and follow-ups. Inherited properties read the last message."""

    def __init__(self, result):
        self.result = result
        self.messages = [
            SimulatedMessage(message) for message in [result.response, *result.followups] if message
        ]
        super().__init__(self.messages[-1].message if self.messages else None)

    @property
    def first_message(self):
        return self.messages[0]

    @property
    def modal_inputs(self):
        return list_interactive_components(self.result.modal["components"])

    def __repr__(self):
        return repr(self.messages or self.result.modal)


class SimulatedUser:
    """A user in one channel. In each method, `dice` are the faces that the bot rolls next."""

    def __init__(self, guild, handle, channel):
        self.guild, self.handle, self.channel = guild, handle, channel
        self.id, self.mention = handle.id, handle.mention

    def with_channel(self, channel):
        return SimulatedUser(self.guild, self.handle, channel)

    def with_dm_channel(self):
        return SimulatedUser(self.guild, self.handle.user, None)

    async def set_nickname(self, nickname):
        self.guild.env.backend.edit_member(self.guild.handle.id, self.id, {"nick": nickname})
        await self.guild.env.settle()

    async def run_command(self, command, /, *values, dice=(), **named_options):
        """Run a slash command. `values` fill its options in their declared order."""
        self.guild.queue_dice(dice)
        options = dict(zip(self.guild.list_option_names(command), values, strict=False))
        channel_args = [self.channel] if self.channel else []
        result = await self.handle.slash(*channel_args, command, **options | named_options)
        return InteractionReply(result)

    async def autocomplete(self, command, option, text, **other_options):
        return await self.handle.autocomplete(self.channel, command, option, text, **other_options)

    async def click(self, message, *label_prefixes, dice=()):
        """Click the button, or select the options, whose labels start with `label_prefixes`."""
        self.guild.queue_dice(dice)
        for component in message.components:
            options, custom_id = component.get("options", [component]), component["custom_id"]
            matches = [
                next((option for option in options if option["label"].startswith(prefix)), None)
                for prefix in label_prefixes
            ]
            if not all(matches):
                continue
            if "options" in component:
                values = [option["value"] for option in matches]
                result = await self.handle.select(message.message, values, custom_id=custom_id)
            else:
                result = await self.handle.click(message.message, custom_id=custom_id)
            return InteractionReply(result)
        raise LookupError(f"no component matches label_prefixes={label_prefixes} on {message}")

    async def use_trait(self, card, label_prefix):
        """Open the private menu of Traits from `card`, and choose one."""
        return await self.click(await self.click(card, "Use a Trait"), label_prefix)

    async def send_component_interaction(self, component, *values, dice=()):
        """Use a `component` that was removed from its message, or that this user cannot see."""
        self.guild.queue_dice(dice)
        backend = self.guild.env.backend
        component_defaults = {"style": 2, "label": "-", "options": [{"label": "-", "value": "-"}]}
        user_payload = serializers.user_payload(backend.get_user(self.id))  # who may submit a modal
        source_message = backend.create_message(
            self.channel.id, backend.bot_user.id, "placeholder",
            flags=discord.MessageFlags.ephemeral.flag,
            interaction_metadata={"id": "1", "type": 2, "user": user_payload},
            components=[{"type": 1, "components": [component_defaults | component]}],
        )  # fmt: skip
        data = {"custom_id": component["custom_id"], "component_type": component["type"]}
        data |= {"values": list(values)} if values else {}
        result = await self.handle._dispatch_interaction(
            discord.InteractionType.component.value,
            self.channel,
            data,
            extra={"message": serializers.message_payload(backend, source_message)},
            source_message_id=source_message.id,
        )
        return InteractionReply(result)

    async def submit_modal(self, reply, *texts, dice=()):
        """Submit the modal that `reply` opened, with `texts` in its inputs in order."""
        self.guild.queue_dice(dice)
        custom_ids = [text_input["custom_id"] for text_input in reply.modal_inputs]
        values = dict(zip(custom_ids, texts, strict=False))
        return InteractionReply(await self.handle.submit_modal(reply.result, values))

    async def send_modal_interaction(self, data):
        """Submit a modal that was opened outside this simulation."""
        interaction_type = discord.InteractionType.modal_submit.value
        result = await self.handle._dispatch_interaction(interaction_type, self.channel, data)
        return InteractionReply(result)

    async def add_reaction(self, message, number):
        """React with the keycap for `number`, first removing this user's if it is present."""
        await self.handle.set_reaction(message.message, format_keycap(number), reacted=False)
        await self.handle.react(message.message, format_keycap(number))


class SimulatedGuild:
    """A guild with a GM and two players, in which the bot has only `INVITE_PERMISSIONS`."""

    def __init__(self, env, database, monkeypatch):
        self.env, self.database = env, database
        self.switch_to_new_guild()
        self._queued_dice, self._seeded_random = deque(), random.Random(10)
        monkeypatch.setattr(random.SystemRandom, "randint", self._roll_die)

    def switch_to_new_guild(self):
        self.handle = self.create_guild()
        self.channel = self.handle.create_text_channel("table")
        self.gm = self.add_member("Sam", can_manage_guild=True)
        self.ann, self.bo = self.add_member("Ann"), self.add_member("Bo")

    def create_guild(self, **options):
        guild_handle = self.env.create_guild(**options)
        self.set_bot_permissions(INVITE_PERMISSIONS, guild_handle)
        return guild_handle

    def set_bot_permissions(self, permissions, guild_handle=None):
        """Also limits @everyone to using commands, so that the bot inherits nothing from it."""
        guild_id = (guild_handle or self.handle).id
        default_permissions = discord.Permissions(use_application_commands=True)
        for role in self.env.backend.get_guild(guild_id).roles.values():
            if role.managed or role.id == guild_id:
                value = (permissions if role.managed else default_permissions).value
                self.env.backend.edit_role(guild_id, role.id, {"permissions": value})

    async def set_everyone_permissions(self, **flags):
        value = discord.Permissions(use_application_commands=True, **flags).value
        self.env.backend.edit_role(self.handle.id, self.handle.id, {"permissions": value})
        await self.env.settle()

    def add_member(
        self, name, *, can_manage_guild=False, roles=(), guild_handle=None, channel=None, user=None
    ):
        guild_handle = guild_handle or self.handle
        permissions = discord.Permissions(
            INVITE_PERMISSIONS.value, manage_guild=can_manage_guild, connect=True
        )
        roles = [guild_handle.create_role(name, permissions=permissions), *roles]
        member_handle = guild_handle.add_member(user or self.env.create_user(name), roles=roles)
        return SimulatedUser(self, member_handle, channel or self.channel)

    def create_gm_channel(self):
        overwrites = {
            self.handle.default_role: discord.PermissionOverwrite(view_channel=False),
            self.gm.handle: discord.PermissionOverwrite(view_channel=True),
        }
        return self.handle.create_text_channel("gm-only", overwrites=overwrites)

    def create_thread(self, parent, **options):
        """Create a thread with no gateway event, so that it is not in the bot's cache."""
        thread = self.env.backend.create_thread(
            parent.id, "thread", self.gm.id, broadcast=False, **options
        )
        return ChannelHandle(self.env, self.handle, thread)

    def list_option_names(self, qualified_name):
        command = self.env.bot.tree
        for name in qualified_name.split():
            command = command.get_command(name)
        return [parameter.name for parameter in command.parameters]

    def queue_dice(self, dice):
        self._queued_dice = deque(dice)

    def _roll_die(self, low, high):
        if self._queued_dice:
            return self._queued_dice.popleft()
        return self._seeded_random.randint(low, high)

    def list_public_messages(self, channel=None):
        """Return the messages in `channel` that are not ephemeral, oldest first."""
        return [
            SimulatedMessage(ResponseMessage(self.env, message))
            for message in self.env.backend.messages[(channel or self.channel).id].values()
            if not message.is_ephemeral
        ]

    async def run_query(self, sql):
        await self.database.writer.flush()
        return await self.database.reader.execute_fetchall(sql, ())

    async def count_rows(self, table_name):
        [(row_count,)] = await self.run_query(f"SELECT count(*) FROM {table_name}")
        return row_count

    async def dump_database(self, excluded_guild=None):
        """Return every row as text, except those of `excluded_guild` and of its tables."""
        rows = []
        for (name,) in await self.run_query("SELECT name FROM sqlite_master WHERE type = 'table'"):
            rows += await self.run_query(f"SELECT * FROM {name}")
        excluded_ids = set()
        if excluded_guild:
            child_ids = (row[0] for row in rows if row[1] == excluded_guild.id)
            excluded_ids = {excluded_guild.id, *child_ids}
        return repr([row for row in rows if excluded_ids.isdisjoint(_list_leading_ids(row))])

    def make_actor(self, user):
        """Return `user` as the services take them, to fill the database without interactions."""
        channel_id = user.channel.id
        scope = ChannelScope(self.handle.id, channel_id)
        permissions = CachedPermissions(user.handle.member, None, channel_id)
        return Actor(
            self.database, user.id, user.handle.name, scope, channel_id, channel_id, permissions
        )

    async def restart_bot(self, **settings):
        await self.env.restart_bot(create_bot(self.database, **settings))

    def list_request_bodies(self):
        """Return every message, edit, modal and autocomplete result that the bot has sent."""
        bodies = (request.json for request in self.env.http_requests)
        return [body.get("data") or body for body in bodies if isinstance(body, dict)]

    def list_pings(self):
        return [mention for body in self.list_request_bodies() for mention in list_pings(body)]


@asynccontextmanager
async def run_simulation(database, monkeypatch, caplog):
    """Yield a `SimulatedGuild`. Fail on any logged error, or payload over Discord's limits."""
    for name in ("TOKEN_RATE", "CHANNEL_RATE"):  # the simulator has no rate limits to respect
        monkeypatch.setattr(message_queue, name, (1, 0))
    for module in (context, dispatcher):  # or a slow machine would defer, and drop suggestions
        monkeypatch.setattr(module, "DEFER_DELAY_SECONDS", 2 * SETTLE_TIMEOUT_SECONDS)
    env = simcord.Env(create_bot(database), shard_count=1, settle_timeout=SETTLE_TIMEOUT_SECONDS)
    await env.start()
    try:
        guild = SimulatedGuild(env, database, monkeypatch)
        yield guild
    finally:
        await env.shutdown()
    assert list(env.errors) == []
    bodies = guild.list_request_bodies()
    assert [violation for body in bodies for violation in list_limit_violations(body)] == []
    records = caplog.get_records("setup") + caplog.get_records("call")
    assert [record.getMessage() for record in records if record.levelno >= logging.ERROR] == []
