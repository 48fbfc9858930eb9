import re

import pytest

from tests.support.samples import GREGORY_SHEET, MELODY_SHEET


async def test_bindings_are_per_user(gregory, bo):
    await bo.run_command("character new", "Ivy", "GT", "DEX 31")
    await gregory.run_command("character new", "Juno", "GT", "DEX 82")
    assert "DEX 82" in await gregory.run_command("gt", "dex vs 5")
    await gregory.run_command("character use", "greg")
    assert "DEX 65" in await gregory.run_command("gt", "dex vs 5")
    assert "DEX 31" in await bo.run_command("gt", "dex vs 5")
    character_list = await gregory.run_command("character list")
    assert character_list.is_ephemeral
    assert "**Gregory** · GT · ✅ bound here\n**Juno** · GT" in character_list
    assert "Ivy" not in character_list


async def test_bindings_are_per_game(gregory):
    await gregory.run_command("character new", "Melody", "TurboPulp", MELODY_SHEET)
    assert "Gregory" in await gregory.run_command("gt", "dex vs 5")
    assert "Melody" in await gregory.run_command("roll", "flair")
    assert (await gregory.run_command("character show")).labels == ["Gregory", "Melody", "Cancel"]
    assert "is a GT character" in await gregory.run_command("roll", "flair", character="Gregory")


async def test_binding_is_required_only_with_several_characters(ann):
    for name in ("Ada", "Bea", "Cy"):
        await ann.run_command("character new", name, "GT", "DEX 65")
    await ann.click(await ann.run_command("character delete", "Cy"), "Delete")
    assert "Bea" in await ann.click(await ann.run_command("gt", "dex vs 5"), "Bea")
    assert "Bea" in await ann.run_command("gt", "dex vs 5")
    await ann.click(await ann.run_command("character delete", "Bea"), "Delete")
    assert "Ada" in await ann.run_command("gt", "dex vs 5")


async def test_equivalent_spellings_name_one_character(guild, ann):
    await ann.run_command("character new", "O'Malley", "GT", "DEX 65")
    assert "DEX 65" in await ann.run_command("character use", "o’malley ")
    assert "already" in await ann.run_command("character new", "O’MALLEY", "GT", "DEX 10")
    assert await guild.count_rows("characters") == 1


async def test_invalid_sheet_text_is_returned_for_correction(guild, ann):
    error_reply = await ann.run_command("character new", "Gregory", "GT", "DEX 65, STR lots")
    assert "Line 1" in error_reply
    assert await guild.count_rows("characters") == 0
    modal = await ann.click(error_reply, "Mend")
    assert modal.modal_inputs[0]["value"] == "DEX 65, STR lots"
    assert "STR 47" in await ann.submit_modal(modal, "DEX 65, STR 47")


async def test_invalid_edit_keeps_the_sheet_and_the_input(gregory):
    error_reply = await gregory.submit_modal(
        await gregory.run_command("character edit"), "DEX 70\nSTR 9000"
    )
    assert "Line 2" in error_reply
    assert "DEX 65" in await gregory.run_command("character show")
    assert (await gregory.click(error_reply, "Edit")).modal_inputs[0]["value"] == "DEX 70\nSTR 9000"


async def test_edit_does_not_overwrite_a_concurrent_change(gm, gregory):
    modal = await gregory.run_command("character edit")
    await gm.submit_modal(await gm.run_command("character edit", "Gregory"), "DEX 50")
    assert "changed while your form was open" in await gregory.submit_modal(modal, "DEX 66")
    assert "DEX 50" in await gregory.run_command("character show")


@pytest.mark.parametrize("first_text", ["DEX 66", "DEX 9000"])
async def test_edit_form_stays_tied_to_its_character_after_a_switch(gregory, first_text):
    modal = await gregory.run_command("character edit")
    await gregory.run_command("character new", "Ivy", "GT", "DEX 31")
    reply = await gregory.submit_modal(modal, first_text)
    if first_text == "DEX 9000":
        await gregory.submit_modal(await gregory.click(reply, "Edit"), "DEX 66")
    assert "**DEX 66**" in await gregory.run_command("character show", "Gregory")
    assert "**DEX 31**" in await gregory.run_command("character show", "Ivy")


@pytest.mark.parametrize(
    ("roll", "system", "added_lines", "new_text", "expected_lines"),
    [
        (
            "dex 65 vs 5", "GT", ["Skills: Running", "Notes: Owes money"], "STR 47",
            ["DEX 65", "STR 47"],
        ),
        (
            "flair great", "TurboPulp", ["Experience: Fair", "Traits: Sly", "Notes: Owes money"],
            "Daring Good", ["Flair Great", "Daring Good"],
        ),
    ],
)  # fmt: skip
async def test_building_on_a_sheet_keeps_every_field(
    guild, ann, roll, system, added_lines, new_text, expected_lines
):
    await ann.run_command("roll", roll)
    modal = await ann.run_command("character edit")
    await ann.submit_modal(modal, "\n".join([expected_lines[0], *added_lines]))
    await ann.click(await ann.run_command("character new", "Vera", system, new_text), "Build on it")
    export = (await (await ann.run_command("character export", "Vera")).read_attachment()).decode()
    assert [text for text in added_lines + expected_lines if text not in export] == []
    assert await guild.count_rows("characters") == 1


