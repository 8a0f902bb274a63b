"""The runs of a crawl: which one coordinates it, and how it says that things stand.

Nothing here is ever overwritten. A run is claimed by exclusive create, and each status is a new file, named by its run
and a count. So a reader always finds a whole status, and a coordinator that was replaced cannot hide its successor's.
"""

import json
import os
import time
from collections.abc import Mapping
from typing import Any

from gossamer.cluster.storage.files import SharedStorage
from gossamer.errors import GossamerError
from gossamer.store.folder import STATUS_FILE

SILENCE = 30.0  # after which readers take a run for dead
_KEPT = 8  # statuses, so that none goes while it is being read
_LOOK_EVERY = 0.2


def is_alive(status: Mapping[str, Any]) -> bool:
    return time.time() - float(status.get("heartbeat") or 0) < SILENCE


class Runs:
    def __init__(self, storage: SharedStorage) -> None:
        self._storage = storage

    def status(self) -> dict[str, Any]:
        """The latest. It has a `heartbeat` until its run has ended."""
        return self._latest()[1]

    def _latest(self) -> tuple[str, dict[str, Any]]:
        name, data = "", None
        while data is None and name != (name := self._latest_name()):
            data = self._storage.read(name)
        try:
            return name, dict(json.loads(data or b"{}"))
        except (ValueError, TypeError):
            return name, {}

    def _latest_name(self) -> str:
        names = self._storage.names("status")
        return f"status/{names[-1]}" if names else STATUS_FILE  # that of format 1

    def start(self, silence: float) -> int:
        """Become the crawl's one coordinator, unless another shows a sign of life within `silence` seconds."""
        in_use = GossamerError(f"{self._storage.url} is in use by another crawler. Stop it, or use `gossamer steer`.")
        last, before = len(self._storage.names("runs")), self._latest()
        # Looks are counted, not seconds: a storage that is slow for us is slow for the other too.
        for _ in range(round(silence / _LOOK_EVERY)):
            name, status = now = self._latest()
            if not status.get("heartbeat") and (not last or self._has_reported(last, name)):
                break
            if now != before and status.get("heartbeat"):
                raise in_use
            time.sleep(_LOOK_EVERY)
        claim = {"started": time.time(), "token": os.urandom(8).hex(), "reports": True}
        if not self._storage.create(_run_name(last + 1), json.dumps(claim).encode()):
            raise in_use
        return last + 1

    def _has_reported(self, run: int, latest: str) -> bool:
        """If not, it has only just begun."""
        if latest == STATUS_FILE:
            return b"reports" not in (self._storage.read(_run_name(run)) or b"")
        return latest >= _status_name(run, 0)

    def is_superseded(self, run: int) -> bool:
        return self._storage.read(_run_name(run + 1)) is not None

    def post(self, run: int, count: int, status: Mapping[str, Any], *, running: bool) -> None:
        content = json.dumps({**status, "heartbeat": time.time() if running else None}).encode()
        self._storage.create(name := _status_name(run, count), content)
        if count % _KEPT == 0 or not running:
            names = self._storage.names("status", drafts=True)
            older = sorted((old for old in names if f"status/{old.lstrip('.')}" < name), key=lambda n: n.lstrip("."))
            for old in older[: -_KEPT if running else -1]:
                self._storage.delete(f"status/{old}")
        if count == 1:
            self._storage.delete(STATUS_FILE)


def _run_name(number: int) -> str:
    return f"runs/{number:06}.json"


def _status_name(run: int, count: int) -> str:
    return f"status/{run:06}-{count:010}.json"
