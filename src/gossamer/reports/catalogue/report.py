"""One HTML page with charts."""

import heapq
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

from gossamer.crawler.status import read_status
from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.file_names import check_suffix, file_named, is_terminal
from gossamer.output.files import write_text
from gossamer.page.text.main_text import LANGUAGE
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.kinds import KINDS, needs_of
from gossamer.reports.audit.queries import robots_files
from gossamer.reports.base import Download, Report, Section
from gossamer.reports.duplicates.clusters import duplicates
from gossamer.reports.graph.graph import Graph
from gossamer.reports.graph.svg import draw
from gossamer.reports.html_pages import render
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Found, Outcome, RobotsRow
from gossamer.web.robots import RobotsRules
from gossamer.web.urls import host_of

TOP = 10
BANNED, OPEN, ABSENT, UNREAD = "Ban them", "Admit them", "No robots.txt", "Unreachable"

_SIZE_EDGES = (3, 10, 30, 100, 300, 1000)  # kB
_TIME_EDGES = (10, 30, 100, 300, 1000, 3000)  # ms
_DEEPEST = 10
_PHASES = {
    "dns": "Looking up names",
    "connecting": "Connecting",
    "download": "Waiting for answers",
    "politeness": "Politeness delays",
    "parsing": "Parsing",
    "storage": "Storing",
}


class Bar(NamedTuple):
    label: str
    value: float
    tone: str = ""  # good, warn or bad


class Overview(Report):
    """Write one self-contained HTML page about a crawl, with charts and a picture of its graph."""

    formats, route, parallel, partial_as = ("html",), None, True, "report"
    downloads = (
        Section("Report", "One page with charts, to read or to send to someone.", [Download("report.html", "HTML")]),
    )

    def write(self, format_: str | None, output: str | None) -> None:
        if output is None and is_terminal(output):
            raise UsageError("A report is an HTML page. Name a file for it, as in -o report.html.")
        check_suffix(output or "", ("html", "htm"))
        write_text([report_html(self.analyser)], output)
        self.summary = file_named(output) and f"Wrote {output}. Open it in a browser."


def report_html(analyser: Analyser) -> str:
    crawl = analyser.reader
    analyser.update(*needs_of(KINDS), LANGUAGE)
    audit, graph, status = Audit(analyser), Graph(analyser), read_status(crawl.folder)
    copies = duplicates(analyser)
    pages, exact, near = crawl.tally().pages, copies.count(exact=True), copies.count(exact=False)
    stances, banning = _stances(crawl)
    languages = Counter(result.value or "unknown" for result in analyser.results(LANGUAGE))
    values: dict[str, Any] = {
        "status": status,
        "pages": pages,
        "links": graph.edge_count,
        "picture": draw(graph.picture()) if pages else "",
        "top_pages": [row | {"title": _title(crawl, row["url"])} for row in graph.rank(TOP)],
        "stances": stances,
        "banning": banning,
        "copies": [Bar("Distinct", pages - exact - near), Bar("Same bytes", exact, "warn"), Bar("Near", near, "warn")],
        "languages": _largest(languages),
        "phases": _phases(status.times),
        "findings": [Bar(kind, places) for kind, places in audit.counts().items()],
        "suspects": _suspects(crawl, audit),
        "gaps": audit.not_checked(),
        "answers": _answers(crawl),
        "outcomes": [Bar(name.replace("_", " "), count) for name, count in status.outcomes.items()],
    }
    return "".join(render("report.html", crawl, **values, **_page_figures(crawl)))


def _phases(times: Mapping[str, float]) -> list[Bar]:
    """Every phase that the run timed, whether or not it has a label here."""
    return [Bar(_PHASES.get(name, name.capitalize()), times[name]) for name in {**_PHASES, **times} if name in times]


def stance(robots: RobotsRow) -> str:
    """What a robots.txt asks of a crawler that it has never heard of."""
    if robots.outcome:
        return UNREAD
    if not robots.body.strip():
        return OPEN if robots.status and robots.status < 300 else ABSENT
    rules = RobotsRules(robots.body, "unheard-of", f"{robots.origin}/robots.txt")
    return OPEN if rules.allows(f"{robots.origin}/unheard-of") else BANNED


