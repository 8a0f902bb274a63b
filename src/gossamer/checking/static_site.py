"""A folder as a static host would serve it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from mimetypes import types_map
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from gossamer.checking.addresses import BaseUrl
from gossamer.checking.tree import Kind, Tree
from gossamer.page.page import Page
from gossamer.web.url_listing import UrlListing

MAX_FILE_BYTES = 100_000_000
INDEX_FILES = ("index.html", "index.htm")
MARKDOWN = (".md", ".markdown", ".mdown", ".mkd")

_HTML, _CSS, _BYTES = "text/html", "text/css", "application/octet-stream"
_TYPES = types_map | {".xhtml": "application/xhtml+xml", ".webp": "image/webp"}
_TYPES |= dict.fromkeys(MARKDOWN, f"{_HTML}; charset=utf-8")
_LISTINGS = (".xml", ".xml.gz", ".rss", ".atom", "sitemap.txt", "feed.json")


class Answer(NamedTuple):
    """What a URL leads to: a file, or else the reason why not."""

    url: str  # the one spelling by which the file is known
    file: str = ""
    content_type: str = ""
    redirects: bool = False  # to `url`, which a browser then shows; otherwise the two are spellings of one URL
    fault: str = ""

    @property
    def is_page(self) -> bool:
        return "html" in self.content_type

    @property
    def is_text(self) -> bool:
        """Whether it is read for the URLs in it."""
        return _is_text(self.content_type)

    @property
    def is_stylesheet(self) -> bool:
        return self.content_type == _CSS


class StaticSite:
    def __init__(self, root: Path, base: BaseUrl) -> None:
        self.tree, self.base = Tree(root), base
        self.answers: dict[str, Answer | None] = {}  # all that were asked for
        self.left_out: defaultdict[str, set[str]] = defaultdict(set)  # by the kind of gap
        self._files: dict[str, Answer] = {}
        self._all = list(self.tree.walk())
        texts = [self.at(path) for path in self._all if _is_text(_type_of(path))]
        self.pages = [each for each in texts if each.is_page]
        self.stylesheets = [each for each in texts if each.is_stylesheet]

    def answer(self, url: str) -> Answer | None:
        """None for a URL of another site."""
        if url not in self.answers:
            rest = self.base.rest_of(url)
            self.answers[url] = None if rest is None else self._look_up(url, rest.partition("?")[0])
        return self.answers[url]

    def same_as(self, url: str) -> str | None:
        answer = self.answer(url)
        return answer.url if answer and answer.url != url and not answer.redirects else None

    def _look_up(self, url: str, path: str) -> Answer:
        node, has_slash = self.tree.find(names := names_in(path)), not path or path.endswith("/")
        if node.kind is not Kind.FILE and not has_slash:
            with_suffix = self.tree.find([*names[:-1], f"{names[-1]}.html"])
            node = with_suffix if with_suffix.kind is Kind.FILE else node
        if node.kind is Kind.FOLDER:
            if index := self.tree.first_file(node.path, INDEX_FILES):
                return self.at(index) if has_slash else self.at(index)._replace(redirects=True)
            return Answer(url, fault="a folder without an index.html")
        if node.kind is Kind.FILE:
            return Answer(url, fault="a file, not a folder") if has_slash else self.at(node.path)
        other = self.tree.in_other_case(node.path) or self.tree.in_other_case(f"{node.path}.html")
        return Answer(url, fault=node.kind.value + (f" ({other} differs in case)" if other else ""))

    def at(self, file: str) -> Answer:
        if file not in self._files:
            folder, content_type = file[: file.rfind("/") + 1], _type_of(file)
            is_index = file.endswith(INDEX_FILES) and file == self.tree.first_file(folder, INDEX_FILES)
            if _is_text(content_type) and not self._is_within_limit(file):
                content_type = _BYTES
            url = self.base.url + quote(os.fsencode(folder if is_index else file), "/!$&'()*+,;=:@[]")
            self._files[file] = self.answers[url] = Answer(url, file, content_type)
        return self._files[file]

    def _is_within_limit(self, file: str) -> bool:
        if is_large := self.tree.size(file) > MAX_FILE_BYTES:
            self._leave_out("large_files", file)
        return not is_large

    def _leave_out(self, kind: str, name: str) -> None:
        self.left_out[kind].add(name)

    def body(self, answer: Answer) -> bytes:
        """Markdown is served as HTML."""
        data = self.tree.read(answer.file) if answer.is_text or self._is_within_limit(answer.file) else b""
        if not is_markdown(answer.file):
            return data
        from gossamer.checking.markdown import line_for_line
        from gossamer.checking.markdown_links import meant_by

        return line_for_line(data, partial(meant_by, self.tree, answer.file, self._leave_out))

    def page(self, url: str) -> Page:
        answer = self.answer(url)
        assert answer
        return Page(url, self.body(answer), answer.content_type)

    @cached_property
    def listings(self) -> dict[str, list[str]]:
        """The sitemaps and feeds, each with the URLs in it."""
        listed = {url: [entry.url for entry in each.pages] for url, each in self._read_listings()}
        return {url: urls for url, urls in listed.items() if urls}

    def _read_listings(self) -> Iterator[tuple[str, UrlListing]]:
        for answer in (self.at(path) for path in self._all if path.lower().endswith(_LISTINGS)):
            from gossamer.web.sitemaps import read_sitemap

            yield answer.url, read_sitemap(self.body(answer), answer.url, answer.content_type)


def names_in(path: str) -> list[str]:
    """Of a URL's path. An escaped slash stays within its name, which no file then has."""
    return [os.fsdecode(unquote_to_bytes(name)) if "%" in name else name for name in path.split("/") if name]


def is_markdown(file: str) -> bool:
    return file.lower().endswith(MARKDOWN)


def _is_text(content_type: str) -> bool:
    return "html" in content_type or content_type == _CSS


def _type_of(file: str) -> str:
    return _TYPES.get(file[file.rfind(".") :].lower(), _BYTES)
