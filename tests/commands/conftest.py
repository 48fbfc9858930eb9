import pytest

from tests.support.samples import GREGORY_SHEET, MELODY_SHEET
from tests.support.simulator import run_simulation


@pytest.fixture
async def guild(database, monkeypatch, caplog):
    async with run_simulation(database, monkeypatch, caplog) as guild:
        yield guild


@pytest.fixture
def gm(guild):
    return guild.gm


@pytest.fixture
def ann(guild):
    return guild.ann


@pytest.fixture
def bo(guild):
    return guild.bo


@pytest.fixture
async def gregory(ann):
    """The user Ann, bound to the GT character Gregory."""
    await ann.run_command("character new", "Gregory", "GT", GREGORY_SHEET)
    return ann


@pytest.fixture
async def melody(bo):
    """The user Bo, bound to the TurboPulp character Melody."""
    await bo.run_command("character new", "Melody", "TurboPulp", MELODY_SHEET)
    return bo
