"""What a page says about itself: its title, description, heading and canonical URL."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from gossamer.output.escaping import clip
from gossamer.page.facts import FACTS, Facts, Stated
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.findings import Scratch
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.targets import BROKEN, Target, Targets
from gossamer.web.urls import host_of

_UNFETCHED = Gap("unfetched_canonical", "{urls} named as canonical but not fetched")


def find(run: CheckRun) -> Iterator[Finding]:
    crawl = run.analyser.reader
    judge = lru_cache(maxsize=4096)(Targets(crawl).judge)
    for _, url, facts in run.analyser.results(FACTS):
        entry = crawl.find(url)
        if not entry or not entry.capture or facts.forwards or crawl.alias_of(entry.capture):
            continue
        host = host_of(url)
        # A page that keeps out of search results, or defers to another, competes with none.
        competes = not entry.capture.noindex and all(link.url in (url, None) for link in facts.canonicals)
        for name, stated in (("title", facts.title), ("description", facts.description), ("h1", facts.h1)):
            if stated is None:
                yield Finding(f"missing_{name}", url, f"missing {name}", f"{host}: missing {name}")
            elif competes:
                yield from _repeats(run.scratch, url, name, stated)
        for line, fault in _canonical_problems(run, judge, url, facts):
            yield Finding("broken_canonical", url, fault, f"{host}: {fault}", f"{host}: bad canonical URLs", line=line)


def _repeats(scratch: Scratch, url: str, name: str, stated: Stated) -> Iterator[Finding]:
    """Every page that shares the text is reported, the first one as soon as there is a second."""
    host = host_of(url)
    key = f"{host} {name} {stated.text}"
    if scratch.add("stated", key, f"{stated.line or 0} {url}"):
        return
    pages = [(url, stated.line)]
    if scratch.add("repeated", key):
        line, _, earlier = (scratch.get("stated", key) or "").partition(" ")
        pages.append((earlier, int(line) or None))
    detail = f'duplicate {name} "{clip(stated.text, 100)}"'
    family = f"{host}: pages that share their {name}"
    for page, its_line in pages:
        yield Finding(f"duplicate_{name}", page, detail, f"{host}: {detail}", family, line=its_line)


def _canonical_problems(
    run: CheckRun, judge: Callable[[str], Target], url: str, facts: Facts
) -> Iterator[tuple[int | None, str]]:
    if len({link.url for link in facts.canonicals}) > 1:
        yield facts.canonicals[-1].line, "canonical links that disagree"
    for link in facts.canonicals[:1]:
        if link.url is None:
            yield link.line, f'the canonical URL "{clip(link.raw, 100)}" is not a valid http(s) URL'
        elif link.url != url:
            target = judge(link.url)
            theirs = run.analyser.result(FACTS, link.url)
            entry = run.analyser.reader.find(link.url)
            if broken := [fault for fault in target.faults if fault.kind in (BROKEN, "redirect_loop")]:
                yield link.line, f"the canonical URL {link.url} is broken: {broken[0].detail}"
            elif target.redirected:
                yield link.line, f"the canonical URL {link.url} redirects"
            elif entry and entry.capture and entry.capture.noindex:
                yield link.line, f"the canonical URL {link.url} is marked noindex"
            elif theirs and any(onward.url not in (link.url, None) for onward in theirs.canonicals):
                yield link.line, f"the canonical URL {link.url} names yet another as canonical"
            elif target.unchecked:
                run.leave_out(link.url, _UNFETCHED)


METADATA = Kind(
    "metadata", "Missing or duplicate titles, descriptions and headings; bad canonical URLs", 16, told_by_detail=True
)
CHECKS = [
    Check("missing_title", METADATA, "warning", "Give the page a <title>.", find, (FACTS,)),
    Check("missing_description", METADATA, "notice", 'Add a <meta name="description">.', find, (FACTS,)),
    Check("missing_h1", METADATA, "notice", "Put the page's main heading in an <h1>.", find, (FACTS,)),
    Check("duplicate_title", METADATA, "warning", "Give each page a title of its own.", find, (FACTS,)),
    Check("duplicate_description", METADATA, "notice", "Describe each page in words of its own.", find, (FACTS,)),
    Check("duplicate_h1", METADATA, "notice", "Give each page a heading of its own.", find, (FACTS,)),
    Check("broken_canonical", METADATA, "warning", "Name one URL that answers and may be indexed.", find, (FACTS,)),
]
