"""A workload that executes every query in `db`. Add a call here for each new query."""

import time
from copy import replace
from itertools import cycle
from unittest.mock import patch

from msgspec import structs

from bot.engine.counters import Refill
from bot.engine.registry import GAMES
from bot.services import (
    call_answers,
    calls,
    character_lookup,
    characters,
    conditions,
    corrections,
    counters,
    gt,
    history,
    play_panel,
    privacy,
    publication,
    repeats,
    roll_previews,
    roll_updates,
    rolls,
    roster,
    sessions,
    statistics,
    tables,
    turbopulp,
    undo,
    welcome,
)
from bot.services.play_panel import PanelSubject
from db import messages
from db.models import MessageKind, UserOrRole
from tests.support.services import (
    ANN_ID,
    BO_ID,
    GM_ID,
    GUILD_ID,
    SIDE_CHANNEL_ID,
    choose_first_option,
    make_actor,
    run_with_answers,
)

GT, TURBOPULP = GAMES["GT"], GAMES["TurboPulp"]
ROLE_ID = 500


def patch_dice(*faces):
    return patch.object(rolls, "roll_die", side_effect=cycle(faces))


async def create_characters(database):
    ann, bo, gm = (make_actor(database, user_id) for user_id in (ANN_ID, BO_ID, GM_ID))
    await characters.create_character(ann, "Greg", GT, "DEX 69")
    await characters.create_character(
        ann, "Mel", TURBOPULP, "Flair Great, Daring Good, Occult Fair; Traits: Brave"
    )
    await characters.create_character(bo, "Rook", GT, "DEX 65")
    await characters.create_character(gm, "Ogre", GT, "STR 85")
    await rolls.make_roll(bo, GT, "dex vs 5")  # Bo's only roll: older than all the history


async def play_session(database):
    """Add rows to every SQL table that grows with play."""
    ann, gm = make_actor(database, ANN_ID), make_actor(database, GM_ID)
    with patch_dice(6):
        roll = (await rolls.make_roll(ann, GT, "dex vs 7")).roll
    messages.mark_published(database, structs.replace(roll, message_id=roll.id))
    messages.set_reaction_count(database, roll.id, 1)
    await gt.burn_adjusters(ann, roll.id, 1)
    with patch_dice(1, 9):
        roll = (await rolls.make_roll(ann, TURBOPULP, "occult")).roll
    await turbopulp.use_trait(ann, roll.id, "Brave")
    await turbopulp.take_forward(ann, roll.id)
    await conditions.add_condition(ann, "Hurt", "flair", 1, "")
    await conditions.clear_condition(gm, "Hurt", "Mel")
    call = (await calls.create_call(gm, "flair x3", "Mel")).call
    messages.mark_published(database, structs.replace(call, message_id=call.id))
    messages.mark_call_outdated(database, call.key)
    await call_answers.answer_call(ann, call.id)
    await rolls.make_roll(gm, GT, "dex vs 5", is_secret=True, character="Greg")
    await rolls.make_expression_roll(ann, "2d6")
    await rolls.make_roll(ann, GT, "2d10 vs 5 x2")
    await counters.change_counter(ann, "ammo 5/6", "Greg", Refill.SESSION)
    await counters.change_counter(gm, "threat 40", on_table=True)
    await sessions.end_session(gm, ends_chapter=True)
    await _publish_messages(gm)


async def run_all_queries(database):
    ann, bo, gm = (make_actor(database, user_id) for user_id in (ANN_ID, BO_ID, GM_ID))
    await play_session(database)
    await run_with_answers(choose_first_option, undo.undo_action, gm)
    await _run_read_queries(ann, bo, gm)
    await _run_update_queries(database, ann, bo, gm)
    await _run_counter_queries(ann, gm)
    await _run_scene_queries(ann, gm)
    await _run_table_queries(
        make_actor(database, ANN_ID, SIDE_CHANNEL_ID), make_actor(database, GM_ID, SIDE_CHANNEL_ID)
    )
    await characters.create_character(bo, "Pawn", GT, "DEX 20")
    await run_with_answers(choose_first_option, characters.delete_character, bo, "Rook")
    await privacy.export_data(ann)
    await run_with_answers(choose_first_option, privacy.erase_own_data, ann)
    await privacy.erase_as_host(database, GUILD_ID, is_guild=True)


