"""Runs the action table at one game table."""

from contextlib import closing

from tests.benchmarks import sheets
from tests.benchmarks.action_table import ACTION_TABLE
from tests.support import payloads
from tests.support.fake_user import FakeUser


class Scenario:
    def __init__(self, discord, timer, table_size):
        self.discord, self.timer = discord, timer
        self.sheet_text = sheets.make_scenario_sheet_text(
            "GT", is_max_size=table_size.has_max_size_sheets
        )
        side_channel = payloads.make_channel("31", discord.channels[0]["guild_id"], "side")
        discord.channels.append(side_channel)
        gm_permissions = payloads.DEFAULT_PERMISSIONS | payloads.MANAGE_GUILD
        self.users = {
            "player": FakeUser(discord, "Ann"),
            "gm": FakeUser(discord, "Gil", gm_permissions),
            "side_gm": FakeUser(discord, "Gil", gm_permissions, side_channel),
        }

    async def run_round(self, guest):
        users, interactions, previous = self.users | {"guest": guest}, {}, None
        for step in ACTION_TABLE:
            source = interactions[step.source] if step.source else previous
            action = step.perform(self, users[step.user], source)
            with closing(action):  # a cancelled round never awaits it
                previous = interactions[step.label] = await self.timer.time_action(
                    step.label, action, expected_text=step.expected_text
                )
        self.timer.require_full_coverage()
