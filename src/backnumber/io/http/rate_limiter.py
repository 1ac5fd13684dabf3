"""A request rate limit per host. Its state is on the scheduler, so all workers share it."""

import math
import time
from collections.abc import Callable
from typing import Any


class RateLimiter:
    def __init__(self, requests_per_second: float) -> None:
        self._interval = 1 / requests_per_second
        self._local_free_at: dict[str, float] = {}
        self._reserve_slot = _build_reserve_function()

    def acquire(self, host: str) -> None:
        # No slot is reserved in advance, so `pause` also delays callers that are already waiting.
        while delay := self._reserve(host, self._interval, False):
            time.sleep(delay)

    def pause(self, host: str, seconds: float) -> None:
        """Block every `acquire` of `host` for `seconds`."""
        self._reserve(host, seconds, True)

    def finish(self) -> None:
        """Wait out the driver's last interval, as workers do not see the driver's state."""
        remaining = max(self._local_free_at.values(), default=-math.inf) - time.monotonic()
        time.sleep(min(max(remaining, 0), self._interval))

    def _reserve(self, host: str, seconds: float, force: bool) -> float:
        from distributed import get_client, get_worker

        try:
            get_worker()
        except ValueError:
            return self._reserve_slot(host, seconds, force, self._local_free_at)
        delay: float = get_client().run_on_scheduler(self._reserve_slot, host, seconds, force)
        return delay


def _build_reserve_function() -> Callable[..., float]:
    # A nested function is pickled by value, so the scheduler need not have this package.
    def reserve_slot(
        host: str,
        seconds: float,
        force: bool,
        free_at: dict[str, float] | None = None,
        dask_scheduler: Any = None,
    ) -> float:
        """Reserve `host` for `seconds` if it is free, or if `force`. Return the time to wait."""
        if free_at is None:
            free_at = vars(dask_scheduler).setdefault("backnumber_rate_limits", {})
        now = time.monotonic()
        delay = max(free_at.get(host, now) - now, 0)
        if force or not delay:
            free_at[host] = now + max(delay, seconds)
        return delay

    return reserve_slot