async def _run_read_queries(ann, bo, gm):
    for actor in (bo, gm):
        await sessions.get_status(actor)
        await characters.list_characters(actor)
        await character_lookup.suggest_visible(actor, "")
    for character in ("", "Rook"):
        for session in ("", "1"):
            page = await history.get_first_page(gm, character, session)
            await history.get_page(gm, page.filter, page.rolls[-1].id, older=False)
    await history.suggest_sessions(ann, "")
    await statistics.compute_statistics(ann, None)
    await statistics.compute_statistics(ann, BO_ID)
    await roll_previews.compute_odds(ann, "dex vs 5")
    await roll_previews.suggest_rolls(bo, "", GT)
    await play_panel.get_panel(bo, PanelSubject())
    await welcome.welcome_guild(gm)


async def _run_update_queries(database, ann, bo, gm):
    await run_with_answers(lambda _: ["DEX 66"], characters.edit_character, bo, "Rook")
    await undo.undo_action(bo)
    await characters.bind_character(replace(bo, user_name="Bob"), "Rook")
    await run_with_answers(choose_first_option, undo.undo_action, gm, "Greg")
    await run_with_answers(choose_first_option, undo.void_roll, gm, "Mel")
    await run_with_answers(choose_first_option, sessions.start_session, gm, "Again")
    await calls.close_call(gm, (await calls.create_call(gm, "dex vs 5")).call.id)
    roll = (await rolls.make_roll(ann, GT, "dex vs 5", is_secret=True)).roll
    await roll_updates.reveal_roll(ann, roll.id)
    await publication.find_card(database, roll.id)
    await publication.list_stale_messages(database)
    await publication.switch_to_buttons(database, roll.key)
    await publication.refund_unpublished_spends(database, roll.key)
    messages.keep_prices_outdated(database, roll)
    await _publish_messages(gm)


async def _run_counter_queries(ann, gm):
    await roster.copy_character(ann, "Greg", "Twin", 1)
    await sessions.get_status(ann)  # Twin is unbound, and has changed but not rolled
    await counters.change_counter(ann, "ammo -1", "Greg")
    await undo.undo_action(ann)
    await counters.change_counter(gm, "threat +5", on_table=True)
    await run_with_answers(choose_first_option, undo.undo_action, gm)
    await counters.suggest_changes(gm, "", "Greg")
    await calls.create_call(gm, "dex vs 5", "Twin")
    await roster.retire_character(ann, "Twin")
    npc = (await characters.create_character(gm, "Spy", GT, "DEX 20")).state.character
    await characters.set_npc_status(gm, npc.id, is_npc=False)


async def _run_scene_queries(ann, gm):
    await roster.copy_character(gm, "Ogre", "Guard", 2)
    call = (await calls.create_call(gm, "str vs 5 x2", "guards")).call
    await call_answers.answer_for_npcs(gm, call.id)
    await roster.retire_character(gm, "Guard 1")
    await calls.create_call(gm, "dex vs 6", f"<@&{ROLE_ID}>")
    member = replace(ann, permissions=replace(ann.permissions, role_ids={ROLE_ID}))
    roll = (await rolls.make_roll(member, GT, "dex vs 6")).roll
    call = (await calls.create_call(gm, "dex vs 8", "Greg")).call
    with patch.object(time, "time", return_value=call.created_at + 3600):  # the caller is pinged
        await call_answers.answer_call(ann, call.id)
    await corrections.correct_roll(ann, "vs 7")
    await repeats.repeat_roll(ann, roll.id)
    await _publish_messages(gm)


async def _publish_messages(actor):
    """Load each message that `actor` has made stale, and mark it as published."""
    for key in dict.fromkeys(actor.stale_messages):
        if state := await publication.load_message(actor.database, key):
            field = {MessageKind.ROLL: "roll", MessageKind.CALL: "call"}.get(key.kind, "notice")
            messages.mark_published(actor.database, getattr(state, field))
    await actor.database.writer.flush()


async def _run_table_queries(ann, gm):
    await tables.create_table(gm, "Side")
    await tables.update_settings(gm, {"buttons": True})
    await tables.add_gm(gm, UserOrRole(BO_ID))
    await tables.remove_gm(gm, UserOrRole(BO_ID))
    await characters.bind_character(ann, "Greg")
    await tables.remove_channel(gm, None)
    await tables.add_channel(gm, "Side", None)
    await run_with_answers(choose_first_option, tables.delete_table, gm)
