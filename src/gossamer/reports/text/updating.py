"""Keep an index of a crawl's text up to date. It grows in short transactions, so readers never wait."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from gossamer.offline.analyser import Analyser
from gossamer.reports.text.reading import TEXT, Text
from gossamer.reports.text.store import PageIndex
from gossamer.reports.text.texts import Templates, unseen_results

Index = TypeVar("Index", bound=PageIndex)


class Update(Generic[Index]):
    """Only pages that are new, changed or gone are touched."""

    def __init__(self, analyser: Analyser, index: Index) -> None:
        self._analyser, self._index, self._templates = analyser, index, Templates(analyser, TEXT)

    def put(self, url: str, page: Text | None) -> None:
        """Replace what the index has of a URL."""
        raise NotImplementedError

    def is_full(self) -> bool:
        """Whether the transaction should end."""
        raise NotImplementedError

    def save(self) -> None:
        """Write what was gathered since the last time."""
        raise NotImplementedError

    def run(self, name: str) -> None:
        analyser, index, stamp = self._analyser, self._index, self._analyser.stamp(TEXT)
        if index.note("stamp") == stamp:
            return
        self._templates.update()
        total, more = analyser.count(TEXT) - len(analyser.failures(TEXT)), True
        while more:
            with index.transaction():
                learnt = self._templates.file.note("after") or "0"
                if not (more := self._add_new_pages(learnt)):
                    self._revise(learnt, total)
                    index.set_note("stamp", stamp if analyser.refresh else "")  # else the templates may be behind
                self.save()
            analyser.progress(name, min(len(index), total), total)

    def _add_new_pages(self, learnt: str) -> bool:
        """Returns whether the transaction filled up before they ran out."""
        results = unseen_results(self._analyser, TEXT, self._index)
        if self._index.note("revised") is None:
            self._index.set_note("revised", learnt)
        for number, url, page in results:
            self.put(url, self._templates.strip(url, page))
            self._index.set_note("after", str(number))
            if self.is_full():
                return True
        return False

    def _revise(self, learnt: str, total: int) -> None:
        """Redo pages indexed before their site's template was known, and drop what is no longer a page."""
        self.redo(self._templates.file.urls_affected_after(int(self._index.note("revised") or 0)))
        self._index.set_note("revised", learnt)
        if len(self._index) != total:
            self.redo([url for url in self._index.urls() if self._analyser.result(TEXT, url) is None])

    def redo(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url in self._index:
                page = self._analyser.result(TEXT, url)
                self.put(url, page and self._templates.strip(url, page))
                if self.is_full():
                    self.save()
