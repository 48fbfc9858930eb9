"""Scheduling the messages that no interaction is waiting for: merged, paced and retried."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from bot.interactions.rate_limits import RateLimiter
from bot.interactions.tasks import TaskSet
from db.errors import StorageError
from db.models import MessageKey, MessageKind

log = logging.getLogger(__name__)

# Requests and seconds. Each leaves some of Discord's limit (5 in 2 s, 5 in 5 s) for taps.
TOKEN_RATE = 1, 0.45
CHANNEL_RATE = 4, 5.0
_MAX_CONCURRENCY = 8
_FIRST_RETRY_SECONDS, _MAX_RETRY_SECONDS = 0.25, 60


class _Bucket(NamedTuple):
    """Messages that share one of Discord's rate limits."""

    id: int  # of the channel, or of the roll or call if it has a token
    has_token: bool
    holds_notices: bool


class MessageQueue:
    def __init__(self, publish: Callable[[MessageKey], Awaitable[bool]], tasks: TaskSet) -> None:
        """`publish` returns whether it made a request."""
        self._publish, self._tasks = publish, tasks
        self._pending: dict[_Bucket, set[MessageKey]] = {}
        self._limiters: dict[_Bucket, RateLimiter] = {}
        self._failure_counts = Counter[MessageKey]()
        self._semaphore = asyncio.Semaphore(_MAX_CONCURRENCY)

    def enqueue_message(self, key: MessageKey, *, has_token: bool = False) -> None:
        bucket_id = key.id if has_token else key.channel_id
        bucket = _Bucket(bucket_id, has_token, key.kind is MessageKind.NOTICE)
        if bucket not in self._pending:
            self._pending[bucket] = set()
            self._tasks.start_task(self._drain_bucket(bucket))
        self._pending[bucket].add(key)

    def schedule_retry(self, key: MessageKey) -> None:
        delay = _FIRST_RETRY_SECONDS * 2 ** min(self._failure_counts[key], 10)
        self._failure_counts[key] += 1
        loop = asyncio.get_running_loop()
        loop.call_later(min(delay, _MAX_RETRY_SECONDS), self.enqueue_message, key)

    def reset_retries(self, key: MessageKey) -> None:
        del self._failure_counts[key]

    def remove_idle_limiters(self) -> None:
        for bucket, limiter in list(self._limiters.items()):
            if limiter.is_idle and bucket not in self._pending:
                del self._limiters[bucket]

    async def _drain_bucket(self, bucket: _Bucket) -> None:
        keys = self._pending[bucket]
        rate = TOKEN_RATE if bucket.has_token else CHANNEL_RATE
        limiter = self._limiters.setdefault(bucket, RateLimiter(*rate))
        try:
            while keys:
                await limiter.wait_for_capacity()
                async with self._semaphore:
                    # Notices go in order. Of cards, the latest matters most.
                    key = (min if bucket.holds_notices else max)(keys, key=lambda key: key.id)
                    keys.remove(key)
                    if await self._try_publish(key):
                        limiter.record_request()
        finally:
            del self._pending[bucket]

    async def _try_publish(self, key: MessageKey) -> bool:
        try:
            return await self._publish(key)
        except StorageError:
            self.schedule_retry(key)
        except Exception:  # or one bad message would block its whole bucket
            log.exception("Failed to render %s %s", key.kind.name.lower(), key.id)
        return False
