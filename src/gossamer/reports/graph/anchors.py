"""The text, rel and place of each link, which only the archive knows."""

from gossamer.offline.analyser import Analyser
from gossamer.page.places import REFERENCES
from gossamer.reports.graph.link_ends import LinkEnds
from gossamer.reports.graph.page_links import links_of
from gossamer.web.urls import strip_params, strip_session_ids


class AnchorReader:
    def __init__(self, analyser: Analyser, ends: LinkEnds, *, content_only: bool) -> None:
        self._ends, self._content_only = ends, content_only
        self._stripped = frozenset(analyser.reader.folder.spec().crawl_settings.strip_param)
        self._analyser = analyser
        self._analyser.update(REFERENCES)

    def unread(self) -> int:
        return len(self._analyser.failures(REFERENCES))

    def links(self, page: int) -> dict[int, tuple[str, str]]:
        """Text and rel for each target. Of several links to one target, the first with text speaks, content first."""
        found = {} if self._content_only else dict.fromkeys(self._ends.ends_of(page), ("", ""))
        spoken: set[int] = set()
        links = links_of(self._analyser, self._ends.url(page))
        for link in sorted(links, key=lambda link: (not link.text, link.template)):
            if link.template and self._content_only:
                continue
            end = self._ends.end_of(page, strip_params(strip_session_ids(link.url), self._stripped))
            if end is None:
                end = self._ends.end_of(page, link.url)
            if end is not None and end not in spoken and (self._content_only or end in found):
                spoken.add(end)
                found[end] = (link.text, link.rel)
        return found
