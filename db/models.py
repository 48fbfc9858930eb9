"""The stored values. `field(name=...)` gives a column's name where it differs from the field's."""

import time
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, convert, field

from bot.engine.balances import Balances, EntryKind, Spend
from bot.engine.counters import Counter
from bot.engine.house_rules import HouseRules
from bot.engine.registry import Result, Sheet


class UserOrRole(NamedTuple):
    id: int
    is_role: bool = False

    @property
    def mention(self) -> str:
        return f"<@{'&' if self.is_role else ''}{self.id}>"


class ChannelScope(NamedTuple):
    """The ids that decide which game table a channel belongs to."""

    guild_id: int  # for a personal table, the user's id
    channel_id: int  # for a thread, its parent's
    category_id: int | None = None


class MessageKind(StrEnum):
    """The value is the SQL table that holds the message's state."""

    ROLL = "rolls"
    CALL = "calls"
    NOTICE = "notices"


class MessageKey(NamedTuple):
    """Identifies a public message by the row that it is rendered from."""

    kind: MessageKind
    id: int
    guild_id: int
    channel_id: int


class Session(Struct, frozen=True):
    id: int
    table_id: int
    number: int
    scene_id: int
    chapter_id: int
    title: str = ""
    is_started: bool = field(name="started", default=False)
    ended_at: int | None = None

    @property
    def display_name(self) -> str:
        return f"Session {self.number}{self.title and ': '}{self.title}"


class GameTable(Struct, frozen=True):
    id: int
    guild_id: int
    name: str
    rules: HouseRules
    gms: tuple[UserOrRole, ...]
    session: Session  # the open one
    excluded_gm_ids: tuple[int, ...] = ()  # users who are not GMs in spite of Manage Server
    has_unclosed_calls: bool = False

    @property
    def is_main(self) -> bool:
        return self.id == self.guild_id

    @property
    def display_name(self) -> str:
        return self.name or "Main table"

    @property
    def period_ids(self) -> tuple[int, ...]:
        """The periods whose ledger entries count now."""
        return self.session.id, self.session.scene_id, self.session.chapter_id, self.id

    def get_period_id(self, kind: EntryKind) -> int:
        """Return the id of the period for which a new ledger entry of `kind` counts."""
        return {
            EntryKind.BURN: self.session.id,
            EntryKind.TRAIT: self.session.scene_id,
            EntryKind.SKILL_USE: self.session.chapter_id,
            EntryKind.FORWARD: self.id,
        }[kind]


class Character(Struct, frozen=True):
    id: int
    guild_id: int = field(name="server_id")
    owner_id: int
    owner_name: str
    name: str
    sheet: Sheet
    is_auto_created: bool = field(name="improvised", default=False)  # by a roll, and not renamed
    is_npc: bool = field(name="npc", default=False)  # at a table that it has not joined yet


class CharacterSummary(NamedTuple):
    """A character without its sheet, which is costly to decode for a list."""

    id: int
    name: str
    system: str
    owner_id: int
    owner_name: str
    is_auto_created: bool
    is_bound: bool | None  # None if it is not on the table's roster
    is_npc: bool
    is_retired: bool | None = None  # at this table


class CharacterState(Struct, frozen=True):
    """A character at one game table."""

    character: Character
    balances: Balances = Balances()
    is_bound: bool | None = None  # None if it is not on the table's roster
    is_npc: bool = False
    latest_roll_id: int = 0  # in the open session
    counters: tuple[Counter, ...] = ()

    @property
    def is_on_roster(self) -> bool:
        return self.is_bound is not None


class UnreadableResult(NamedTuple):
    """Stands for a result whose JSON is damaged, and keeps that JSON as it is."""

    stored: bytes
    title: str = "Unreadable"
    subject: str = "a damaged record"
    dice: tuple[int, ...] = ()
    spend_description: str = ""


type StoredResult = Result | UnreadableResult


