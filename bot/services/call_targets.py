"""Parsing the `who` of a call: mentions, roles, and the names of characters or players."""

import re
from collections.abc import Mapping

from bot.engine import limits
from bot.engine.errors import UserError
from bot.engine.parsing.name_matching import find_exact_name, find_prefix_matches, split_name_list
from bot.engine.parsing.suggestions import strip_suggestion
from bot.engine.prompts import Option
from bot.engine.text import quote_text
from bot.services import character_lookup
from bot.services.actor import Actor
from bot.services.autocomplete import complete_list
from bot.services.table_lookup import get_table
from bot.services.transactions import read_only
from db.database import UnitOfWork
from db.models import CallTarget, CharacterSummary, GameTable, UserOrRole

_MENTION = re.compile(r"<@([!&]?)(\d{1,19})>|\b(\d{17,19})\b")
_EVERYONE = re.compile(r"(?i)\W*(?:every(?:one|body)|here|all|(?:the )?party|)\W*")
_HINT = "Mention people, as in `who: @Ann @Bo`, or name their characters."


async def parse_targets(
    db: UnitOfWork, actor: Actor, table: GameTable, who: str, system: str, names: Mapping[int, str]
) -> list[CallTarget]:
    """Return the targets that `who` names. An empty list means everyone."""
    who = strip_suggestion(who)
    max_length = limits.MAX_CALL_TARGETS * 40
    limits.check_limit(max_length, len(who), "characters in a list of people", _HINT)
    targets = [
        CallTarget(UserOrRole(int(mentioned_id or bare_id), is_role=prefix == "&"))
        for prefix, mentioned_id, bare_id in _MENTION.findall(who)
    ]
    if any(target.user_or_role.id >= 2**63 for target in targets):
        raise UserError(f"That is nobody's id. {_HINT}")
    roster = await _list_callable_characters(db, actor, table)
    known_names = [name for character in roster for name in (character.name, character.owner_name)]
    typed = split_name_list(_MENTION.sub(",", who), known_names)
    if not _EVERYONE.fullmatch(" ".join(typed)):
        for name in filter(None, typed):
            targets += _resolve_name(actor, name, roster, system)
    names = {c.owner_id: c.owner_name for c in roster} | {actor.user_id: actor.user_name, **names}
    targets = [
        target._replace(name=target.name or names.get(target.user_or_role.id, ""))
        for target in {(t.user_or_role.id, t.character_id): t for t in targets}.values()
    ]
    limits.check_limit(
        limits.MAX_CALL_TARGETS, len(targets), "people in a call", "Leave `who` out for all."
    )
    return targets


@read_only
async def suggest_targets(db: UnitOfWork, actor: Actor, text: str) -> list[Option]:
    roster = await _list_callable_characters(db, actor, await get_table(db, actor))
    return complete_list(text, lambda item: character_lookup.build_suggestions(item, roster))


async def _list_callable_characters(
    db: UnitOfWork, actor: Actor, table: GameTable
) -> list[CharacterSummary]:
    roster = await character_lookup.list_visible(db, actor, table)
    return [character for character in roster if not character.is_retired]


def _is_copy_of(character_name: str, name: str) -> bool:
    """Both `Guard` and `Guards` name Guard 1, Guard 2 and so on."""
    stem, _, number = character_name.rpartition(" ")
    return number.isdecimal() and bool(find_exact_name(name, [stem, f"{stem}s"]))


def _resolve_name(
    actor: Actor, name: str, roster: list[CharacterSummary], system: str
) -> list[CallTarget]:
    if name.casefold() == "me":
        return [CallTarget(UserOrRole(actor.user_id))]
    if not find_prefix_matches(name, (character.name for character in roster)):
        owners = {c.owner_id: c._replace(name=c.owner_name) for c in roster if not c.is_npc}
        players = list(owners.values())
        if find_prefix_matches(name, (player.name for player in players)):
            player = character_lookup.select_by_name(actor, name, players)
            return [CallTarget(UserOrRole(player.owner_id))]
        if " " in name:  # several names, separated only by spaces
            return [t for word in name.split() for t in _resolve_name(actor, word, roster, system)]
    numbered = [c for c in roster if c.is_npc and c.system == system and _is_copy_of(c.name, name)]
    if numbered and not find_exact_name(name, (c.name for c in roster)):
        return [target for c in numbered for target in _resolve_name(actor, c.name, [c], system)]
    character = character_lookup.select_by_name(actor, name, roster, _HINT)
    owner = UserOrRole(character.owner_id)
    if character.system == system:
        return [CallTarget(owner, character.id, character.name, character.is_npc)]
    if character.is_npc:
        raise UserError(
            f"{quote_text(character.name)} is an NPC of {character.system}, not {system}."
        )
    return [CallTarget(owner)]
