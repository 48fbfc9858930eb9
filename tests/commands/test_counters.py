"""`/counter`, and counters on sheets."""

import json

import pytest


async def get_counter_lines(user, name=""):
    sheet = await user.run_command("character show", name)
    return [line.removeprefix("🔢 ") for line in sheet.text.splitlines() if line.startswith("🔢")]


async def test_change_is_one_public_line_and_stops_at_the_bounds(gregory):
    await gregory.run_command("counter", "hp 22/30")
    line = await gregory.run_command("counter", "hp -26")
    assert not line.is_ephemeral
    assert line.text == "🔢 **Gregory**: HP 0/30, and 4 below zero · was 22"
    assert "HP 30/30, and 10 above the maximum" in await gregory.run_command("counter", "HP +40")
    assert "HP 30/30" in await gregory.run_command("session status")
    await gregory.run_command("counter", "hp remove")
    assert await get_counter_lines(gregory) == []


@pytest.mark.parametrize(
    ("refill", "expected_values"),
    [("scene", [6, 6, 6]), ("session", [2, 6, 6]), ("chapter", [2, 2, 6]), ("never", [2, 2, 2])],
)
async def test_refills_when_its_period_ends(gm, gregory, refill, expected_values):
    await gregory.run_command("counter", "ammo 6/6", refills=refill)
    values = []
    for command, options in [
        ("session scene", {}),
        ("session end", {}),
        ("session end", {"chapter": True}),
    ]:
        await gregory.run_command("counter", "ammo 2")
        await gm.run_command(command, **options)
        values.append(int((await get_counter_lines(gregory))[0][5]))
    assert values == expected_values


async def test_undoing_the_session_end_reverts_the_refill(gm, gregory):
    await gregory.run_command("counter", "ammo 2/6", refills="session")
    await gm.run_command("session end")
    await gm.click(await gm.run_command("undo"), "Take back the end")
    assert await get_counter_lines(gregory) == ["Ammo 2/6 (session)"]


async def test_undo_reverts_each_change_after_a_restart(guild, gregory):
    for change in ("hp 22/30", "hp -4", "hp remove"):
        await gregory.run_command("counter", change)
    await guild.restart_bot()
    for expected_lines in (["HP 18/30"], ["HP 22/30"], []):
        assert not (await gregory.run_command("undo")).is_ephemeral
        assert await get_counter_lines(gregory) == expected_lines


async def test_undo_is_rejected_only_if_the_same_counter_has_changed_since(gm, gregory):
    for change in ("hp 22/30", "ammo 6", "ammo -1"):
        await gregory.run_command("counter", change)
    await gm.run_command("counter", "hp -4", "Gregory")
    await gregory.run_command("undo")
    await gregory.run_command("undo")
    assert "changed again since" in await gregory.run_command("undo")
    assert await get_counter_lines(gregory) == ["HP 18/30"]


async def test_only_a_gm_changes_the_counters_of_the_table(gm, gregory):
    assert "The table" in await gm.run_command("counter", "threat 40", table=True)
    for options in ({"table": True}, {}):
        assert "Only a GM" in await gregory.run_command("counter", "threat -5", **options)
    assert "Threat 45" in await gm.run_command("counter", "threat +5")
    await gm.click(await gm.run_command("undo"), "The table")
    assert "The table: Threat 40" in await gregory.run_command("session status")


async def test_counters_of_an_npc_are_private(guild, gm, gregory):
    await gm.run_command("character new", "Guard", "GT", "DEX 40; HP: 12/12")
    reply = await gm.run_command("counter", "hp -5")
    assert (reply.is_ephemeral, "HP 7/12" in reply) == (True, True)
    await gm.click(await gm.run_command("undo"), "Guard")
    assert guild.list_public_messages() == []
    assert "HP" not in await gregory.run_command("session status")


async def test_sheet_text_round_trips_and_one_undo_reverts_an_edit(ann):
    text = "Name: Rex\nFlair Great\nLuck: 3\nHP: 22/30\n"
    await ann.run_command("character import", ("rex.txt", text.encode()))
    export = await (await ann.run_command("character export")).read_attachment()
    assert "Counters: HP 22/30, Luck 3/3 (chapter)" in export.decode()
    edited = export.decode().replace("HP 22/30", "XP 2").replace("Great", "Good")
    await ann.submit_modal(await ann.run_command("character edit"), edited)
    assert await get_counter_lines(ann) == ["Luck 3/3 (chapter)", "XP 2"]
    await ann.run_command("undo")
    assert await (await ann.run_command("character export")).read_attachment() == export


async def test_ambiguous_unknown_and_excess_names_change_nothing(guild, gregory):
    for letter in "abcdefghijklmnopqrst":
        await gregory.run_command("counter", f"ammo {letter}{letter} 5")
    before = await guild.dump_database()
    for change in ("ammo -1", "luck -1", "luck 3", "ammo aa 99999999", "ammo aa"):
        assert (await gregory.run_command("counter", change)).is_ephemeral, change
    assert await guild.dump_database() == before


async def test_counters_are_exported_and_erased(guild, gm, gregory):
    await gregory.run_command("counter", "zyzzyva 5")
    await gm.run_command("counter", "threat 40", table=True)
    export = json.loads(await (await gregory.run_command("privacy export")).read_attachment())
    assert [(row["name"], row["value"]) for row in export["counters"]] == [("Zyzzyva", 5)]
    for user in (gregory, gm):
        await user.click(await user.run_command("privacy delete"), "Delete everything")
    dump = await guild.dump_database()
    assert ("Zyzzyva" in dump, str(gm.id) in dump, "Threat" in dump) == (False, False, True)


