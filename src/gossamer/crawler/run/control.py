"""Giving orders to a crawl that another process may be running."""

import time
from collections.abc import Mapping
from typing import Any

from gossamer.errors import GossamerError
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder

_PATIENCE = 30.0


def command(folder: CrawlFolder, order: Mapping[str, Any]) -> bool:
    """Have the running crawl obey an order; False if no crawl is running."""
    if not folder.is_running:
        return False
    with storage_errors(folder.path):
        note, deadline = folder.leave_command(order), time.monotonic() + _PATIENCE
    while note.exists():
        if not folder.is_running or time.monotonic() > deadline:
            try:
                note.unlink()
            except FileNotFoundError:
                break
            if folder.is_running:
                raise GossamerError(f"The crawler in {folder.path} does not answer. See its logs, or restart it.")
            return False
        time.sleep(0.02)
    return True


def put_in_force(folder: CrawlFolder, spec: CrawlSpec) -> None:
    if not command(folder, {"command": "steer", "spec": spec.to_json()}):
        with folder.locked(), storage_errors(folder.path):
            folder.add_spec(spec)
