"""Requests share the session, but a login has it alone: an answer to an older request could overwrite its cookies."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    def __init__(self) -> None:
        self._entry, self._quiet, self._sharing = asyncio.Lock(), asyncio.Event(), 0
        self._quiet.set()

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[bool]:
        """Says whether it had to wait."""
        has_waited = self._entry.locked()
        async with self._entry:
            self._sharing += 1
            self._quiet.clear()
        try:
            yield has_waited
        finally:
            self._sharing -= 1
            if not self._sharing:
                self._quiet.set()

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        async with self._entry:
            await self._quiet.wait()
            yield
