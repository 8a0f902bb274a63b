"""One page or document as Markdown, with no folder."""

import logging
import os
import re
from collections.abc import Callable
from typing import Any

from gossamer.api.page_sources import MAX_BYTES, file_page
from gossamer.errors import GossamerError
from gossamer.output.documents import as_markdown
from gossamer.page.analysis import Analysis
from gossamer.page.page import Page
from gossamer.page.text.markdown import to_markdown
from gossamer.reports.text.reading import Selectors, Text, narrowed_text
from gossamer.reports.text.rows import text_row

# Without a scheme, these are far likelier a mistyped file than a host.
_A_PATH = re.compile(r"(?:[.~]*[/\\]|[A-Za-z]:[/\\]).*|[^/:]*\.(?:pdf|docx|md|markdown|txt|x?html?)", re.IGNORECASE)


def read(
    source: str | os.PathLike[str],
    *,
    select: Selectors = None,
    drop: Selectors = None,
    on_notice: Callable[[str], None] | None = None,
    **options: Any,
) -> str:
    """The main text of a URL or a file as Markdown, after YAML front matter. It may be HTML or a document.

    `select` and `drop` are CSS selectors. `options` are those of `gossamer.crawl`, such as `render` and `cookies`.
    """
    analysis, name = narrowed_text(select, drop), os.fspath(source)
    notify = on_notice or logging.getLogger("gossamer").warning
    if name == "-" or not isinstance(source, str) or os.path.exists(name) or _A_PATH.fullmatch(name):
        page = file_page(name, notify)
        return _markdown(name, page, analysis, selected=bool(select))
    return read_url(name, notify, options, select, drop)


def read_url(
    url: str, notify: Callable[[str], None], options: dict[str, Any], select: Selectors = None, drop: Selectors = None
) -> str:
    """As `read`, but whatever the text looks like, it is never taken for a file."""
    from gossamer.api.one_page import fetch_page

    page = fetch_page(url, notify, {"max_bytes": MAX_BYTES} | options)
    return _markdown(url, page, narrowed_text(select, drop), selected=bool(select))


def _markdown(name: str, page: Page, analysis: Analysis, *, selected: bool) -> str:
    text = analysis.function(page)
    if not (text.blocks or text.comments):
        hint = " that --select matches" if selected else ". If scripts make it, add --render" * page._read.empty_shell
        raise GossamerError(f"{name} has no text{hint}.")
    return as_read("" if name == "-" else page.url, text)


def as_read(url: str, text: Text) -> str:
    return as_markdown(text_row(url, text, 0, to_markdown)).rstrip() + "\n"
