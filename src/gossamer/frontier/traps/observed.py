"""A page as the trap watch sees it. Most are judged by their new links alone, so the rest is worked out on demand."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from gossamer.frontier.traps.novelty import digest
from gossamer.frontier.traps.tokens import MEDIA_FILE
from gossamer.frontier.traps.url_shapes import parameter_names
from gossamer.web.urls import origin_of

if TYPE_CHECKING:
    from gossamer.frontier.traps.content import Content
    from gossamer.web.html import PageReading


class ObservedPage:
    def __init__(self, url: str, body: bytes, reading: PageReading, new_links: list[str], token_places: list[str]):
        self.body, self.reading, self._token_places = body, reading, token_places
        self.origin = origin_of(url)
        self.target = url[len(self.origin) :]
        self.new_targets = self._on_origin(new_links)

    @cached_property
    def targets(self) -> list[str]:
        return self._on_origin(self.reading.links)

    @cached_property
    def content(self) -> Content:
        from gossamer.frontier.traps.content import content_of

        root = self.origin + "/"
        links = [
            url.removeprefix(self.origin)
            for url in self.reading.links
            if not url.startswith(root) or MEDIA_FILE.search(url)
        ]
        return content_of(self.target, self.reading.document, links, self._token_places)

    def fingerprint(self) -> int:
        return digest("\n".join([*sorted(self.content.features), *(value for _, value in self.content.figures)]))

    def is_refined_by(self, link: str) -> bool:
        """Whether the link is this page's own query with a further parameter."""
        (path, _, query), (other_path, _, other) = self.target.partition("?"), link.partition("?")
        return bool(query) and path == other_path and set(parameter_names(query)) < set(parameter_names(other))

    def _on_origin(self, urls: list[str]) -> list[str]:
        root = self.origin + "/"
        return [url[len(self.origin) :] for url in urls if url.startswith(root)]
