import pytest

from db.database import open_database


@pytest.fixture
async def database(tmp_path):
    async with open_database(tmp_path / "test.db") as database:
        yield database
