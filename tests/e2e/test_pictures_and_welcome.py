"""The dice emojis and the welcome, through the real process."""

from bot.ui.dice import ALL_DICE
from tests.support import payloads
from tests.support.bot_process import TENFOLD_COMMAND
from tests.support.fake_models import CREATE_EMOJI, Fault
from tests.support.table_driver import TableDriver


async def roll_dice(discord):
    return await TableDriver(discord).roll_gt("2d10 vs 5", (9, 2), reaction_count=0)


async def test_cards_use_text_until_the_missing_pictures_are_uploaded(discord):
    discord.accepts_emojis = True
    discord.faults += [Fault(CREATE_EMOJI, 429), Fault(CREATE_EMOJI), Fault(CREATE_EMOJI, 403)]
    async with discord.run_bot(TENFOLD_COMMAND):
        await discord.wait_until(lambda: not discord.faults)
        assert ("🎲 **[9]** 2" in (await roll_dice(discord)).text, len(discord.emojis)) == (True, 1)
    async with discord.run_bot(TENFOLD_COMMAND):
        await discord.wait_until(lambda: len(discord.emojis) == len(ALL_DICE))
        assert "<:success_9:" in (await roll_dice(discord)).text
    assert discord.rejected_requests == []  # a second upload of a name would be rejected


async def test_welcome_is_not_repeated_after_an_outage_or_a_restart(discord):
    channel = payloads.make_channel(payloads.make_snowflake(), payloads.make_snowflake(), "table")
    guild = payloads.make_guild(channel["guild_id"], [channel], discord.bot)
    guild.pop("unavailable", None)  # as in a join
    discord.guild_id_by_channel[channel["id"]] = guild["id"]
    table = TableDriver(discord, channel)
    for start_count in (1, 2):
        async with discord.run_bot(TENFOLD_COMMAND):
            await discord.wait_until(
                lambda count=start_count: discord.bot_log.count("Ready as") == count
            )
            await discord.gateway.dispatch_event("GUILD_CREATE", guild)
            await table.wait_for_public_message("/play")
            outage = {"id": guild["id"], "unavailable": True}
            await discord.gateway.dispatch_event("GUILD_DELETE", outage)
            await discord.gateway.dispatch_event("GUILD_CREATE", guild)
            await table.discord.wait_for_handlers()
    [welcome] = table.public_messages
    assert [button["label"] for button in welcome.components] == ["Play"]
