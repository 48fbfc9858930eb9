"""FakeDiscordServer with a network round trip and Discord's rate limits.

Only the global limit is documented. The route limits are those that bot authors report.
"""

import asyncio
import time
from unittest.mock import patch

from aiohttp import web

from tests.support.fake_discord import FakeDiscordServer
from tests.support.fake_rest_api import FakeRestApi, make_response

ROUND_TRIP_SECONDS = 0.1
# Each limit is (request_count, period_seconds).
GLOBAL_LIMIT = 50, 1.0  # interaction callbacks and requests by token are exempt
REACTION_LIMIT, MESSAGE_LIMIT, TOKEN_LIMIT = (1, 0.25), (5, 5.0), (5, 2.0)


class RateLimitedDiscordServer(FakeDiscordServer):
    """Set `is_rate_limited` after the set-up requests."""

    def __init__(self, guild_count=1):
        super().__init__(guild_count)
        self.is_rate_limited = False
        self.rate_limit_count = 0  # responses of 429
        self._buckets = {}  # key to (reset_at, remaining_count)

    async def __aenter__(self):
        create_application = FakeRestApi.create_application

        def create_limited_application(api):
            application = create_application(api)
            application.middlewares.insert(0, self._limit_request)
            return application

        with patch.object(FakeRestApi, "create_application", create_limited_application):
            return await super().__aenter__()

    @web.middleware
    async def _limit_request(self, request, handler):
        if not self.is_rate_limited or request.path.startswith("/ws"):
            return await handler(request)
        await asyncio.sleep(ROUND_TRIP_SECONDS / 2)
        headers, retry_after = self._apply_limits(request)
        if retry_after:
            self.rate_limit_count += 1
            is_global = "X-RateLimit-Global" in headers
            body = {"message": "Rate limited", "retry_after": retry_after, "global": is_global}
            response = make_response(body, 429)
        else:
            response = await handler(request)
        response.headers.update(headers)
        await asyncio.sleep(ROUND_TRIP_SECONDS / 2)
        return response

    def _apply_limits(self, request):
        """Return the rate-limit headers, and `retry_after` in seconds (0 if allowed)."""
        if scope := request.match_info.get("channel"):
            remaining_count, reset_after = self._consume_bucket("global", *GLOBAL_LIMIT)
            if remaining_count < 0:
                return {"X-RateLimit-Global": "true"}, reset_after
            limit = REACTION_LIMIT if "/reactions/" in request.path else MESSAGE_LIMIT
        elif "/webhooks/" in request.path:
            scope, limit = request.match_info["token"], TOKEN_LIMIT
        else:
            return {}, 0
        remaining_count, reset_after = self._consume_bucket((request.method, scope), *limit)
        headers = {
            "X-RateLimit-Limit": str(limit[0]),
            "X-RateLimit-Remaining": str(max(remaining_count, 0)),
            "X-RateLimit-Reset-After": f"{reset_after:.3f}",
            "X-RateLimit-Bucket": request.method,
        }
        return headers, reset_after if remaining_count < 0 else 0

    def _consume_bucket(self, key, request_count, period_seconds):
        now = time.perf_counter()
        reset_at, remaining_count = self._buckets.get(key, (0.0, 0))
        if now >= reset_at:
            reset_at, remaining_count = now + period_seconds, request_count
        self._buckets[key] = reset_at, remaining_count - 1
        return remaining_count - 1, reset_at - now
