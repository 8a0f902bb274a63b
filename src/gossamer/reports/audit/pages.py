"""The findings that belong to a page as a whole."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from gossamer.offline.analyser import Analyser
from gossamer.output.escaping import clip
from gossamer.page.facts import Facts, Stated
from gossamer.reports.audit.findings import Finding, Scratch
from gossamer.reports.audit.targets import BROKEN, Target, Targets
from gossamer.reports.duplicates.clusters import duplicates
from gossamer.reports.page_analyses import FACTS, SPAM, VALIDITY
from gossamer.web.urls import host_of


def invalid_html(analyser: Analyser) -> Iterator[Finding]:
    for _, url, problems in analyser.results(VALIDITY):
        entry = analyser.reader.find(url) if problems else None
        if entry and entry.capture and entry.capture.truncated:  # what the cut left open is not the page's fault
            problems = [p for p in problems if "the end of the page" not in p.message and not p.code.startswith("eof-")]
        for code, line, column, message in problems:
            detail = code if message == code.replace("-", " ") else f"{code}: {message}"
            family = f"{host_of(url)}: ids used more than once" if code == "duplicate-id" else None
            yield Finding("invalid_html", url, url, line, column, None, detail, f"{host_of(url)}: {message}", family)


def suspected_spam(analyser: Analyser) -> Iterator[Finding]:
    for _, url, signs in analyser.results(SPAM):
        for code, line, evidence in signs:
            host, family = host_of(url), f"{host_of(url)}: {code.replace('-', ' ')}"
            yield Finding("suspected_spam", url, url, line, None, None, evidence, f"{host}: {evidence}", family)


def aliases(analyser: Analyser) -> Iterator[Finding]:
    for page in analyser.reader.pages():
        if original := analyser.reader.alias_of(page.capture):
            detail = f"the same bytes as {original}"
            yield Finding("alias", original, page.row.url, None, None, None, detail, detail)


def near_duplicates(analyser: Analyser) -> Iterator[Finding]:
    for copy in duplicates(analyser):
        if not copy.exact:
            detail = f"{copy.similarity:.0%} of its text is shared with {copy.nearest}"
            cause = f"nearly the same text as {copy.original}"
            yield Finding("near_duplicate", copy.original, copy.url, None, None, None, detail, cause)


def metadata(analyser: Analyser, scratch: Scratch) -> Iterator[Finding]:
    targets = Targets(analyser.reader)
    judge = lru_cache(maxsize=4096)(targets.judge)
    for _, url, facts in analyser.results(FACTS):
        entry = analyser.reader.find(url)
        if not entry or not entry.capture or facts.forwards or analyser.reader.alias_of(entry.capture):
            continue
        host = host_of(url)
        # A page that keeps out of search results, or defers to another, competes with none.
        competes = not entry.capture.noindex and all(link.url in (url, None) for link in facts.canonicals)
        for name, stated in _statements(facts):
            if stated is None:
                yield _metadata(url, None, f"missing {name}", f"{host}: missing {name}")
            elif competes:
                yield from _repeats(scratch, url, name, stated)
        for line, problem in _canonical_problems(analyser, scratch, judge, url, facts):
            yield _metadata(url, line, problem, f"{host}: {problem}", f"{host}: bad canonical URLs")


def _statements(facts: Facts) -> list[tuple[str, Stated | None]]:
    return [("title", facts.title), ("description", facts.description), ("h1", facts.h1)]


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
    for page, its_line in pages:
        yield _metadata(page, its_line, detail, f"{host}: {detail}", f"{host}: pages that share their {name}")


def _canonical_problems(
    analyser: Analyser, scratch: Scratch, judge: Callable[[str], Target], url: str, facts: Facts
) -> Iterator[tuple[int | None, str]]:
    if len({link.url for link in facts.canonicals}) > 1:
        yield facts.canonicals[-1].line, "canonical links that disagree"
    for link in facts.canonicals[:1]:
        if link.url is None:
            yield link.line, f'the canonical URL "{clip(link.raw, 100)}" is not a valid http(s) URL'
        elif link.url != url:
            target = judge(link.url)
            theirs = analyser.result(FACTS, link.url)
            entry = analyser.reader.find(link.url)
            if broken := [fault for fault in target.faults if fault.kind in (BROKEN, "redirect_loop")]:
                yield link.line, f"the canonical URL {link.url} is broken: {broken[0].detail}"
            elif target.redirected:
                yield link.line, f"the canonical URL {link.url} redirects"
            elif entry and entry.capture and entry.capture.noindex:
                yield link.line, f"the canonical URL {link.url} is marked noindex"
            elif theirs and any(onward.url not in (link.url, None) for onward in theirs.canonicals):
                yield link.line, f"the canonical URL {link.url} names yet another as canonical"
            elif target.unchecked:
                scratch.add("unchecked", link.url, "named as canonical but not fetched")


def _metadata(url: str, line: int | None, detail: str, cause: str, family: str | None = None) -> Finding:
    return Finding("metadata", url, url, line, None, None, detail, cause, family)
