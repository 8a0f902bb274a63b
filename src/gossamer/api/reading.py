"""One page or document as Markdown, with no folder."""

import logging
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gossamer.errors import GossamerError, UsageError
from gossamer.output.documents import as_markdown
from gossamer.page.documents.kinds import PLAIN, named_type, source_in
from gossamer.page.documents.markup import UnreadableDocument
from gossamer.page.documents.pages import as_page
from gossamer.page.page import Page
from gossamer.page.text.markdown import to_markdown
from gossamer.reports.text.reading import Selectors, narrowed_text
from gossamer.reports.text.rows import text_row
from gossamer.web.html import is_html

MAX_BYTES = 100_000_000

# Without a scheme, these are far likelier a mistyped file than a host.
_A_PATH = re.compile(r"(?:[.~]*[/\\]|[A-Za-z]:[/\\]).*|[^/:]*\.(?:pdf|docx|md|markdown|txt|x?html?)", re.IGNORECASE)
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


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
        page = _from_file(name, notify)
    else:
        from gossamer.api.one_page import fetch_page

        page = fetch_page(name, notify, {"max_bytes": MAX_BYTES} | options)
    text = analysis.function(page)
    if not (text.blocks or text.comments):
        hint = " that --select matches" if select else ". If scripts make it, add --render" * page._read.empty_shell
        raise GossamerError(f"{name} has no text{hint}.")
    return as_markdown(text_row("" if name == "-" else page.url, text, 0, to_markdown)).rstrip() + "\n"


def _from_file(name: str, notify: Callable[[str], None]) -> Page:
    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
            body = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Name a file, or a URL with its https://.") from error
    if len(body) > MAX_BYTES:
        raise UsageError(f"{name} is larger than our limit of {MAX_BYTES // 1_000_000} MB.")
    url = Path(name).absolute().as_uri()
    if name.lower().endswith(_PAGE_SUFFIXES) or (not named_type(url, "") and is_html("", body)):
        return Page(url, body)
    if not (document := source_in(url, PLAIN, body)):
        raise UsageError(f"{name} is not HTML, PDF or DOCX, and has NUL bytes, which no text has.")
    try:
        page, fault = as_page(url, document, {})
    except UnreadableDocument as error:
        raise GossamerError(f"Cannot read {name}: {error}.") from error
    if fault:
        notify(f"{name}: {fault}.")
    return page
