"""Who may see what. Everything that `bot.ui` renders of rolls and other people passes through here.

The `Visible*` types are created only in this module, so the type checker rejects a renderer that
is handed a stored value directly.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import replace
from itertools import takewhile
from typing import Any, NamedTuple, NewType, cast

from bot.engine import redaction
from bot.engine.balances import Balances
from bot.engine.registry import GameResult, Sheet
from bot.services.actor import Actor
from bot.services.call_state import CallState
from bot.services.roll_state import RollState
from db import characters, ledger, rolls
from db.database import UnitOfWork
from db.models import (
    Character,
    CharacterState,
    CharacterSummary,
    GameTable,
    Roll,
    RollHeader,
    UnreadableResult,
)
from db.rolls import RollFilter


class VisibleRoll(Roll, frozen=True):
    """For the type checker only, like a NewType, which mypy cannot derive from a Struct."""


class VisibleCharacter(CharacterState, frozen=True):
    """For the type checker only."""


VisibleCall = NewType("VisibleCall", CallState)
type Sections = dict[str, list[dict[str, Any]]]

_MAX_SCANNED_ROLLS = 50


class Audience(NamedTuple):
    """Everyone in a channel or, with `user_id`, one user in private."""

    channel_id: int
    # Returns None for a channel that is deleted or unknown, and then the stored facts decide.
    can_view_channel: Callable[[int], bool | None] = lambda _: None
    user_id: int | None = None
    is_gm: bool = False

    def can_see_channel(self, audience_id: int, *, was_public: bool = False) -> bool:
        if self.is_gm or audience_id == self.channel_id:
            return True
        can_view = self.can_view_channel(audience_id)
        return was_public if can_view is None else can_view

    def can_see_roll(self, roll: Roll | RollHeader) -> bool:
        if self.is_gm or roll.roller_id == self.user_id:
            return True
        return not roll.is_secret and self.can_see_channel(
            roll.audience_id, was_public=roll.is_public
        )

    def knows_of_roll(self, roll: Roll | RollHeader) -> bool:
        """Return whether it can see `roll`, or the notice that `roll` was made in secret."""
        return self.can_see_roll(roll) or (
            roll.is_announced and self.can_see_channel(roll.audience_id, was_public=roll.is_public)
        )

    def can_see_sheet(self, owner_id: int) -> bool:
        return self.is_gm or owner_id == self.user_id

    def can_see_character(self, owner_id: int, is_npc: bool) -> bool:
        return not is_npc or self.can_see_sheet(owner_id)


class CardView(NamedTuple):
    """A roll as one audience sees it on a card."""

    roll: VisibleRoll
    is_redacted: bool  # an NPC's: no value from the sheet, and no offers
    can_spend: bool
    is_latest: bool  # as far as the audience knows
    has_unused_traits: bool
    can_reveal: bool  # the channel where the card is shown cannot see the roll
    is_private: bool
    call_steps: int
    group: Sequence[VisibleRoll]

    @property
    def can_repeat(self) -> bool:
        roll = self.roll
        is_readable = not isinstance(roll.result, UnreadableResult)
        is_void = all(member.is_void for member in self.group or [roll])
        return is_readable and not (roll.is_npc or is_void or roll.call_id)


def get_user_audience(actor: Actor, table: GameTable) -> Audience:
    can_view = actor.permissions.can_view_channel
    return Audience(actor.audience_id, can_view, actor.user_id, actor.is_gm(table))


def get_channel_audience(actor: Actor) -> Audience:
    return Audience(actor.audience_id, actor.permissions.can_audience_view_channel)


def is_hidden_from_owner(roll: Roll | RollHeader) -> bool:
    """Return whether a GM made `roll` in secret for a player, whose state it must not change."""
    return roll.is_secret and roll.proxy_id is not None


def is_latest_roll(roll: Roll, later_rolls: Iterable[RollHeader]) -> bool:
    """Return whether `roll` is its character's latest for the rules on Traits and Forward."""
    return not any(is_hidden_from_owner(roll) or not is_hidden_from_owner(r) for r in later_rolls)


