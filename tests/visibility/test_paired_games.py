"""Two games that differ only in hidden facts look identical to a player who knows none of them.

`SOAK=1` plays more seeds.
"""

import difflib
import os
import random

import pytest

from bot.ui.components import Action
from db.database import open_database
from tests.support.simulator import run_simulation
from tests.visibility import probes
from tests.visibility.paired_game import PairedGame
from tests.visibility.steps import STEPS, end_session, set_up_table
from tests.visibility.support import allow_everyone_to_view

SEED_COUNT = 40 if os.environ.get("SOAK") == "1" else 1
EXTRA_STEP_COUNT = 4
LISTED_ACTIONS = probes.PROBED_ACTIONS | probes.STEP_ACTIONS | set(probes.FORGED_ACTIONS)


async def play_game(game):
    """Play every step in a random order, and then a short second session."""
    allow_everyone_to_view(game.guild)
    await set_up_table(game)
    generator = random.Random(game.seed)
    sessions = generator.sample(STEPS, len(STEPS)), generator.sample(STEPS, EXTRA_STEP_COUNT)
    for number, steps in enumerate(sessions, 1):
        for index, step in enumerate(steps):
            game.begin_step(f"{number}.{index:02} {step.__name__}")
            await step(game)
            await probes.probe_summaries(game)
        game.begin_step(f"end of session {number}")
        if number == 1:
            await probes.run_all_probes(game)
        await end_session(game)
        await probes.probe_summaries(game)


@pytest.mark.parametrize("seed", range(SEED_COUNT))
async def test_hidden_facts_change_nothing_for_an_observer(seed, tmp_path, monkeypatch, caplog):
    games = []
    for variant in (0, 1):
        async with (
            open_database(tmp_path / f"{variant}.db") as database,
            run_simulation(database, monkeypatch, caplog) as guild,
        ):
            games.append(PairedGame(guild, seed, variant))
            await play_game(games[-1])
    for first, second in zip(*(game.transcript for game in games), strict=True):
        difference = difflib.unified_diff(first.splitlines(), second.splitlines(), lineterm="")
        assert first == second, "\n".join([first.partition("\n")[0], *difference])
    assert LISTED_ACTIONS - games[0].used_actions == set(), "no step or probe used these actions"


async def test_every_command_has_a_probe(guild):
    names = {command.qualified_name for command in probes.list_commands(guild)}
    assert names == {name for name, runs in probes.COMMAND_PROBES.items() if runs}


def test_every_action_is_listed():
    assert set(Action) == LISTED_ACTIONS
