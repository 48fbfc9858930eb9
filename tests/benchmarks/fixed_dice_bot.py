"""Tenfold with dice that cycle through the faces in its arguments.

FakeDiscordServer's dice queue rewrites a file for each die, which would dominate a burst of rolls.
"""

import sys
from itertools import cycle
from unittest.mock import patch

from bot.cli import main
from bot.services import rolls

if __name__ == "__main__":
    faces, sys.argv[1:] = cycle(map(int, sys.argv[1:])), []
    with patch.object(rolls, "roll_die", lambda _sides: next(faces)):
        sys.exit(main())
