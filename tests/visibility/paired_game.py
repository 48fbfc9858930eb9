"""One game of a pair, which records everything that one player, the observer, receives."""

import random
import re

from bot.ui.components import Action, make_custom_id
from tests.support.simulator import InteractionReply
from tests.visibility.support import (
    create_obfuscated_channel,
    create_private_channel,
    dump_message,
)

_TIMES_AND_IDS = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+|\d{9,}")
_PROMPT_ID = re.compile(r"(choose|choice_page|cancel|open_form|submit_form):\d+")


def get_action(component):
    return Action(component["custom_id"].partition(":")[0])


def get_subject_id(message):
    return message.components[0]["custom_id"].split(":")[1]


class PairedGame:
    """Both games of a pair have the same `seed`. Their `variant`, 0 or 1, sets the hidden facts."""

    def __init__(self, guild, seed, variant):
        self.guild, self.seed, self.variant = guild, seed, variant
        self.gm, self.ann, self.observer = guild.gm, guild.ann, guild.bo
        self.transcript, self.used_actions = [], set()
        # Ann's balances that may differ in the pair. A public roll would show the true one.
        self.diverged_balances = set()
        self._message_versions = {}
        self.begin_step("setup")

    async def create_channels(self):
        guild, gm = self.guild, self.gm
        self.private_channel = create_private_channel(guild, "private", gm, self.ann)
        self.obfuscated_channel = await create_obfuscated_channel(guild, "ann", gm, self.ann)
        self.observer_channel = await create_obfuscated_channel(guild, "bo", gm, self.observer)

    def begin_step(self, name):
        """Reseed, so that one step's hidden branches cannot shift the next step's choices."""
        self.step_name = name
        self.random = random.Random(f"{self.seed} {name}")
        self._choice_random = random.Random(f"{self.seed} {name} choices")
        self._hidden_random = random.Random(f"{self.seed} {name} {self.variant}")

    def choose_hidden(self, *options):
        """Return a different option in each game of the pair."""
        return self._choice_random.sample(options, 2)[self.variant]

    def make_public_dice(self):
        return self.random.choices(range(1, 11), k=30)

    def make_hidden_dice(self):
        return self._hidden_random.choices(range(1, 11), k=30)

    async def use_control(self, user, message, action, label="", *, dice=(), is_optional=False):
        """Use the first button or option of `action` whose label starts with `label`."""
        for component in message.components:
            options = component.get("options", [component])
            option = next((o for o in options if o["label"].startswith(label)), None)
            if option and get_action(component) is action:
                return await self.use_component(user, message, component, option, dice)
        assert is_optional, f"no control has action={action} and label={label!r} on {message}"
        return None

    async def use_component(self, user, message, component, option, dice=()):
        self.used_actions.add(get_action(component))
        self.guild.queue_dice(dice)
        source, custom_id = message.message, component["custom_id"]
        if "options" in component:
            result = await user.handle.select(source, [option["value"]], custom_id=custom_id)
        else:
            result = await user.handle.click(source, custom_id=custom_id)
        return InteractionReply(result)

    async def submit_form(self, user, reply, *texts):
        self.used_actions.add(Action.SUBMIT_FORM)
        return await user.submit_modal(reply, *texts)

    async def observe_command(self, command, *values, channel=None, dice=None, **options):
        observer = self.observer.with_channel(channel or self.guild.channel)
        dice = dice or self.make_public_dice()
        reply = await observer.run_command(command, *values, dice=dice, **options)
        return await self.record_reply(f"/{command}", reply)

    async def observe_forged_button(self, action, subject_id, value=""):
        self.used_actions.add(action)
        button = {"type": 2, "custom_id": make_custom_id(action, subject_id, value)}
        reply = await self.observer.send_component_interaction(button, dice=self.make_public_dice())
        return await self.record_reply(action, reply)

    async def record_reply(self, source, reply):
        texts = [await dump_message(message) for message in reply.messages]
        if reply.result.modal:
            texts.append(str(reply.result.modal))
        self.record_text(source, "\n".join(texts))
        return reply

    def list_visible_messages(self):
        channels = self.guild.channel, self.observer_channel
        return [m for channel in channels for m in self.guild.list_public_messages(channel)]

    async def record_channels(self):
        """Record each new or edited message. An edit that changes no text is visible too."""
        for index, message in enumerate(self.list_visible_messages()):
            stored = self.guild.env.backend.get_message(
                message.message.channel_id, message.message.id
            )
            version = stored.edited_timestamp, repr(stored.embeds), message.reactions
            if self._message_versions.get(stored.id) != version:
                self._message_versions[stored.id] = version
                self.record_text(f"message {index}", await dump_message(message))

    def record_text(self, source, text):
        text = _PROMPT_ID.sub(r"\1", _TIMES_AND_IDS.sub("#", text))
        self.transcript.append(f"{self.step_name}, {source}:\n{text}")