async def test_modal_submitted_after_restart_returns_its_text(guild, gregory):
    modal = await gregory.run_command("character edit")
    await guild.restart_bot()
    assert await (await gregory.submit_modal(modal, "DEX 66")).read_attachment() == b"DEX 66"


async def test_rename_to_an_existing_name_is_rejected(gregory):
    await gregory.run_command("character new", "Ivy", "GT", "DEX 31")
    modal = await gregory.run_command("character edit")
    assert "already" in await gregory.submit_modal(modal, "Name: gregory\nDEX 31")
    await gregory.submit_modal(await gregory.run_command("character edit"), "Name: Iris\nDEX 31")
    assert "Iris" in await gregory.run_command("gt", "dex vs 5")


async def test_sheet_changes_are_announced_after_the_first_roll(guild, gregory):
    await gregory.submit_modal(await gregory.run_command("character edit"), "DEX 66")
    assert "DEX 66" in await gregory.run_command("character show")
    assert guild.list_public_messages() == []
    await gregory.run_command("gt", "dex vs 5")
    await gregory.submit_modal(await gregory.run_command("character edit"), "DEX 66\nNotes: a spy")
    await gregory.submit_modal(await gregory.run_command("character edit"), "DEX 99\nNotes: a spy")
    await gregory.run_command("character new", "Ivy", "GT", "DEX 31")
    _, edit_notice, creation_notice = guild.list_public_messages()
    assert "DEX 66 → 99" in edit_notice
    assert "**Ivy**: DEX 31" in creation_notice


async def test_edit_at_another_table_is_announced_at_the_characters_tables(guild, gm, gregory):
    other_channel = guild.handle.create_text_channel("aside")
    await gm.with_channel(other_channel).run_command("table create", "Aside")
    await gregory.run_command("gt", "dex vs 5")
    await gregory.submit_modal(
        await gregory.with_channel(other_channel).run_command("character edit"), "DEX 99"
    )
    assert "DEX 65 → 99" in guild.list_public_messages()[-1]


async def test_edit_at_another_table_is_in_the_recap_and_gm_can_undo_it(guild, gm, gregory):
    other_channel = guild.handle.create_text_channel("aside")
    await gm.with_channel(other_channel).run_command("table create", "Aside")
    for value in (79, 99):
        await gregory.submit_modal(
            await gregory.with_channel(other_channel).run_command("character edit"), f"DEX {value}"
        )
        await gregory.run_command("gt", "dex vs 5")
    assert "only a GM" in await gregory.with_channel(other_channel).run_command("undo")
    assert "DEX 79 → 99" in await gm.click(await gm.run_command("undo"), "Gregory")
    recap = await gm.run_command("session end")
    assert "DEX 65 → 79" in recap
    assert not re.search(r"\b99\b", recap.message.embeds[0].description)


async def test_edit_notice_goes_to_the_tables_most_used_channel(guild, gregory):
    await gregory.run_command("gt", "dex vs 5")
    user_in_thread = gregory.with_channel(guild.create_thread(guild.channel))
    await user_in_thread.run_command("dice", "d6")
    await user_in_thread.submit_modal(await user_in_thread.run_command("character edit"), "DEX 99")
    assert "DEX 65 → 99" in guild.list_public_messages()[-1]


async def test_binding_or_deleting_mid_session_is_announced(guild, gm, gregory):
    other_channel = guild.handle.create_text_channel("aside")
    await gm.with_channel(other_channel).run_command("table create", "Aside")
    await gregory.run_command("gt", "dex vs 5")
    await gregory.with_channel(other_channel).run_command("character new", "Big", "GT", "DEX 99")
    await gregory.run_command("character use", "Big")
    assert "**Big**: DEX 99" in guild.list_public_messages()[-1]
    await gregory.click(await gregory.run_command("character delete", "Big"), "Delete")
    assert "deleted **Big**" in guild.list_public_messages()[-1]


async def test_stat_saved_by_a_secret_roll_is_announced(guild, gm, gregory):
    assert "now on the sheet" in await gregory.run_command("gt", "per 55 vs 5")
    await gregory.run_command("gt", "wil 99 vs 5", secret=True)
    *_, edit_notice, roll_notice = guild.list_public_messages()
    assert "WIL 99" in edit_notice
    assert "rolled in secret" in roll_notice
    assert "PER 55; WIL 99" in await gm.run_command("session end")


