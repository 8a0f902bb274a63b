"""--render: which pages run in the browser, and what is kept of them."""

import asyncio
import re
import time
from collections import OrderedDict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gossamer.crawler.render.browser import Browser, RenderingFailed
from gossamer.crawler.render.subresources import PageRequests, SubresourceHosts
from gossamer.crawler.render.tab import Snapshot
from gossamer.crawler.visit.recording import describe, record
from gossamer.fetch.results import Rendering, Response
from gossamer.frontier.frontier import Ticket
from gossamer.store.rows import Capture, Outcome, Purpose
from gossamer.store.warc.records import decode_record, digest_label, encode_record, new_record_id, warc_date
from gossamer.store.writer import ShardWriter
from gossamer.web.html import PageReading, is_html, read_page
from gossamer.web.urls import host_of

if TYPE_CHECKING:
    from gossamer.crawler.shard.workshop import Workshop

RENDERED_TYPE = "text/html; charset=utf-8"
FRUITLESS_RENDERINGS = 3
TRY_AGAIN_EVERY = 10

_MAX_LESSONS = 10_000
_SCRIPT = re.compile(rb"<\0?s\0?c\0?r\0?i\0?p\0?t", re.IGNORECASE)  # also in UTF-16
_browsers: dict[asyncio.AbstractEventLoop, tuple[Browser, set["Renderer"]]] = {}  # a worker's shards share one


class RenderHistory:
    """Some sites have small pages that only look like shells. A site's shells are told apart by their scripts."""

    def __init__(self) -> None:
        self._fruitless: OrderedDict[int, int | None] = OrderedDict()  # None once a rendering has paid

    def worth_rendering(self, shell: int) -> bool:
        count = self._fruitless.get(shell, 0)
        if count is None or count < FRUITLESS_RENDERINGS or count % TRY_AGAIN_EVERY == 0:
            return True
        self.learn(shell, paid=False)
        return False

    def learn(self, shell: int, *, paid: bool) -> None:
        count = self._fruitless.pop(shell, 0)
        self._fruitless[shell] = None if paid or count is None else count + 1
        if len(self._fruitless) > _MAX_LESSONS:
            self._fruitless.popitem(last=False)


class Renderer:
    def __init__(self, shop: "Workshop") -> None:
        self._shop = shop
        self.running = 0  # pages in the browser or waiting for it
        self._lessons = RenderHistory()
        self._suppliers, self._spec = SubresourceHosts(shop), shop.spec_number
        self._browser, self._sharers = _browsers.setdefault(asyncio.get_running_loop(), (Browser(), set()))
        self._sharers.add(self)

    async def close(self) -> None:
        self._sharers.discard(self)
        if not self._sharers:
            _browsers.pop(asyncio.get_running_loop(), None)
            await self._browser.close()

    async def render(self, ticket: Ticket, response: Response) -> Response:
        """The rendering of a page that needs one; any other response as it is."""
        mode, content_type = self._shop.settings.render, response.headers.get("content-type", "")
        is_page = ticket.row.purpose & Purpose.PAGE and response.status < 300 and is_html(content_type, response.body)
        if mode == "never" or not is_page or not response.body:
            return response
        if mode == "always":
            return await self._run(ticket, response)
        plain = self._read(response) if _SCRIPT.search(response.body) else None
        if plain is None or not plain.empty_shell:
            return response
        shell = _identity(response.url, plain)
        if not self._lessons.worth_rendering(shell):
            response.problem = response.problem or "not rendered: rendering added nothing to such pages of this site"
            return response
        result = await self._run(ticket, response)
        rendered = self._read(result)
        paid = rendered is not None and (rendered.links != plain.links or _text(rendered) != _text(plain))
        self._lessons.learn(shell, paid=paid)
        return result

    def _read(self, response: Response) -> PageReading | None:
        self._shop.suspects.reading(response.url)
        try:
            return read_page(response.body, response.url, response.headers.get("content-type", ""))
        except Exception:
            return None  # the visit reads it again, and reports the fault
        finally:
            self._shop.suspects.done()

    async def _run(self, ticket: Ticket, response: Response) -> Response:
        shop = self._shop
        if self._spec != shop.spec_number:
            self._suppliers, self._spec = SubresourceHosts(shop), shop.spec_number
        requests = PageRequests(shop, self._suppliers, ticket.host, response)
        self.running += 1
        try:
            snapshot = await self._browser.render(response, requests.load, shop.fetcher.settings)
        except RenderingFailed as failure:
            response.problem = f"not rendered: {failure} twice"
            shop.log("info", f"{response.url}: {response.problem}")
            return response
        finally:
            self.running -= 1
            for loaded in requests.responses:
                record(shop.store, loaded, describe(loaded, None, shop.spec_number))
        if snapshot.denied:
            shop.log("info", f"{response.url}: rendered without {', '.join(snapshot.denied[:20])}")
        return _rendering(response, snapshot)


