import json

from tests.support.samples import ONE_OFFER_DICE


async def test_user_exports_and_then_deletes_all_their_data(guild, gm, gregory, melody):
    other_guild = guild.create_guild()
    channel = other_guild.create_text_channel("far")
    user_in_other_guild = guild.add_member(
        "Ann", guild_handle=other_guild, channel=channel, user=gregory.handle.user
    )
    await user_in_other_guild.run_command("gt", "dex 31 vs 5 # abroad")
    await gregory.with_dm_channel().run_command("roll", "flair great # alone")
    await gregory.add_reaction(
        await gregory.run_command("gt", "dex vs 3 # at home", dice=ONE_OFFER_DICE), 1
    )
    await gm.run_command("call", "dex vs 5", gregory.mention)
    await gm.run_command("table gm add", gregory.handle)
    await gregory.run_command("call", "flair # for Bo")
    await gregory.run_command("roll", "flair # for Bo", character="Melody")
    await gregory.run_command("condition add", "Wounded", "all", character="Melody")
    await melody.run_command("roll", "flair # mine")

    export = await gregory.run_command("privacy export")
    data = json.loads(await export.read_attachment())
    assert export.is_ephemeral
    assert len(data["characters"]) == 3
    assert {roll["note"] for roll in data["rolls"]} == {"abroad", "alone", "at home", "for Bo"}
    assert [entry["kind"] for entry in data["ledger"]].count("burn") == 1
    assert all(data[key] for key in ("bindings", "gm_of_tables", "calls_made", "called_in"))
    assert "sheet" in [entry["kind"] for entry in data["ledger"]]  # the change to Melody
    assert "Pit fighter" not in json.dumps(data["ledger"])

    prompt = await gregory.run_command("privacy delete")
    dump_before = await guild.dump_database()
    await gregory.click(prompt, "Delete everything")
    dump_after = await guild.dump_database()
    for personal_text in (
        str(gregory.id),
        "'Ann'",
        "Gregory",
        "abroad",
        "alone",
        "at home",
        "for Bo",
    ):
        assert personal_text in dump_before
        assert personal_text not in dump_after
    assert "Wounded" in await melody.run_command("character show")
    assert (await melody.run_command("history")).text.count("Melody") == 2
