"""Keeps the coordinator's local folder and shared storage in step: specs and logs go up, commands come down."""

import asyncio
import threading
import time

from gossamer.cluster.heartbeat import Heartbeat
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.folder import LOGS, SharedFolder
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.errors import GossamerError, UsageError

_LOOK_EVERY = 0.5
_LOGS_EVERY = 30.0


class StatusSync:
    def __init__(self, shared: SharedFolder, coordinator: Coordinator, heartbeat: Heartbeat, specs: int) -> None:
        self._shared, self._coordinator, self._folder = shared, coordinator, coordinator.folder
        self._heartbeat = heartbeat
        self.specs = specs  # how many are in shared storage
        self._uploading = threading.RLock()
        self._obeyed: set[str] = set()  # commands that are still in the storage
        self._log_sizes: dict[str, int] = {}

    def upload_specs(self) -> None:
        with self._uploading:
            for number in range(self.specs + 1, self._folder.spec_count + 1):
                if not self._shared.add_spec(number, self._folder.spec_path(number).read_bytes()):
                    raise UsageError(f"Another command has changed the spec of {self._shared.url}. Run this one again.")
                self.specs = number

    async def keep_up(self, outage: float) -> None:
        """Raises once the storage has failed for `outage` seconds."""
        logs_due, worked_at, is_down = 0.0, time.monotonic(), False
        while True:
            try:
                await asyncio.to_thread(self.upload, logs=(logs := time.monotonic() > logs_due))
                logs_due = time.monotonic() + _LOGS_EVERY if logs else logs_due
                await self._pass_on_commands()
                if is_down:
                    self._coordinator.notice("The storage answers again.")
                worked_at, is_down = time.monotonic(), False
            except StorageError as error:
                if time.monotonic() > worked_at + outage:
                    raise
                if not is_down:
                    self._coordinator.notice(f"Waiting up to {outage:g} s for the storage. {error}")
                is_down = True
            await asyncio.sleep(_LOOK_EVERY)

    async def _pass_on_commands(self) -> None:
        for name, command in (await asyncio.to_thread(self._shared.commands)).items():
            note = self._folder.leave_command(command)
            try:
                while self._folder.has_command(note):
                    await asyncio.sleep(0.02)
            finally:
                if not self._folder.has_command(note):
                    self._obeyed.add(name)
            await asyncio.to_thread(self.upload, logs=False)

    def upload(self, *, logs: bool) -> None:
        with self._uploading:
            if self._shared.runs.is_superseded(self._heartbeat.run):
                raise GossamerError(f"Another crawler has taken over {self._shared.url}.")
            obeyed = list(self._obeyed)
            self.upload_specs()
            for name in LOGS if logs else ():
                if (size := (self._folder.path / name).stat().st_size) != self._log_sizes.get(name):
                    self._shared.upload(self._folder, name)
                    self._log_sizes[name] = size
            for name in obeyed:
                self._heartbeat.post()  # its sender looks at the status next
                self._shared.drop_command(name)
                self._obeyed.remove(name)