def affects_card(changed: Roll | RollHeader, card: RollHeader) -> bool:
    """Return whether a change to `changed` may cause a redraw of another roll's `card`."""
    return card.is_secret or Audience(card.audience_id).knows_of_roll(changed)


def view_rolls(stored: Iterable[Roll], audience: Audience) -> list[VisibleRoll]:
    return [_redact_roll(roll, audience) for roll in stored if audience.can_see_roll(roll)]


def view_card(state: RollState, viewer: Audience | None = None) -> CardView:
    """Return the public card or, for a `viewer` who can see the roll, their private card."""
    roll, character = state.roll, state.character
    audience = viewer or Audience(roll.audience_id)
    is_active = roll.is_active and (character is not None or not roll.character_id)
    result = roll.result
    if character and is_active and isinstance(result, GameResult):
        sheet: Any = character.character.sheet  # always of the result's game
        result = result.with_balances(sheet, _get_card_balances(state, character, audience))
    if not state.is_in_current_scene:
        result = redaction.remove_unused_traits(result)
    roll = replace(
        roll,
        result=result,
        is_npc=state.is_npc,
        offers_next_step=roll.offers_next_step and state.is_call_open,
        uses_buttons=roll.uses_buttons or viewer is not None,
    )
    is_redacted = roll.is_npc and not audience.can_see_sheet(roll.player_id)
    return CardView(
        _redact_roll(roll, audience),
        is_redacted,
        can_spend=is_active and not is_redacted,
        is_latest=is_latest_roll(roll, filter(audience.knows_of_roll, state.later_rolls)),
        has_unused_traits=not is_redacted and redaction.has_unused_traits(result),
        can_reveal=viewer is not None and not Audience(viewer.channel_id).can_see_roll(roll),
        is_private=viewer is not None,
        call_steps=state.call_steps,
        group=[
            _redact_roll(replace(m, is_npc=m.is_npc or roll.is_npc), audience) for m in state.group
        ],
    )


def shows_true_balance(state: RollState) -> bool:
    """Return whether the public card's balance is the character's own, and so may be quoted."""
    character = state.character
    if not character or state.is_npc:
        return False
    balances = _get_card_balances(state, character, Audience(state.roll.audience_id))
    return len(balances.spends) == len(character.balances.spends)


def view_call(state: CallState) -> VisibleCall:
    answers = view_rolls(state.answers, Audience(state.call.audience_id, lambda _: True))
    return VisibleCall(state._replace(answers=list(answers)))


def view_calls(states: Iterable[CallState], audience: Audience) -> list[VisibleCall]:
    return [view_call(s) for s in states if audience.can_see_channel(s.call.audience_id)]


def view_export(sections: Sections, headers: Iterable[RollHeader], user_id: int) -> Sections:
    """Leave out a GM's hidden rolls for the user, and the sheets that the user edited as a GM."""
    audience = Audience(0, user_id=user_id)  # it spans guilds, so only stored facts apply
    visible = [roll for roll in headers if audience.can_see_roll(roll)]
    visible_ids = {None, *(roll.id for roll in visible)}
    # A call to everyone lists the whole party, even in a channel that they cannot view.
    known_audience_ids = {roll.audience_id for roll in visible}
    owned_ids = {character["id"] for character in sections["characters"]}
    no_sheets = {"sheet_before": None, "sheet_after": None}
    return sections | {
        "rolls": [roll for roll in sections["rolls"] if roll["id"] in visible_ids],
        "called_in": [
            {"call_id": call["call_id"], "name": call["name"]}
            for call in sections["called_in"]
            if not call["open_to_all"] or call["audience_id"] in known_audience_ids
        ],
        "ledger": [
            entry if entry["character_id"] in owned_ids else entry | no_sheets
            for entry in sections["ledger"]
            if entry["roll_id"] in visible_ids
        ],
    }


def describe_sheet_change(before: Sheet, after: Sheet) -> list[str]:
    """Return the changes to a player's sheet as a channel may see them."""
    return redaction.diff_redacted_sheets(before, after)


async def list_roster(
    db: UnitOfWork, table: GameTable, audience: Audience
) -> list[CharacterSummary]:
    roster = await characters.list_roster(db, table)
    return [c for c in roster if audience.can_see_character(c.owner_id, c.is_npc)]


