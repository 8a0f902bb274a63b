"""The replay server, in a thread of its own."""

import os
import socket
import threading
from contextlib import ExitStack

import uvicorn

from gossamer.archive.replay.app import ReplayApp
from gossamer.archive.replay.holdings import Holdings
from gossamer.archive.replay.origins import Origins
from gossamer.errors import UsageError
from gossamer.store.reader import CrawlReader
from gossamer.store.tables import Closing
from gossamer.web.routes import with_route
from gossamer.web.urls import InvalidUrl, seed_url


class Replay(Closing):
    """Serves a crawl, as it stood at the start, to this machine's browsers until it is closed."""

    url: str
    """The list of pages."""
    notes: list[str]
    """What the archive lacks."""

    def __init__(self, reader: CrawlReader, port: int, notes: list[str]) -> None:
        with ExitStack() as opened:
            opened.enter_context(reader)
            listener = opened.enter_context(_listening(port))
            self._origins = Origins(listener.getsockname()[1])
            self.url, self.notes = f"http://127.0.0.1:{self._origins.port}/", notes
            app = ReplayApp(opened.enter_context(Holdings(reader)), self._origins, notes)
            quiet = {"log_config": None, "log_level": "error", "access_log": False, "server_header": False}
            config = uvicorn.Config(app, ws="none", lifespan="off", timeout_graceful_shutdown=2, **quiet)  # type: ignore[arg-type]
            self._server = uvicorn.Server(config)
            self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
            self._thread.start()
            self._opened = opened.pop_all()

    def link(self, url: str) -> str:
        """The address at which a browser shows a URL's capture."""
        try:
            return f"{self._origins.home}/{with_route(seed_url(url), url)}"
        except InvalidUrl as error:
            raise UsageError(f"{url!r} is not a URL: {error}") from error

    def wait(self) -> None:
        """Until Ctrl-C, or until another thread closes it."""
        while self._thread.is_alive():
            self._thread.join(1)  # on Windows, a wait without end cannot be interrupted

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._opened.close()


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise UsageError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from error