class Roll(Struct, frozen=True):
    id: int
    guild_id: int = field(name="server_id")
    table_id: int
    session_id: int
    channel_id: int
    audience_id: int
    player_id: int
    name: str
    result: StoredResult
    revision: int
    note: str = ""
    is_secret: bool = field(name="secret", default=False)
    uses_buttons: bool = field(name="buttons", default=False)
    character_id: int | None = None
    proxy_id: int | None = None  # the GM who rolled for the player
    proxy_name: str = ""
    call_id: int | None = None
    step: int = 0
    offers_next_step: bool = False
    is_void: bool = field(name="void", default=False)
    published_revision: int = field(name="shown", default=0)
    message_id: int | None = None
    reaction_count: int = field(name="reactions", default=0)
    expected_reaction_count: int = field(name="expected_reactions", default=0)
    digest: int = 0  # of the card as last published
    repriced_revision: int = field(name="repriced", default=0)
    warning: str = ""  # on the card: why a reaction spent nothing
    created_at: int = 0
    is_public: bool = field(name="public", default=False)  # @everyone could view its channel
    is_announced: bool = field(name="announced", default=False)  # it is secret, with a notice
    is_npc: bool = field(name="npc", default=False)
    group_id: int | None = None  # the first of several rolls that share its card
    is_corrected: bool = field(name="corrected", default=False)
    is_session_open: bool = True  # computed
    group_message_id: int | None = None  # computed

    @property
    def key(self) -> MessageKey:
        return MessageKey(MessageKind.ROLL, self.id, self.guild_id, self.channel_id)

    @property
    def roller_id(self) -> int:
        return self.player_id if self.proxy_id is None else self.proxy_id

    @property
    def is_active(self) -> bool:
        return self.is_session_open and not self.is_void

    @property
    def header(self) -> RollHeader:
        return convert(self, RollHeader, from_attributes=True)

    @property
    def has_own_card(self) -> bool:
        return self.group_id in {None, self.id}

    @property
    def is_personal(self) -> bool:
        return self.guild_id == self.player_id


class RollHeader(Struct, frozen=True):
    """The fields of a roll that decide who can see it, without the costly result."""

    id: int
    guild_id: int = field(name="server_id")
    channel_id: int
    audience_id: int
    player_id: int
    proxy_id: int | None
    is_secret: bool = field(name="secret")
    is_public: bool = field(name="public")
    is_announced: bool = field(name="announced")
    is_void: bool = field(name="void")

    @property
    def key(self) -> MessageKey:
        return MessageKey(MessageKind.ROLL, self.id, self.guild_id, self.channel_id)

    @property
    def roller_id(self) -> int:
        return self.player_id if self.proxy_id is None else self.proxy_id


class RollSpend(NamedTuple):
    id: int  # of the ledger entry
    spend: Spend
    roll: RollHeader


class LedgerEntry(Struct, frozen=True):
    """A spend, a gain or a sheet change, with the state that undoing it restores."""

    id: int
    table_id: int
    character_id: int
    actor_id: int
    period_id: int  # for a sheet change, an id shared by its entries at each table
    kind: EntryKind
    name: str  # for a sheet change, the character's previous name
    amount: int
    roll_id: int | None = None
    result_before: StoredResult | None = None
    sheet_before: Sheet | None = None
    sheet_after: Sheet | None = None
    created_at: int = field(default_factory=lambda: int(time.time()))

    @property
    def spend(self) -> Spend:
        return Spend(self.kind, self.name, self.amount)


class Call(Struct, frozen=True):
    id: int
    guild_id: int  # computed
    table_id: int
    session_id: int
    caller_id: int
    channel_id: int
    audience_id: int
    system: str
    roll_text: str = field(name="roll")
    note: str
    steps: int
    is_open_to_all: bool = field(name="open_to_all")
    is_closed: bool = field(name="closed", default=False)
    message_id: int | None = None
    revision: int = 1
    published_revision: int = field(name="shown", default=0)
    digest: int = 0
    was_pinged: bool = field(name="pinged", default=False)  # the caller, on completion
    created_at: int = field(default_factory=lambda: int(time.time()))

    @property
    def key(self) -> MessageKey:
        return MessageKey(MessageKind.CALL, self.id, self.guild_id, self.channel_id)


class CallTarget(NamedTuple):
    """A user or role that a call asks to roll, optionally as one character."""

    user_or_role: UserOrRole
    character_id: int = 0
    name: str = ""  # the character's, or else the user's or role's if it is known
    is_npc: bool = False
    answer_id: int = 0  # for a role: the roll of a member who answered

    def is_answered_by(self, roll: Roll) -> bool:
        if roll.player_id != self.user_or_role.id:
            return False
        if roll.character_id is None:  # a one-off, which only its name ties to an NPC
            return not self.is_npc or roll.name == self.name
        return self.character_id in {0, roll.character_id}


class TextNotice(Struct, frozen=True, tag="text"):
    text: str
    pinged_user_id: int | None = None


class WelcomeNotice(Struct, frozen=True, tag="welcome"):
    pass


class RecapNotice(Struct, frozen=True, tag="recap"):
    table_id: int
    session_number: int
    ended_at: int
    ends_chapter: bool
    audience_id: int
    can_view_channels: dict[int, bool | None]  # for the audience of each of the session's rolls


class TableNotice(Struct, frozen=True, tag="table"):
    table_id: int


NoticeBody = TextNotice | WelcomeNotice | RecapNotice | TableNotice


class Notice(Struct, frozen=True):
    """A public message that is waiting to be sent, and is never edited."""

    id: int
    guild_id: int = field(name="server_id")
    channel_id: int
    actor_id: int
    body: NoticeBody
    reply_to: int | None = None  # a message id

    @property
    def key(self) -> MessageKey:
        return MessageKey(MessageKind.NOTICE, self.id, self.guild_id, self.channel_id)
