"""The terminal's one line that is drawn over and over. Whatever else is printed erases it first."""

import shutil
import sys

_BAR = 16
_drawn = 0


def draw(done: int, total: int, text: str) -> None:
    filled = min(_BAR, _BAR * done // max(total, 1))
    _write(f"{'█' * filled}{'░' * (_BAR - filled)} {text}"[: shutil.get_terminal_size().columns - 1])


def erase() -> None:
    if _drawn:
        _write("")


def _write(line: str) -> None:
    global _drawn
    sys.stderr.write(f"\r{line.ljust(_drawn)}" + ("" if line else "\r"))
    sys.stderr.flush()
    _drawn = len(line)
