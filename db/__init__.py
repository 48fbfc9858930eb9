"""Storage: the SQLite file, its migrations, and every SQL statement."""
