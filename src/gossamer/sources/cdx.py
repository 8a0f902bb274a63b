"""Prefix search of a CDX index, in the dialects of pywb (which Common Crawl runs) and the Wayback Machine."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import quote, urlencode

from gossamer.errors import GossamerError, UsageError
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.web.messages import retry_after
from gossamer.web.urls import InvalidUrl, host_of, location_url, normalise, target_of

SERVERS = {
    "commoncrawl": "https://index.commoncrawl.org/collinfo.json",
    "wayback": "https://web.archive.org/cdx/search/cdx",
}

_ROWS_AT_ONCE = 10_000
_LONGEST_WAIT = 300.0
_MOST_REDIRECTS = 5
_BUSY = (429, 500, 502, 503, 504)
_LASTING = (FailureKind.REFUSED, FailureKind.DNS, FailureKind.TLS, FailureKind.OFFLINE)


def usual_delay(server: str) -> float:
    """What these services' own clients wait between requests."""
    return 6.0 if host_of(server) == host_of(SERVERS["wayback"]) else 1.0


@dataclass
class CdxClient:
    """Asks one thing at a time, and backs off when the server is busy."""

    server: str
    fetch: Callable[[str], Response | Failure]
    delay: float
    retries: int
    tell: Callable[[str], None]
    advice: str | None = None  # to give after the first HTTP 429
    _quiet_until = 0.0

    def endpoints(self, indexes: Sequence[str]) -> list[str]:
        """The query URLs to use. A catalogue (collinfo.json) gives those of the named indexes, else of its newest."""
        server = self.server
        catalogue = server + "collinfo.json" if target_of(server) == "/" else server
        if not catalogue.endswith("/collinfo.json"):
            if indexes:
                raise UsageError("--cdx-index needs a --cdx-server that has a collinfo.json, as Common Crawl does.")
            return [server]
        listed = _json(self._get(catalogue).body)
        known = {}
        for entry in listed if isinstance(listed, list) else ():
            with suppress(InvalidUrl, KeyError, TypeError):
                known[str(entry["id"])] = normalise(str(entry["cdx-api"]), catalogue)
        if not known:
            raise GossamerError(f"{catalogue} lists no indexes. Give --cdx-server the query URL, which ends in /cdx.")
        if unknown := [name for name in indexes if name not in known]:
            raise UsageError(f"There is no index {unknown[0]}. The newest are {', '.join(list(known)[:3])}.")
        return [known[name] for name in indexes or list(known)[:1]]

    def search(self, endpoint: str, prefix: str, *, subdomains: bool = False) -> Iterator[str]:
        """The URLs under a normalised prefix that were captured with success, in the index's order, with repeats."""
        wanted = f"*.{host_of(prefix).removeprefix('www.')}" if subdomains else prefix.partition("://")[2] + "*"
        query = endpoint + ("&" if "?" in endpoint else "?") + urlencode({"url": wanted, "output": "json"}, safe="*")
        first = self._get(query + "&showNumPages=true")
        pages = _page_count(first.body) if first.status == 200 else None
        if pages is not None:
            # A page can be empty while later ones are not.
            rows = (row for page in range(pages) for row in self._rows(self._get(f"{query}&page={page}")))
            return _successes(rows)
        if first.status == 400 or first.body.lstrip().startswith(b"["):
            return _successes(self._by_resume_key(query))
        return _successes(self._rows(first))  # a server that does not page has ignored the question

    def _by_resume_key(self, query: str) -> Iterator[dict[str, Any]]:
        key, used = "", set()
        while key not in used:
            used.add(key)
            resume = f"&resumeKey={quote(key, safe='%+')}" if key else ""  # a key comes escaped
            response = self._get(f"{query}&limit={_ROWS_AT_ONCE}&showResumeKey=true{resume}")
            yield from self._rows(response)
            table = _json(response.body)
            if not (isinstance(table, list) and table[-2:-1] == [[]] and isinstance(table[-1], list) and table[-1]):
                return
            key = str(table[-1][0])
        raise GossamerError(f"{host_of(query)} keeps giving the same page of results, so some may be missing.")

    def _rows(self, response: Response) -> Iterator[dict[str, Any]]:
        body, whole = response.body.strip(), _json(response.body)
        if response.status == 404 and isinstance(whole, dict):
            return  # no captures
        if response.status != 200:
            said = whole.get("error") or whole.get("message") if isinstance(whole, dict) else None
            advice = f": {str(said)[:200]}" if said else ". Check --cdx-server."
            raise GossamerError(f"{response.url.partition('?')[0]} answered HTTP {response.status}{advice}")
        if isinstance(whole, list) and all(isinstance(row, list) for row in whole):
            complete = (row for row in whole[1:] if len(row) == len(whole[0]))
            yield from (dict(zip(map(str, whole[0]), row, strict=True)) for row in complete)
            return
        for line in filter(None, body.splitlines()):
            row = _json(line)
            if not isinstance(row, dict) or "url" not in row:
                raise GossamerError(f"{response.url.partition('?')[0]} did not answer as a CDX index: {line[:80]!r}")
            yield row

    def _get(self, url: str) -> Response:
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._get_patiently(url)
            if not (300 <= response.status < 400 and response.location):
                return response
            try:
                url = location_url(response.location, url)
            except InvalidUrl:
                break
        raise GossamerError(f"The redirects of {url.partition('?')[0]} lead nowhere. Check --cdx-server.")

    def _get_patiently(self, url: str) -> Response:
        attempts = count()
        while True:
            time.sleep(max(0.0, self._quiet_until - time.monotonic()))
            result, attempt = self.fetch(url), next(attempts)
            self._quiet_until = time.monotonic() + self.delay
            asked = None
            if isinstance(result, Failure):
                trouble, may_pass = str(result.reason), result.kind not in _LASTING
            elif result.status in _BUSY:
                if result.status == 429 and self.advice:
                    self.tell(self.advice)
                    self.advice = None
                asked = retry_after(result.headers.get("retry-after", ""), time.time())
                trouble, may_pass = f"HTTP {result.status}", (asked or 0) <= _LONGEST_WAIT
            elif result.truncated or result.undecodable:
                trouble, may_pass = result.problem or "the answer was cut short", result.truncated != "length"
            else:
                return result
            if not may_pass or attempt >= self.retries:
                raise GossamerError(f"The index at {host_of(url)} cannot be read now: {trouble}. Try again later.")
            wait = max(asked or 0, min(max(self.delay, 0.05) * 2 ** min(attempt + 1, 20), _LONGEST_WAIT))
            self.tell(f"{host_of(url)}: {trouble}; trying again in {wait:.3g} s.")
            self._quiet_until = time.monotonic() + wait


def _json(data: bytes) -> Any:
    try:
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _page_count(body: bytes) -> int | None:
    match _json(body):
        case int(pages) | {"pages": int(pages)}:
            return pages
        case [["numpages"], [text]] if str(text).isdecimal():
            return int(text)
    return None


def _successes(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    for row in rows:
        status = str(row.get("status") or row.get("statuscode") or "-")  # a revisit record has none
        if status.startswith(("2", "-")):
            with suppress(InvalidUrl):
                yield normalise(str(row.get("url") or row.get("original")))