async def test_stat_saved_by_a_gms_roll_is_kept_and_announced_only_if_public(guild, gm, gregory):
    other_channel = guild.handle.create_text_channel("aside")
    await gm.with_channel(other_channel).run_command("table create", "Aside")
    await gregory.with_channel(other_channel).run_command("gt", "dex vs 5")
    await gregory.run_command("gt", "dex vs 5")
    await gm.run_command("gt", "per 55 vs 5", character="Gregory")
    assert "PER 55" in guild.list_public_messages(other_channel)[-1]
    assert (
        "now on the sheet" in guild.list_public_messages()[-1]
    )  # no separate notice in this channel
    secret_card = await gm.run_command("gt", "wil 99 vs 5", character="Gregory", secret=True)
    assert "**WIL** vs 5" in secret_card
    assert "WIL" not in await gregory.run_command("character show")
    assert not any(
        "WIL" in message
        for message in guild.list_public_messages(other_channel) + guild.list_public_messages()
    )


async def test_gm_change_to_a_players_sheet_is_always_announced(guild, gm, melody):
    await gm.run_command("condition add", "Wounded", "all", character="Melody")
    assert "Wounded" in guild.list_public_messages()[-1]


async def test_sheet_is_ephemeral_until_shared(guild, gregory):
    sheet = await gregory.run_command("character show")
    assert sheet.is_ephemeral
    shared_sheet = await gregory.click(sheet, "Show the table")
    assert not shared_sheet.is_ephemeral
    assert "Glock 19 (specialist)" in shared_sheet


@pytest.mark.parametrize(
    ("name", "system", "text"),
    [
        ("Иван", "GT", GREGORY_SHEET + "; Notes: Søren 🎲"),
        ('../Mel: "y"', "TurboPulp", MELODY_SHEET),
    ],
)
async def test_export_and_import_round_trip(ann, bo, name, system, text):
    await ann.run_command("character new", name, system, text)
    export = await ann.run_command("character export")
    filename = export.message.attachments[0].filename
    assert "/" not in filename
    await bo.run_command("character import", (filename, await export.read_attachment()))
    assert (
        await (await bo.run_command("character export")).read_attachment()
        == await export.read_attachment()
    )


@pytest.mark.parametrize(
    "data",
    [
        "DEX 65, STR 47\r\nSkills: Café racing".encode("utf-8-sig"),
        "DEX 65, STR 47\r\nSkills: Café racing".encode("utf-16"),
        "Stat;Value\r\nDEX;65\r\nSTR;47\r\nSkills;Café racing\r\n".encode("cp1252"),
        "DEX\t65\nSTR\t47\nSkills\tCafé racing\n".encode(),
        "# My sheet\n\n- **DEX**: 65\n- **STR**: 47\n\n## Skills\n- Café racing\n".encode(),
    ],
)
async def test_import_accepts_each_encoding_and_format(ann, data):
    await ann.run_command("character import", ("Gregory_Levine.txt", data))
    exported_sheet = await (await ann.run_command("character export")).read_attachment()
    assert (
        exported_sheet.decode()
        == "Name: Gregory Levine\nSystem: GT\nDEX 65, STR 47\nSkills: Café racing\n"
    )


@pytest.mark.parametrize(
    ("data", "expected_error"),
    [
        (b"DEX 65\n" * 10_000, "64 KB"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not text"),
        (b"\xff\xfe\x00", "not text"),
        (b"", "empty"),
        (b"Luck 40", "Which is it for?"),
    ],
)
async def test_invalid_file_error_names_the_cause(guild, ann, data, expected_error):
    error_reply = await ann.run_command("character import", ("sheet.txt", data))
    assert error_reply.is_ephemeral
    assert expected_error in error_reply
    assert await guild.count_rows("characters") == 0


@pytest.mark.parametrize(
    ("choice", "expected_text"), [("Keep both", "DEX 65"), ("Replace", "DEX 20")]
)
async def test_import_prompts_before_overwriting(gregory, choice, expected_text):
    prompt = await gregory.run_command("character import", ("x.txt", b"Name: gregory\nDEX 20"))
    assert "DEX 65" in await gregory.run_command("character show", "Gregory")
    assert "DEX 20" in await gregory.click(prompt, choice)
    assert expected_text in await gregory.run_command("character show", "Gregory")


async def test_character_list_paginates_up_to_the_limit_of_200(ann):
    for index in range(200):
        await ann.run_command("character new", f"{index:03} {'*' * 56}", "GT", "DEX 65")
    assert "200" in await ann.run_command("character new", "One more", "GT", "DEX 65")
    assert len(await ann.autocomplete("character use", "name", "")) == 25
    page, character_count = await ann.run_command("character list"), 0
    while True:
        character_count += page.text.count("· GT")
        if "Next" not in page.labels:
            break
        page = await ann.click(page, "Next")
    assert character_count == 200


async def test_name_over_the_length_limit_is_rejected(ann):
    assert "60" in await ann.run_command("character new", "x" * 61, "GT", "DEX 65")
