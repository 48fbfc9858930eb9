"""Sheet text is read, kept in the notes or asked about, and the reply says which."""

import pytest


async def import_sheet(user, text):
    return await user.run_command("character import", ("Rex.txt", text.encode()))


async def export_sheet(user):
    return (await (await user.run_command("character export")).read_attachment()).decode()


@pytest.mark.parametrize(
    ("text", "expected_line"),
    [
        ("Flair Great\nTraits:\n- Shoot first, ask later", 'Traits: "Shoot first, ask later"'),
        ("DEX 65\nSkills: Knife (specialist, 2 slots), Running (1 slot)",
         "Skills: Knife (specialist), Running"),
        ("DEX 65\nSkills: Army (category: swimming)", "Skills: Army (category: swimming)"),
        ("# Holt\nDEX 65", "Name: Holt"),
        ("Flair 6 (Great)", "Flair Great"),
        ("Physical: Strength 47, Dexterity 65", "STR 47, DEX 65"),
        ("65,DEX\n47,STR", "DEX 65, STR 47"),
        ("DEX 65\nHP: 22/30", "Counters: HP 22/30"),
        ("Flair Great\nTraits: Sly\nLuck: 3", "Counters: Luck 3/3 (chapter)"),
        ("DEX,65\nPSY,\nSTR,47", "DEX 65, STR 47"),
    ],
)  # fmt: skip
async def test_unambiguous_text_is_saved(ann, text, expected_line):
    assert "Saved" in await import_sheet(ann, text)
    assert expected_line in (await export_sheet(ann)).splitlines()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("DEX 65\nAge: 34", "Age: 34"),
        ("Flair Great\nTraits: Sly\nAge: 34", "Age: 34"),
        ("DEX 65\nSkills:\n- Running\n------\n## Gear\n- Rope", "Rope"),
        ("Stat,Value,Remarks\nDEX,65,old wound", "old wound"),
    ],
)
async def test_reply_lists_the_text_kept_in_the_notes(ann, text, note):
    reply = await import_sheet(ann, text)
    assert note in reply.message.content.partition("Kept in the notes:")[2]
    assert note not in reply.message.embeds[0].description
    assert note in (await export_sheet(ann)).partition("Notes:")[2]


@pytest.mark.parametrize(
    ("system", "text", "label", "expected_text"),
    [
        (
            "GT",
            "DEX 65; Skills: Driving (cars)",
            "Trained",
            "Skills: Driving\nNotes: Driving (cars)",
        ),
        ("GT", "DEX 65; Skills: Sniping (expert)", "Specialist", "Sniping (specialist)"),
        ("GT", "Dexterty 65", "The stat DEX", "DEX 65"),
        ("TurboPulp", "Flair Great; Conditions: Wounded", "Daring", "Wounded (-1 Daring)"),
    ],
)
async def test_ambiguous_text_is_saved_only_once_answered(
    guild, ann, system, text, label, expected_text
):
    prompt = await ann.run_command("character new", "Rex", system, text)
    assert await guild.count_rows("characters") == 0
    await ann.click(prompt, label)
    assert expected_text in await export_sheet(ann)


async def test_prompt_during_an_edit_keeps_the_submitted_text(gregory):
    modal = await gregory.run_command("character edit")
    prompt = await gregory.submit_modal(modal, "DEX 66\nSkills: Sniping (expert)")
    await gregory.click(prompt, "Specialist")
    assert "DEX 66\nSkills: Sniping (specialist)" in await export_sheet(gregory)


async def test_advance_assigns_a_rank_on_a_sheet_that_has_an_extra_one(ann):
    sheet = "Flair Great, Daring Good, Ferocity Fair, Tinkering Fair"
    await ann.run_command("character new", "Rex", "TurboPulp", sheet)
    prompt = await ann.click(await ann.run_command("character advance"), "Rise to Fair")
    assert "**Audacity** · Fair" in await ann.click(prompt, "Audacity")
