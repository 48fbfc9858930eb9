"""How the end-to-end tests start the installed command, and what they require of its log."""

import os
import re
import sys
from pathlib import Path

from tests.support.fake_models import BOT_TOKEN

TENFOLD_COMMAND = [str(Path(sys.executable).with_name("tenfold"))]
UNTHROTTLED_ENV = {"ACTIONS_PER_MINUTE": "1000000"}
IS_SOAK = os.environ.get("SOAK") == "1"
ERROR_LEVEL_PATTERN = re.compile(r"\b(ERROR|CRITICAL)\b")


def assert_log_is_clean(log):
    assert BOT_TOKEN not in log, "The log contains the bot token"
    assert "Traceback" not in log, log
    assert not ERROR_LEVEL_PATTERN.search(log), log
