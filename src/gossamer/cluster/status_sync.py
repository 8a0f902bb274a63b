"""Keeps the coordinator's local folder and shared storage in step: specs and logs go up, commands come down."""

import asyncio
import threading
import time

from gossamer.cluster.coordinating import CoordinatorFolder
from gossamer.cluster.heartbeat import Heartbeat
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.folder import LOGS
from gossamer.crawler.run.coordinator import Coordinator

_LOOK_EVERY = 0.5
_LOGS_EVERY = 30.0


class StatusSync:
    def __init__(self, folder: CoordinatorFolder, coordinator: Coordinator, heartbeat: Heartbeat) -> None:
        self._shared, self._coordinator, self.folder = folder.shared, coordinator, folder
        self._heartbeat = heartbeat
        self._uploading = threading.Lock()
        self._obeyed: set[str] = set()  # commands that are still in the storage
        self._log_sizes: dict[str, int] = {}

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
            note = self.folder.leave_command(command)
            try:
                while self.folder.has_command(note):
                    await asyncio.sleep(0.02)
            finally:
                if not self.folder.has_command(note):
                    self._obeyed.add(name)
            await asyncio.to_thread(self.upload, logs=False)

    def upload(self, *, logs: bool) -> None:
        with self._uploading:
            self.folder.check_in_charge()
            obeyed = list(self._obeyed)
            self.folder.upload_specs()
            for name in LOGS if logs else ():
                if (size := (self.folder.path / name).stat().st_size) != self._log_sizes.get(name):
                    self._shared.upload(self.folder, name)
                    self._log_sizes[name] = size
            for name in obeyed:
                self._heartbeat.post()  # its sender looks at the status next
                self._shared.drop_command(name)
                self._obeyed.remove(name)
