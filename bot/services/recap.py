"""The summary of an ended session, as the channel where it ended may see it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.engine.balances import EntryKind
from bot.engine.registry import GameResult
from bot.services import visibility
from bot.services.actor import Actor
from bot.services.messages import add_notice
from bot.services.visibility import Audience, VisibleRoll
from db import characters, ledger, rolls, sessions
from db.database import UnitOfWork
from db.models import CharacterState, RecapNotice, Roll, Session
from db.rolls import RollFilter


@dataclass
class CharacterRecap:
    owner_id: int = 0
    name: str = ""
    outcome_counts: Counter[str] = field(default_factory=Counter)
    burned_total: int = 0
    burned_by_stat: Counter[str] = field(default_factory=Counter)  # empty once it is deleted
    stat_values: dict[str, str] = field(default_factory=dict)
    sheet_changes: list[str] = field(default_factory=list)


class SheetChange(NamedTuple):
    id: int
    created_at: int
    owner_id: int
    character_name: str
    text: str


class Recap(NamedTuple):
    session: Session
    ends_chapter: bool
    characters: list[CharacterRecap]
    rolls: list[VisibleRoll]  # in order
    sheet_changes: list[SheetChange]

    def with_names(self, names: Mapping[tuple[int, str], str]) -> Recap:
        """Replace each (owner id, name) that is in `names`."""

        def get_name(owner_id: int, name: str) -> str:
            return names.get((owner_id, name), name)

        return self._replace(
            characters=[replace(c, name=get_name(c.owner_id, c.name)) for c in self.characters],
            rolls=[replace(r, name=get_name(r.player_id, r.name)) for r in self.rolls],
            sheet_changes=[
                change._replace(character_name=get_name(change.owner_id, change.character_name))
                for change in self.sheet_changes
            ],
        )


async def add_recap_notice(
    db: UnitOfWork, actor: Actor, ended: Session, *, ends_chapter: bool
) -> None:
    """Store which channels the actor's can see, since a retry has no permissions to consult."""
    assert ended.ended_at
    audience = visibility.get_channel_audience(actor)
    audience_ids = await rolls.list_audience_ids(db, RollFilter.from_session(ended))
    body = RecapNotice(
        ended.table_id,
        ended.number,
        ended.ended_at,
        ends_chapter,
        audience.channel_id,
        {id_: audience.can_view_channel(id_) for id_ in audience_ids},
    )
    add_notice(db, actor, body)


async def build_recap(db: UnitOfWork, notice: RecapNotice) -> Recap | None:
    """Return None if the session's end has been undone."""
    session = await sessions.find_session(db, notice.table_id, notice.session_number)
    if not session or session.ended_at != notice.ended_at:
        return None
    audience = Audience(notice.audience_id, notice.can_view_channels.get)
    stored = await rolls.list_rolls(db, RollFilter.from_session(session), newest_first=False)
    entries = await ledger.list_session_entries(db, session)
    character_ids = {r.character_id or 0 for r in stored} | {e.character_id for e in entries}
    states = await characters.get_states_by_id(db, session.table_id, character_ids)
    known = _apply_current_names([roll for roll in stored if audience.knows_of_roll(roll)], states)
    visible = {roll.id: roll for roll in visibility.view_rolls(known, audience)}

    recaps: dict[str | int, CharacterRecap] = defaultdict(CharacterRecap)
    for roll in known:
        shown = visible.get(roll.id)
        if shown and shown.is_void:
            continue
        if not shown and roll.group_id not in {None, roll.id}:  # its notice gave no roll count
            continue
        recap = recaps[roll.character_id or f"{roll.player_id} {roll.name}"]
        recap.owner_id, recap.name = roll.player_id, roll.name
        if shown and isinstance(shown.result, GameResult):
            recap.outcome_counts[shown.result.outcome_category] += 1
            recap.burned_total += 0 if shown.is_npc else shown.result.burned_points
        else:
            recap.outcome_counts["other" if shown else "in private"] += 1

    changes = []
    for entry in entries:
        state = states.get(entry.character_id)
        if not state or state.is_npc:
            continue
        character, before, after = state.character, entry.sheet_before, entry.sheet_after
        shown = visible.get(entry.roll_id or 0)
        if entry.kind == EntryKind.BURN and shown and not shown.is_npc:
            recap = recaps[character.id]
            recap.burned_by_stat[entry.name] += entry.amount
            recap.stat_values[entry.name] = character.sheet.get_roll_fields().get(entry.name, "")
        elif before and after and (texts := visibility.describe_sheet_change(before, after)):
            recap = recaps[character.id]
            recap.owner_id, recap.name = character.owner_id, character.name
            recap.sheet_changes += texts
            text = "; ".join(texts)
            changes.append(
                SheetChange(entry.id, entry.created_at, recap.owner_id, recap.name, text)
            )
    return Recap(session, notice.ends_chapter, [*recaps.values()], [*visible.values()], changes)


def _apply_current_names(known: list[Roll], states: dict[int, CharacterState]) -> list[Roll]:
    """Give each character one name, and credit a player's other dice to their one character."""
    names = {roll.character_id: roll.name for roll in known}
    names |= {id_: state.character.name for id_, state in states.items() if not state.is_npc}
    # A roll with no character is under its player's display name, which may have changed.
    player_names = {r.player_id: r.name for r in known if not (r.character_id or r.proxy_id)}
    ids_by_player = defaultdict(set)
    for roll in known:
        if roll.character_id and not roll.is_npc:
            ids_by_player[roll.player_id].add(roll.character_id)
    renamed = []
    for roll in known:
        owned_ids = ids_by_player[roll.player_id]
        character_id = roll.character_id or (min(owned_ids) if len(owned_ids) == 1 else None)
        name = names[character_id] if character_id else roll.name
        if not (character_id or roll.proxy_id):
            name = player_names[roll.player_id]
        renamed.append(replace(roll, character_id=character_id, name=name))
    return renamed
