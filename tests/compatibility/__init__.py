"""Data that a released version wrote keeps working.

Each release that changes a stored format adds two files to `tests/fixtures`, recorded by running
that release for half a session: `release-VERSION.db`, its database, and `release-VERSION.json`,
its guild, messages, commands and JSON fields. Never edit them. Every test here runs once for each
release, and finds messages by their `name` key.
"""