async def test_autocomplete_keeps_the_typed_text_first(gregory):
    await gregory.run_command("counter", "hp 22/30")
    choices = await gregory.autocomplete("counter", "change", "h")
    assert [choice["value"] for choice in choices] == ["h", "HP -1", "HP +1"]


async def test_npc_counter_history_is_not_undoable_once_it_is_a_player_character(guild, gm):
    await gm.run_command("character new", "Mole", "GT", "DEX 27")
    await gm.run_command("counter", "bribes 900")
    await gm.run_command("counter", "bribes remove")
    await gm.click(await gm.run_command("character show"), "Make it my")
    reply = await gm.run_command("undo")
    if reply.labels:
        await gm.click(reply, "Mole")
    assert [m.text for m in guild.list_public_messages() if "Bribes" in m] == []


UNUSUAL_NAMES = [
    'Bo\'s "big" gun',
    "Glock 19",
    "a, b; c",
    "A*",
    "snake_case_",
    "Ammo (9mm)",
    "C#",
    "HP: max",
    '12" shells',
    "x" * 40,
    "Time to 5",
    "1,000 cuts",
    "9 of 10",
]


@pytest.mark.parametrize("name", UNUSUAL_NAMES)
async def test_counter_name_works_on_the_panel_and_in_the_sheet_text(guild, gregory, name):
    await gregory.run_command("counter", f'"{name}" 5/9')
    [(stored,)] = await guild.run_query("SELECT name FROM counters")
    form = await gregory.run_command("character edit")
    reply = await gregory.submit_modal(form, form.modal_inputs[0]["value"])
    assert "Nothing has changed" in reply
    panel = await gregory.run_command("play")
    assert "4/9" in await gregory.submit_modal(await gregory.click(panel, stored), "-1")
    option = (await gregory.autocomplete("counter", "change", ""))[0]
    assert "3/9" in await gregory.run_command("counter", option["value"])


async def test_undo_of_a_removal_respects_the_counter_limit(gm, gregory):
    counters = ", ".join(f"C{chr(97 + i)}x 1" for i in range(20))
    await gregory.run_command("character new", "Max", "GT", f"DEX 65\nCounters: {counters}")
    await gregory.run_command("counter", "Cax remove")
    await gm.run_command("counter", "wounds 2", "Max")
    await gregory.run_command("undo")
    form = await gregory.run_command("character edit")
    assert "Nothing has changed" in await gregory.submit_modal(form, form.modal_inputs[0]["value"])


async def test_table_counter_needs_only_its_name_with_several_unbound_npcs(gm):
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    await gm.run_command("character new", "Mole", "TurboPulp", "Flair Great")
    await gm.run_command("counter", "threat 40", table=True)
    assert "Threat 39" in await gm.run_command("counter", "threat -1")


async def test_retiring_another_tables_npc_does_not_disclose_it(guild, gm, ann):
    other = guild.handle.create_text_channel("other")
    await gm.with_channel(other).run_command("table create", "Tuesdays")
    await gm.with_channel(other).run_command("table gm add", ann.handle)
    await ann.with_channel(other).run_command("character new", "Villain", "GT", "DEX 99")
    await ann.run_command("character retire", "Villain")
    reply = await ann.run_command("character use", "Villain")
    assert "Play it here in the open" in reply.labels, reply


async def test_counter_change_is_announced_at_the_characters_other_table(guild, gm, gregory):
    other = guild.handle.create_text_channel("other")
    await gm.with_channel(other).run_command("table create", "Tuesdays")
    await gregory.run_command("counter", "hp 2/30")
    await gregory.run_command("gt", "dex vs 5")
    count = len(guild.list_public_messages())
    await gregory.with_channel(other).run_command("counter", "hp 30")
    assert len(guild.list_public_messages()) == count + 1


async def test_counter_change_in_a_private_channel_is_announced_to_the_table(guild, gm, gregory):
    await gregory.run_command("counter", "hp 2/30")
    await gregory.run_command("gt", "dex vs 5")
    count = len(guild.list_public_messages())
    hidden = gm.with_channel(guild.create_gm_channel())
    await hidden.run_command("counter", "hp 30", "Gregory")
    assert len(guild.list_public_messages()) == count + 1


async def test_deleting_a_table_does_not_refill_a_counter(guild, gm, gregory):
    other = guild.handle.create_text_channel("other")
    await gm.with_channel(other).run_command("table create", "Tuesdays")
    await gregory.run_command("counter", "luck 7/7", refills="chapter")
    await gregory.with_channel(other).run_command("counter", "luck -5")
    reply = await gm.with_channel(other).run_command("table delete")
    await gm.with_channel(other).click(reply, reply.labels[0])
    assert "Luck 2/7" in await gregory.run_command("character show")


async def test_npc_with_counters_stays_in_the_status_of_later_sessions(gm):
    await gm.run_command("character new", "Guard", "GT", "DEX 40; HP: 12/12")
    await gm.run_command("character copy", "Guard", "Thug")
    await gm.run_command("session end")
    assert "Thug" in await gm.run_command("session status")
