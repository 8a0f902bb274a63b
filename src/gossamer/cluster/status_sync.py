"""Keeps the coordinator's local folder and shared storage in step: specs, status and logs go up, commands come down."""

import asyncio
import threading
import time

from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.folder import LOGS, SILENCE, SharedFolder
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.errors import GossamerError, UsageError
from gossamer.store.folder import STATUS_FILE

_HEARTBEAT = 0.5
_LOGS_EVERY = 30.0


class StatusSync:
    def __init__(self, shared: SharedFolder, coordinator: Coordinator, run: int, specs: int) -> None:
        self._shared, self._coordinator, self._folder, self._run = shared, coordinator, coordinator.folder, run
        self.specs = specs  # how many are in shared storage
        self._uploading = threading.RLock()
        self._signed_off = False
        self._passed_on: dict[str, str] = {}  # commands, and their copies that the coordinator deletes
        self._log_sizes: dict[str, int] = {}

    def upload_specs(self) -> None:
        with self._uploading:
            for number in range(self.specs + 1, self._folder.spec_count + 1):
                if not self._shared.add_spec(number, self._folder.spec_path(number).read_bytes()):
                    raise UsageError(f"Another command has changed the spec of {self._shared.url}. Run this one again.")
                self.specs = number

    async def keep_up(self) -> None:
        logs_due, worked_at = 0.0, time.monotonic()
        while True:
            try:
                await asyncio.to_thread(self._post, running=True, logs=(logs := time.monotonic() > logs_due))
                logs_due = time.monotonic() + _LOGS_EVERY if logs else logs_due
                await self._pass_on_commands()
                worked_at = time.monotonic()
            except StorageError:
                if time.monotonic() > worked_at + SILENCE:
                    raise
            await asyncio.sleep(_HEARTBEAT)

    async def _pass_on_commands(self) -> None:
        for name, command in (await asyncio.to_thread(self._shared.commands)).items():
            self._passed_on[name] = note = self._folder.leave_command(command)
            while self._folder.has_command(note):
                await asyncio.sleep(0.02)
            await asyncio.to_thread(self._post, running=True, logs=False)

    def _post(self, *, running: bool, logs: bool) -> None:
        with self._uploading:
            if self._signed_off:  # a thread can outlive the task that started it
                return
            if self._shared.is_superseded(self._run):
                raise GossamerError(f"Another crawler has taken over {self._shared.url}.")
            obeyed = [name for name, note in list(self._passed_on.items()) if not self._folder.has_command(note)]
            self.upload_specs()
            for name in LOGS if logs else ():
                if (size := (self._folder.path / name).stat().st_size) != self._log_sizes.get(name):
                    self._shared.upload(self._folder, name)
                    self._log_sizes[name] = size
            self._shared.write_status(self._folder.read_json(STATUS_FILE), running=running)
            for name in obeyed:
                self._shared.drop_command(name)
                del self._passed_on[name]
            self._signed_off = not running

    def sign_off(self) -> None:
        self._post(running=False, logs=True)
