"""The crawl folder's two rotating logs. Only the coordinator writes them."""

import logging
import os
import re
import shutil
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

_ROTATE_AT = 5_000_000
_KEPT = 3
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class _Handler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the store, and not for every line here."""

    def rotate(self, source: str, dest: str) -> None:
        try:
            super().rotate(source, dest)
        except PermissionError:  # on Windows, someone is following the log
            shutil.copyfile(source, dest)
            os.truncate(source, 0)

    def doRollover(self) -> None:
        with suppress(PermissionError):  # or is reading an older one, and this one grows meanwhile
            super().doRollover()


class Logs:
    def __init__(self, folder: Path) -> None:
        self._handlers = {
            name: _Handler(folder / f"{name}.log", "a", _ROTATE_AT, _KEPT, "utf-8", errors="backslashreplace")
            for name in ("info", "critical")
        }
        for handler in self._handlers.values():
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))

    def write(self, level: str, text: str) -> None:
        # Servers choose part of the text, so it may neither forge a line nor drive the terminal of whoever reads it.
        line = _CONTROLS.sub("?", text.rstrip()).replace("\n", "\n    ")
        self._handlers["critical" if level == "critical" else "info"].handle(logging.makeLogRecord({"msg": line}))

    def close(self) -> None:
        for handler in self._handlers.values():
            with suppress(OSError):
                handler.close()
