"""Finds the page that kills its worker, so that a resume gets past it."""

import mmap
import zlib
from pathlib import Path

_SIZE = 8
_NOBODY = bytes(_SIZE)


class CrashMarker:
    """Marks the page being read in a mapped file: that costs no system call, and outlives the process."""

    def __init__(self, path: Path) -> None:
        self._deaths = path.with_suffix(".deaths")
        last = path.read_bytes() if path.exists() else _NOBODY
        if last.strip(b"\0"):
            with self._deaths.open("ab") as file:
                file.write(last.ljust(_SIZE, b"\0"))
        path.write_bytes(_NOBODY)
        deaths = self._deaths.read_bytes() if self._deaths.exists() else b""
        marks = [deaths[start : start + _SIZE] for start in range(0, len(deaths), _SIZE)]
        self._guilty = {mark for mark in marks if marks.count(mark) > 1}
        with path.open("r+b") as file:
            self._mark = mmap.mmap(file.fileno(), _SIZE)

    def is_guilty(self, url: str) -> bool:
        return bool(self._guilty) and mark_of(url) in self._guilty

    def reading(self, url: str) -> None:
        self._mark[:] = mark_of(url)

    def done(self) -> None:
        self._mark[:] = _NOBODY

    def pardon(self) -> None:
        self._guilty.clear()
        self._deaths.unlink(missing_ok=True)

    def close(self) -> None:
        self._mark.close()


def mark_of(url: str) -> bytes:
    encoded = url.encode()
    return (zlib.crc32(encoded) << 32 | zlib.adler32(encoded)).to_bytes(_SIZE)
