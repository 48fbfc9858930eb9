"""Names that are equal, numbered or long."""

from bot.engine.limits import MAX_NAME_LENGTH, MAX_SHEET_LENGTH


async def test_names_that_differ_only_in_case_prompt_for_the_character(gm, gregory, bo):
    await bo.run_command("character new", "gregory", "GT", "DEX 30")
    prompt = await gm.run_command("gt", "dex vs 5", character="gregory")
    assert sorted(prompt.labels) == ["Cancel", "Gregory", "gregory"]
    assert "DEX 30" in await gm.click(prompt, "gregory")


async def test_plural_calls_the_last_numbered_copy_in_play(gm):
    await gm.run_command("character new", "Thug", "GT", "DEX 27")
    await gm.run_command("character copy", "Thug", "Guard", 2)
    await gm.run_command("character retire", "Guard 1")
    assert "Waiting for Guard 2" in await gm.run_command("call", "dex vs 5", "guards")


async def test_copy_whose_name_overflows_the_sheet_is_rejected(guild, ann):
    counters = ", ".join(f"{letter * 30} 5" for letter in "abc")
    await ann.run_command("character new", "Vi", "GT", f"DEX 65; Counters: {counters}; Notes: z")
    form = await ann.run_command("character edit")
    text = form.modal_inputs[0]["value"]
    assert "Saved" in await ann.submit_modal(form, text.ljust(MAX_SHEET_LENGTH, "z"))
    reply = await ann.run_command("character copy", "Vi", "V" * MAX_NAME_LENGTH)
    assert "characters on a sheet" in reply
    assert await guild.count_rows("characters") == 1


async def test_status_from_the_panel_distinguishes_owners_with_one_name(gm, gregory, melody):
    await melody.set_nickname("Ann")
    await melody.run_command("roll", "flair")
    status = await gm.click(await gm.run_command("play"), "Status")
    assert "Ann @Bo" in status
