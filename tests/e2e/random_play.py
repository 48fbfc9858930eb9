"""Random actions at one table. To add one, add a line to ACTIONS."""

import asyncio
import copy
import itertools
import time
from contextlib import suppress
from typing import NamedTuple

from tests.support.fake_models import (
    ADD_REACTION,
    ANY_EDIT,
    CALLBACK,
    CHANNEL_EDIT,
    CHANNEL_POST,
    DISCONNECT,
    FOLLOWUP,
    Fault,
    Message,
)
from tests.support.table_driver import KEYCAP, THREE_OFFER_DICE, list_burn_buttons

# Each fails all the routes of one delivery or only the first. None makes a message uneditable.
FAULT_GROUPS = [
    [Fault(ANY_EDIT, DISCONNECT)] * 2,
    [Fault(ANY_EDIT, DISCONNECT, applies_request=True)] * 2,
    [Fault(ANY_EDIT, delay_seconds=0.2)],
    [Fault(CHANNEL_EDIT, 503)],
    [Fault(CALLBACK, 404)],
    [Fault(CALLBACK, DISCONNECT, applies_request=True)],
    [Fault(CALLBACK, 404), Fault(CHANNEL_POST, 503)],
    [Fault(CALLBACK, 404), Fault(CHANNEL_POST, 503, applies_request=True)],
    [Fault(FOLLOWUP, DISCONNECT), Fault(CHANNEL_POST, 503)],
    [Fault(ADD_REACTION, 503)],
    [Fault(ADD_REACTION, delay_seconds=0.2)],
]


class BurnTap(NamedTuple):
    sent_at: float  # time.time()
    card: Message
    offer: int
    button: dict | None  # None for a reaction


class RandomPlay:
    """Ann plays GT and Bo plays TurboPulp. No action needs a response: a fault may drop it."""

    def __init__(self, table, rng):
        self.table, self.discord, self.rng = table, table.discord, rng
        self.ann, self.bo, self.gm = table.ann.nowait, table.bo.nowait, table.gm.nowait
        self.burn_taps = []
        self.private_cards = {}  # by their roll's note, while the bot holds their tokens
        self._roll_numbers = itertools.count()

    async def run_actions(self, count):
        for _, action in self.rng.choices(ACTIONS, [weight for weight, _ in ACTIONS], k=count):
            await action(self)
            await asyncio.sleep(self.rng.choice([0, 0, 0.02]))

    async def run_command(self, user, command, *args, **options):
        return await self._answer_prompt(user, await user.run_command(command, *args, **options))

    async def make_roll(self, user, command, text, dice=(), **options):
        self.discord.queue_dice(*dice or self.rng.choices(range(1, 11), k=12))
        note = f"no{next(self._roll_numbers)}"
        card = await self.run_command(user, command, f"{text} # {note}", **options)
        if card and card.is_ephemeral and note in card.text:
            self.private_cards[note] = card
        return card

    async def click_component(self, user, message, component):
        if component in list_burn_buttons(message):
            offer = int(component["custom_id"].split(":")[2])
            self.burn_taps.append(BurnTap(time.time(), message, offer, component))
        values = [self.rng.choice(component["options"])["value"]] if "options" in component else []
        interaction = await user.click_component(message, component, *values)
        return await self._answer_prompt(user, interaction)

    async def click_any_component(self):
        if messages := [m for m in self.discord.messages.values() if m.components][-6:]:
            message = self.rng.choice(messages)
            user = self.rng.choice([self.ann, self.bo])
            await self.click_component(user, message, self.rng.choice(message.components))

    async def burn_offer(self, card=None, index=None):
        """Tap one of the offers that `card`, or else a recent card, displays."""
        cards = [card] if card else [m for m in self.discord.messages.values() if list_offers(m)]
        if not cards or not (offers := list_offers(card := self.rng.choice(cards[-4:]))):
            return
        offer = self.rng.choice(offers) if index is None else offers[index]
        if isinstance(offer, dict):
            await self.click_component(self.ann, card, offer)
        else:
            self.burn_taps.append(BurnTap(time.time(), card, offer, None))
            emoji = f"{offer}\N{VARIATION SELECTOR-16}{KEYCAP}"
            await self.ann.send_reaction(card, emoji, burst=self.rng.random() < 0.2)

    async def burn_on_outdated_card(self):
        """Burn, undo, and tap the last offer while the card still shows its lower price."""
        is_secret = self.rng.random() < 0.5
        await self.run_command(self.gm, "session end")  # refills the adjusters
        card = await self.make_roll(self.ann, "gt", "dex vs 5", THREE_OFFER_DICE, secret=is_secret)
        if card:
            await self.burn_offer(card, 0)
            await self.discord.wait_for_idle(0.05)
            outdated_card = copy.deepcopy(card) if is_secret else card
            self.discord.faults += [Fault(ANY_EDIT, DISCONNECT)] * 2
            await self.run_command(self.ann, "undo")
            await self.burn_offer(outdated_card, -1)

    async def edit_sheet(self):
        interaction = await wait_for_response(await self.ann.run_command("character edit"))
        if interaction.modal:
            text = f"Name: Gregory\nDEX {self.rng.randint(62, 69)}"
            await wait_for_response(await self.ann.submit_modal(interaction, text))

    async def inject_faults(self):
        self.discord.faults += self.rng.choice(FAULT_GROUPS)

    async def start_outage(self):
        """Fail every delivery until the faults are cleared."""
        failures = {CALLBACK: 404, FOLLOWUP: DISCONNECT, ANY_EDIT: DISCONNECT, CHANNEL_POST: 503}
        self.discord.faults += [Fault(*failure, is_persistent=True) for failure in failures.items()]

    async def expire_tokens(self):
        self.discord.expire_tokens()
        self.private_cards.clear()

    async def _answer_prompt(self, user, interaction):
        """Return the response, after choosing an option if it is a prompt."""
        message = (await wait_for_response(interaction)).original_response
        if message and message.components and message.components[0]["custom_id"][:7] == "choose:":
            return await self.click_component(user, message, message.components[0])
        return message


