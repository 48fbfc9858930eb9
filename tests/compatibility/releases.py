"""Loads the fixtures that were recorded from released versions."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"


class Release:
    def __init__(self, database_path):
        self.database_path = database_path
        self.version = database_path.stem.removeprefix("release-")
        self.recording = json.loads(database_path.with_suffix(".json").read_text("utf-8"))

    def run_query(self, sql):
        uri = f"{self.database_path.as_uri()}?immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            return connection.execute(sql).fetchall()


RELEASES = [Release(path) for path in sorted(FIXTURE_DIRECTORY.glob("release-*.db"))]
