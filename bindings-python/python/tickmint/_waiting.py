"""The loop behind every `_async` method, imported on first use."""

import asyncio
from typing import Protocol


class Pending(Protocol):
    def step(self) -> float: ...
    def result(self) -> object: ...


async def finish(pending: Pending) -> object:
    while seconds := pending.step():
        await asyncio.sleep(seconds)
    return pending.result()
