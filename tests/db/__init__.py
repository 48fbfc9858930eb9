"""The database: transactions, migrations and query plans."""
