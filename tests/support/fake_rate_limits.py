"""Discord's rate limits on edits, and its global limit, from which a token's routes are exempt."""

import time
from collections import defaultdict, deque

from aiohttp import web

# Requests and seconds.
CHANNEL_EDIT_RATE, TOKEN_RATE, GLOBAL_RATE = (5, 5.0), (5, 2.0), (50, 1.0)


class FakeRateLimits:
    def __init__(self) -> None:
        self._request_times: defaultdict[str, deque[float]] = defaultdict(deque)

    def record_request(self, request: web.Request) -> float:
        """Count `request` and return 0, or return the seconds until it would be allowed."""
        rates, now = {}, time.monotonic()
        if "/webhooks/" in request.path:
            rates[request.match_info["token"]] = TOKEN_RATE
        elif channel_id := request.match_info.get("channel"):
            rates["global"] = GLOBAL_RATE
            if request.method == "PATCH":
                rates[channel_id] = CHANNEL_EDIT_RATE
        for bucket, (limit, period_seconds) in rates.items():
            times = self._request_times[bucket]
            while times and times[0] + period_seconds <= now:
                times.popleft()
            if len(times) >= limit:
                return times[0] + period_seconds - now
        for bucket in rates:
            self._request_times[bucket].append(now)
        return 0