def _stances(crawl: CrawlReader) -> tuple[list[Bar], list[str]]:
    """A host that answers on both schemes counts once, by its stricter file."""
    order = (BANNED, OPEN, ABSENT, UNREAD)
    counts: Counter[str] = Counter()
    banning: list[str] = []
    for _, files in groupby(robots_files(crawl), key=lambda file: host_of(f"{file.origin}/")):
        verdict, host = min(((stance(file), file.origin) for file in files), key=lambda pair: order.index(pair[0]))
        counts[verdict] += 1
        if verdict == BANNED and len(banning) < TOP:
            banning.append(host_of(f"{host}/"))
    tones = {BANNED: "bad", OPEN: "good", ABSENT: "good"}
    return [Bar(name, counts[name], tones.get(name, "")) for name in order], banning


def _page_figures(crawl: CrawlReader) -> dict[str, Any]:
    sizes: Counter[int] = Counter()
    waits: Counter[int] = Counter()
    depths: Counter[int] = Counter()
    for _, row, capture in crawl.pages():
        sizes[bisect_right(_SIZE_EDGES, (capture.size or 0) / 1000)] += 1
        waits[bisect_right(_TIME_EDGES, capture.elapsed * 1000)] += 1
        depths[min(row.clicks, _DEEPEST)] += 1
    hosts = (host for shard in crawl.shards for host in shard.hosts())
    return {
        "sizes": _histogram(sizes, _SIZE_EDGES, "kB"),
        "waits": _histogram(waits, _TIME_EDGES, "ms"),
        "depths": [Bar(f"{depth}{'+' * (depth == _DEEPEST)}", depths[depth]) for depth in sorted(depths)],
        "hosts": [
            Bar(host.name, host.pages) for host in heapq.nlargest(TOP, hosts, key=lambda h: h.pages) if host.pages
        ],
        "host_count": sum(host.pages > 0 for shard in crawl.shards for host in shard.hosts()),
    }


def _histogram(counts: Mapping[int, int], edges: tuple[int, ...], unit: str) -> list[Bar]:
    labels = [f"under {edges[0]}", *(f"{low:,}–{high:,}" for low, high in pairwise(edges)), f"over {edges[-1]:,}"]
    return [Bar(f"{label} {unit}", counts.get(place, 0)) for place, label in enumerate(labels)]


def _answers(crawl: CrawlReader) -> list[Bar]:
    """The statuses of the sites' own URLs, without those that the crawl made up or guessed."""
    entries = crawl.entries([Outcome.FETCHED, Outcome.REDIRECT, Outcome.HTTP_ERROR])
    counts = Counter(c.status for _, row, c in entries if c and row.found & ~Found.ON_THE_OFF_CHANCE)
    tones = {2: "good", 3: "warn"}
    return [Bar(str(status), counts[status], tones.get(status // 100, "bad")) for status in sorted(counts)]


def _largest(counts: Counter[str]) -> list[Bar]:
    bars = [Bar(*pair) for pair in counts.most_common(TOP)]
    rest = counts.total() - sum(bar.value for bar in bars)
    return [*bars, Bar(f"{len(counts) - TOP} more", rest)] if rest else bars


def _suspects(crawl: CrawlReader, audit: Audit) -> list[dict[str, Any]]:
    """Hosts with traps, honeypots or signs of spam: how many URLs, and one piece of evidence."""
    traps = (("trap", entry.row.url, str(entry.row.reason)) for entry in crawl.entries([Outcome.TRAP]))
    signs = ((row["kind"], row["page"], row["detail"]) for row in audit.rows("suspected_spam,honeypot"))
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for kind, url, evidence in chain(signs, traps):
        host = host_of(url)
        first = {"host": host, "kind": kind, "count": 0, "url": url, "evidence": evidence}
        found.setdefault((host, kind), first)["count"] += 1
    return sorted(found.values(), key=lambda suspect: -suspect["count"])


def _title(crawl: CrawlReader, url: str) -> str | None:
    entry = crawl.find(url)
    return entry.capture.title if entry and entry.capture else None