async def list_party(
    db: UnitOfWork, table: GameTable, audience: Audience
) -> list[VisibleCharacter]:
    """List the characters in play, as far as `audience` knows them."""
    party = []
    for state in await _list_states_in_play(db, table, audience):
        visible, character = state, state.character
        if not audience.can_see_sheet(character.owner_id):
            balances = await _load_balances(db, table, state, audience)
            visible = replace(state, character=_redact_character(character), balances=balances)
        party.append(cast(VisibleCharacter, visible))
    return party


async def list_public_characters(
    db: UnitOfWork, table: GameTable, audience: Audience
) -> list[Character]:
    """List the player characters in play for a channel's `audience`, without their balances."""
    states = await _list_states_in_play(db, table, audience)
    return [_redact_character(state.character) for state in states]


async def view_shared_sheet(
    db: UnitOfWork, table: GameTable, state: CharacterState, audience: Audience
) -> VisibleCharacter:
    """Sharing a sheet discloses all of it, but not what was spent on hidden rolls."""
    balances = await _load_balances(db, table, state, audience)
    return cast(VisibleCharacter, replace(state, balances=balances))


def view_own_sheet(state: CharacterState) -> VisibleCharacter:
    """For a character that the lookup has authorized the actor to control."""
    return cast(VisibleCharacter, state)


def _redact_character(character: Character) -> Character:
    return replace(character, sheet=redaction.redact_sheet(character.sheet))


def _redact_roll(roll: Roll, audience: Audience) -> VisibleRoll:
    if audience.can_see_sheet(roll.player_id):
        return cast(VisibleRoll, roll)
    redact = redaction.remove_sheet_values if roll.is_npc else redaction.remove_unused_traits
    result = redact(roll.result)
    return cast(VisibleRoll, roll if result is roll.result else replace(roll, result=result))


def _get_card_balances(state: RollState, character: CharacterState, audience: Audience) -> Balances:
    """A roll, or a spend on it, discloses the true balance. Later hidden spends are left out."""
    if not state.spends or audience.can_see_sheet(state.roll.player_id):
        return character.balances
    disclosed_id = max([state.roll.id, *(s.id for s in state.spends if s.roll.id == state.roll.id)])
    return Balances(
        tuple(
            s.spend for s in state.spends if s.id <= disclosed_id or audience.can_see_roll(s.roll)
        )
    )


async def _list_states_in_play(
    db: UnitOfWork, table: GameTable, audience: Audience
) -> list[CharacterState]:
    return [
        state
        for state in await characters.list_active_characters(db, table)
        if audience.can_see_character(state.character.owner_id, state.is_npc)
        and await _is_in_play(db, table, state, audience)
    ]


async def _is_in_play(
    db: UnitOfWork, table: GameTable, state: CharacterState, audience: Audience
) -> bool:
    """A roll that `audience` does not know of must not add an unbound character to its party."""
    if state.is_bound or audience.is_gm:
        return True
    recent_rolls = await _list_recent_rolls(db, table, state)
    if any(roll.id > table.session.id and audience.knows_of_roll(roll) for roll in recent_rolls):
        return True
    is_owner = state.character.owner_id == audience.user_id
    return is_owner and await characters.has_changed(db, table, state.character.id)


async def _list_recent_rolls(
    db: UnitOfWork, table: GameTable, state: CharacterState
) -> list[RollHeader]:
    roll_filter = RollFilter(table.id, character_id=state.character.id)
    headers = await rolls.list_headers(db, roll_filter, _MAX_SCANNED_ROLLS)
    return [header for header in headers if not header.is_void]


async def _load_balances(
    db: UnitOfWork, table: GameTable, state: CharacterState, audience: Audience
) -> Balances:
    recent_rolls = await _list_recent_rolls(db, table, state)
    # Forward that an unknown roll consumed must still look pending.
    unknown_rolls = takewhile(lambda roll: not audience.knows_of_roll(roll), recent_rolls)
    period_ids = [*table.period_ids, *(roll.id for roll in unknown_rolls)]
    spends = await ledger.list_spends(db, state.character.id, period_ids)
    return Balances(tuple(s.spend for s in spends if audience.can_see_roll(s.roll)))
