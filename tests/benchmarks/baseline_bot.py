"""The baseline: a plain discord.py bot that responds with a fixed embed and stores nothing."""

import os

import discord

client = discord.Client(intents=discord.Intents(guilds=True), max_messages=None)
tree = discord.app_commands.CommandTree(client)


@tree.command(name="gt")
async def send_fixed_card(interaction: discord.Interaction, pool: str) -> None:
    """Respond with an embed the size of a roll card."""
    card = discord.Embed(title="3 successes", description="8 2 3 5 1 9 " * 8)
    await interaction.response.send_message(embed=card.set_author(name=pool))


@client.event
async def setup_hook() -> None:
    await tree.sync()


client.run(os.environ["DISCORD_TOKEN"])