def _identity(url: str, page: PageReading) -> int:
    scripts = list(page.document.iter_elements("script"))
    sources = tuple(source for script in scripts if (source := script.attr("src")))
    return hash((host_of(url), sources or tuple(script.text for script in scripts)))


def _text(page: PageReading) -> str:
    shown = page.document.select("body, body *:not(script, style, noscript, noscript *)")
    return "".join("".join(str(getattr(node, "data", "")) for tag in shown for node in tag.children).split())


def _rendering(response: Response, snapshot: Snapshot) -> Rendering:
    problems = [response.problem] if response.problem else []
    if snapshot.cut:
        problems.append(f"the rendering is longer than {len(snapshot.html):,} bytes")
    if not snapshot.settled:
        problems.append("rendered before it had finished loading")
    if snapshot.denied:
        others = f" and {len(snapshot.denied) - 1} more" if snapshot.denied[1:] else ""
        problems.append(f"rendered without {snapshot.denied[0]}{others}")
    return Rendering(
        response.url,
        response.status,
        {**response.headers, "content-type": RENDERED_TYPE},
        head=b"",
        payload=snapshot.html,
        body=snapshot.html,
        request=b"",
        started=time.time(),
        truncated="length" if snapshot.cut else response.truncated,
        problem="; ".join(problems) or None,
        download=response.dns + response.connect + response.download,
        original=response,
    )


def requeue_unrendered(shop: "Workshop") -> Iterator[None]:
    """Queue again the pages that were fetched before the spec asked for their rendering."""
    store = shop.store
    store.tally.empty_shells = 0
    for capture in store.captures():
        if capture.page and capture.kind != "conversion" and capture.url_id:
            row = store.url(capture.url_id)
            if row.outcome == Outcome.FETCHED and (
                shop.settings.render == "always"
                or read_page(store.body(capture), row.url, capture.content_type).empty_shell
            ):
                shop.url_table.requeue(row)
        yield


def record_rendering(store: ShardWriter, rendering: Rendering, capture: Capture) -> None:
    """Archive the server's response and, as a conversion of it, the rendering, which `capture` describes."""
    source = describe(rendering.original, capture.url_id, capture.spec)
    record(store, rendering.original, source)
    fields = {
        "WARC-Type": "conversion",
        "WARC-Record-ID": new_record_id(),
        "WARC-Target-URI": rendering.url,
        "WARC-Date": warc_date(rendering.started),
        "WARC-Refers-To": decode_record(store.record_bytes(source)).fields["WARC-Record-ID"],
        "WARC-Payload-Digest": digest_label(capture.payload_sha1 or b""),
        "Content-Type": RENDERED_TYPE,
    }
    if rendering.truncated:
        fields["WARC-Truncated"] = rendering.truncated
    member = encode_record(fields, rendering.body)
    capture.kind, capture.wire_size, capture.length = "conversion", 0, len(member)
    capture.warc, capture.offset = store.archive.append(member)
    store.add_capture(capture)
