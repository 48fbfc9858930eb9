"""Pacing requests below Discord's limits, which discord.py only learns of from a 429."""

import asyncio
import time


class RateLimiter:
    """Allows `limit` requests in any window of `period_seconds`."""

    def __init__(self, limit: int, period_seconds: float) -> None:
        self._period_seconds = period_seconds
        self._expiry_times = [0.0] * limit  # when each recent request leaves the window

    @property
    def is_idle(self) -> bool:
        return self._expiry_times[-1] <= time.monotonic()

    async def wait_for_capacity(self) -> None:
        while (now := time.monotonic()) < self._expiry_times[0]:
            delay = self._expiry_times[0] - now  # rechecked, since another task may use the slot
            await asyncio.sleep(delay)

    def record_request(self) -> None:
        self._expiry_times = [*self._expiry_times[1:], time.monotonic() + self._period_seconds]
