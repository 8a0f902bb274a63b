"""The rows of a list: one screen of them, or all that its filters let through as a file."""

import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request, Response

from gossamer.cockpit.access import INERT
from gossamer.cockpit.parameters import Offset
from gossamer.cockpit.plain_words import in_plain_words
from gossamer.cockpit.rendering import MOST_DOWNLOADED, ROWS
from gossamer.output.spreadsheets import Spreadsheet, write_window
from gossamer.output.window import Window
from gossamer.output.wording import counted
from gossamer.workspace.cached_reports import CachedReport

_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
_WRITING = threading.Lock()  # more threads would only slow the views


def attachment(file: str) -> dict[str, str]:
    """Headers for a download, whose name may come from a crawled site."""
    return INERT | {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file, safe='', errors='replace')}"}


@dataclass
class ShownRows:
    """A view reads `span()` of its list and answers `file(...) or render(...)`, so the two cannot differ."""

    request: Request
    offset: Offset = 0
    download: Spreadsheet | None = None

    def span(self, on_a_screen: int = ROWS) -> tuple[int, int]:
        """An offset and a limit."""
        return (0, MOST_DOWNLOADED) if self.download else (self.offset, on_a_screen)

    def file(self, title: str, window: Window, cached: CachedReport | None = None) -> Response | None:
        """`cached` is the analysis that the rows come from, if any."""
        if not self.download:
            return None
        words = [*filter(None, [self.request.path_params.get("name")]), title]
        if cached and not cached.current:
            words.append("partial")
            behind = f"The analysis had read {counted(cached.pages, 'page')}, and was not up to date with the crawl."
            window = replace(window, left_out=[behind, *window.left_out])
        if window.next_offset:
            words.append(f"first-{len(window.items)}")
            cut = f"These are only the first {len(window.items):,} rows. Narrow the filters, or see Downloads."
            window = replace(window, left_out=[cut, *window.left_out])
        window = replace(window, left_out=[*map(in_plain_words, window.left_out)])
        with _WRITING, tempfile.TemporaryDirectory(prefix="gossamer-download-") as scratch:
            write_window(window, title.capitalize(), self.download, path := Path(scratch, "list"))
            headers = attachment(f"{'-'.join(words)}.{self.download}")
            return Response(path.read_bytes(), headers=headers, media_type=_TYPES[self.download])


Shown = Annotated[ShownRows, Depends()]
