"""Drives one game table through FakeDiscordServer, and reads the rows that the bot stores."""

import sqlite3
from contextlib import closing, contextmanager

from tests.support import payloads
from tests.support.fake_discord import TIMEOUT_SECONDS
from tests.support.fake_user import FakeUser
from tests.support.sqlite_queries import fetch_rows

KEYCAP = "\N{COMBINING ENCLOSING KEYCAP}"
KEYCAP_1, KEYCAP_2, KEYCAP_3 = (f"{digit}\N{VARIATION SELECTOR-16}{KEYCAP}" for digit in "123")
ONE_OFFER_DICE = (8, 2, 3, 5, 1, 9)  # vs 3: three successes, and a fourth for 1 point
THREE_OFFER_DICE = (9, 9, 4, 4, 4, 9)  # vs 5: three successes, and three more for 1 point each


class TableDriver:
    """One guild, with a GM and two players."""

    def __init__(self, discord, channel=None):
        self.discord = discord
        self.channel = channel or discord.channels[0]
        self.guild_id = int(self.channel["guild_id"])
        self.gm = self.create_user(
            "Sam", permissions=payloads.DEFAULT_PERMISSIONS | payloads.MANAGE_GUILD
        )
        self.ann, self.bo = self.create_user("Ann"), self.create_user("Bo")

    def create_user(self, name, **options):
        return FakeUser(self.discord, name, **{"channel": self.channel} | options)

    async def create_character(self, name="Gregory", sheet="DEX 65"):
        """Create a GT character for Ann."""
        await self.ann.run_command("character new", name, "GT", sheet)

    async def roll_gt(
        self, text="dex vs 3", dice=ONE_OFFER_DICE, reaction_count=1, user=None, **options
    ):
        """Run /gt, and return its card when the bot has added `reaction_count` reactions."""
        self.discord.queue_dice(*dice)
        card = (await (user or self.ann).run_command("gt", text, **options)).message
        await self.discord.wait_until(lambda: len(card.reactions) >= reaction_count)
        return card

    async def roll_with_three_offers(self):
        return await self.roll_gt("dex vs 5", THREE_OFFER_DICE, reaction_count=3)

    async def wait_for_text(self, message, text):
        await self.discord.wait_until(lambda: contains_text(message, text))

    async def wait_for_public_message(self, text):
        """Wait until a public message contains `text`, and return the newest match."""
        matches = await self.discord.wait_until(
            lambda: [message for message in self.public_messages if contains_text(message, text)]
        )
        return matches[-1]

    @property
    def public_messages(self):
        return [
            message
            for message in self.discord.messages.values()
            if message.payload["guild_id"] == str(self.guild_id) and not message.is_ephemeral
        ]

    @property
    def rolls(self):
        return self._fetch_guild_rows("SELECT * FROM rolls WHERE server_id = ? ORDER BY id")

    @property
    def sessions(self):
        return self._fetch_guild_rows("SELECT * FROM sessions WHERE table_id = ?")

    @property
    def burn_entries(self):
        return self._fetch_guild_rows("SELECT * FROM ledger WHERE table_id = ? AND kind = 'burn'")

    @property
    def burned_points(self):
        return sum(entry["amount"] for entry in self.burn_entries)

    def cards_match_database(self):
        """Return whether every public roll's card shows its stored outcome and burned points."""
        entries = self.burn_entries
        for roll in self.rolls:
            if roll["secret"]:  # an ephemeral card's id is not stored
                continue
            card = self.discord.messages.get(str(roll["message_id"]))
            if not card or roll["shown"] < roll["revision"]:
                return False
            points = sum(entry["amount"] for entry in entries if entry["roll_id"] == roll["id"])
            if card.title != roll["result"].title or parse_burned_points(card) != points:
                return False
        return True

    @contextmanager
    def lock_database(self):
        connection = sqlite3.connect(
            self.discord.database_path, timeout=TIMEOUT_SECONDS, isolation_level=None
        )
        with closing(connection), self.discord.allow_deferral():
            connection.execute("BEGIN IMMEDIATE")
            yield

    def _fetch_guild_rows(self, sql):
        return fetch_rows(self.discord.database_path, sql, self.guild_id)


def contains_text(message, text):
    """Ignores burn offers, which name outcomes that the roll does not have."""
    return any(text in line for line in message.text.splitlines() if KEYCAP not in line)


def list_burn_buttons(card):
    return [button for button in card.components if button["custom_id"].startswith("burn:")]


def parse_burned_points(card):
    _, separator, suffix = card.text.partition("Burned ")
    return int(suffix.partition(":")[0]) if separator else 0


def list_character_names(database_path):
    return [row["name"] for row in fetch_rows(database_path, "SELECT name FROM characters")]
