"""Waits for a coroutine, whether or not the caller's thread already runs an event loop."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

# Not every platform lets Ctrl-C into a wait that has no end.
_WAKE_SECONDS = 0.2


def wait_for(work: Callable[[], Awaitable[T]]) -> T:
    """The work gets a thread and a loop of its own. An interrupt cancels it and lets it tidy up."""
    started: Future[asyncio.Task[Any]] = Future()

    async def main() -> T:
        task = asyncio.current_task()
        assert task is not None
        started.set_result(task)
        return await work()

    def cancel(task: "Future[asyncio.Task[Any]]") -> None:
        with suppress(RuntimeError):  # It has just finished, and its loop is closed.
            task.result().get_loop().call_soon_threadsafe(task.result().cancel)

    with ThreadPoolExecutor(1, "quotewire") as thread:
        try:
            outcome = thread.submit(contextvars.copy_context().run, lambda: asyncio.run(main()))
            while not outcome.done():
                wait([outcome], timeout=_WAKE_SECONDS)
        except BaseException:
            started.add_done_callback(cancel)
            raise
    return outcome.result()
