"""A rate limit for each user, so that one cannot starve the other tables."""

import time
from collections import defaultdict

from discord.app_commands import Cooldown

_KEYSTROKES_PER_ACTION = 10


class UserCooldowns:
    def __init__(self, actions_per_minute: int) -> None:
        rate = actions_per_minute * _KEYSTROKES_PER_ACTION
        self._cooldowns: dict[int, Cooldown] = defaultdict(lambda: Cooldown(rate, per=60))

    def allow_action(self, user_id: int) -> bool:
        return self._consume_tokens(user_id, _KEYSTROKES_PER_ACTION)

    def allow_keystroke(self, user_id: int) -> bool:
        return self._consume_tokens(user_id, 1)

    def remove_expired(self) -> None:
        for user_id, cooldown in list(self._cooldowns.items()):
            if cooldown.get_tokens(time.monotonic()) == cooldown.rate:
                del self._cooldowns[user_id]

    def _consume_tokens(self, user_id: int, tokens: int) -> bool:
        return self._cooldowns[user_id].update_rate_limit(time.monotonic(), tokens=tokens) is None