async def wait_for_response(interaction):
    with suppress(TimeoutError):
        await asyncio.wait_for(interaction.acknowledged.wait(), 0.2)
    return interaction


def list_offers(card):
    """Return the card's burn buttons, or else the numbers of the offers in its text."""
    lines = card.text.splitlines()
    return list_burn_buttons(card) or [int(line[0]) for line in lines if f"{KEYCAP} Burn" in line]


# A weight, and a function of the RandomPlay.
ACTIONS = [
    (8, lambda play: play.make_roll(play.ann, "gt", "dex vs 5")),
    (3, lambda play: play.make_roll(play.ann, "gt", "dex vs 5", secret=True)),
    (4, lambda play: play.make_roll(play.bo, "roll", "flair")),
    (1, lambda play: play.make_roll(play.bo, "roll", "flair", secret=True)),
    (1, lambda play: play.make_roll(play.bo, "dice", "2d6")),
    (2, lambda play: play.make_roll(play.ann, "gt", "dex vs 5 x3")),
    (2, lambda play: play.run_command(play.ann, "correct", f"vs {play.rng.randint(3, 8)}")),
    (1, lambda play: play.run_command(play.bo, "correct", "daring")),
    (1, lambda play: play.run_command(play.bo, "counter", f"hp {play.rng.randint(1, 9)}/9")),
    (1, lambda play: play.run_command(play.gm, "call", "any x3")),
    (10, RandomPlay.burn_offer),
    (2, RandomPlay.burn_on_outdated_card),
    (10, RandomPlay.click_any_component),
    (1, RandomPlay.edit_sheet),
    (3, lambda play: play.run_command(play.ann, "undo")),
    (1, lambda play: play.run_command(play.bo, "undo")),
    (2, lambda play: play.run_command(play.gm, "undo")),
    (2, lambda play: play.run_command(play.gm, "undo", void=True)),
    (1, lambda play: play.run_command(play.gm, "call", "dex vs 5 x3")),
    (1, lambda play: play.run_command(play.gm, "call", "flair")),
    (1, lambda play: play.run_command(play.gm, "session scene")),
    (1, lambda play: play.run_command(play.gm, "session end")),
    (6, RandomPlay.inject_faults),
    (1, RandomPlay.expire_tokens),
]
