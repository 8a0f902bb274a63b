"""Replay servers for the crawls whose archived pages were last asked for. Each has origins of its own."""

import threading
import time
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from gossamer.api.replaying import start_replay
from gossamer.archive.replay.server import Replay
from gossamer.errors import UsageError
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.workspace.campaign import Campaign

_AT_ONCE = 4
_LOOK_EVERY = 1.0


class _Running(NamedTuple):
    replay: Replay
    stamp: str  # of the crawl that it serves


_running: dict[str, _Running] = {}  # by location, the most recent last
_changing = threading.Lock()


def archived_link(campaign: Campaign, url: str) -> str:
    """A replay serves one snapshot, so it is started again if the crawl has gone on."""
    with campaign.reading() as analyser:
        stamp, folder = analyser.stamp(), analyser.reader.folder
    with _changing:
        running = _running.pop(campaign.location, None)
        if not running or running.stamp != stamp:
            running = _Running(_started(folder, running.replay if running else None), stamp)
            threading.Thread(target=_end_with, args=(folder, campaign.location, running), daemon=True).start()
        _running[campaign.location] = running
        for location in list(_running)[:-_AT_ONCE]:
            _running.pop(location).replay.close()
        return running.replay.link(url)


def _started(folder: CrawlFolder, earlier: Replay | None) -> Replay:
    """On the port of the earlier one, so that its tabs go on working. The crawl may be continued at any time."""
    if earlier:
        earlier.close()
        with suppress(UsageError):
            return start_replay(CrawlReader(folder), urlsplit(earlier.url).port or 0, is_live=True)
    return start_replay(CrawlReader(folder), 0, is_live=True)


def _end_with(folder: CrawlFolder, location: str, running: _Running) -> None:
    """A crawl that was deleted or renamed is served no longer."""
    while True:
        time.sleep(_LOOK_EVERY)
        with _changing:
            if _running.get(location) is not running:
                return
            if not folder.exists:
                _running.pop(location).replay.close()
