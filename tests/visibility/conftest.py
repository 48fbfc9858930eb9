from tests.commands.conftest import ann, bo, gm, gregory, guild, melody

__all__ = ["ann", "bo", "gm", "gregory", "guild", "melody"]
