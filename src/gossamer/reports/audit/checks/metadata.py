"""What a page says about itself: its title, description, heading and canonical URL."""

from collections.abc import Iterator

from gossamer.output.escaping import clip
from gossamer.page.facts import FACTS, Facts
from gossamer.page.headings import Stated
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.indexing import Indexing
from gossamer.reports.audit.scratch import Scratch
from gossamer.reports.audit.standing import Standing, pages_standing
from gossamer.web.urls import host_of


def find(run: CheckRun) -> Iterator[Finding]:
    indexing = Indexing(run)
    for url, facts, standing in pages_standing(run.analyser):
        if standing is Standing.REPEATS:
            continue
        host = host_of(url)
        for name, stated in (("title", facts.title), ("description", facts.description), ("h1", facts.h1)):
            if stated and standing is Standing.COMPETES:
                yield from _repeats(run.scratch, url, name, stated, facts.audience)
            elif not stated and _needs(name, facts, standing):
                yield Finding(f"missing_{name}", url, f"missing {name}", f"{host}: missing {name}")
        for line, fault, family in _canonical_problems(indexing, url, facts):
            yield Finding("broken_canonical", url, fault, f"{host}: {fault}", family and f"{host}: {family}", line=line)


def _needs(name: str, facts: Facts, standing: Standing) -> bool:
    """Any page's title is shown in its tab. The others are for search engines, and a script may add the heading."""
    if name == "h1":
        return standing >= Standing.CONTINUES and not facts.is_shell
    return name == "title" or standing >= Standing.MISLED


def _repeats(scratch: Scratch, url: str, name: str, stated: Stated, audience: str) -> Iterator[Finding]:
    """Every page that shares the text is reported, the first one as soon as there is a second."""
    host = host_of(url)
    key = f"{host} {audience} {name} {stated.text}"
    if scratch.add("stated", key, f"{stated.line or 0} {url}"):
        return
    pages = [(url, stated.line)]
    if scratch.add("repeated", key):
        line, _, earlier = (scratch.get("stated", key) or "").partition(" ")
        pages.append((earlier, int(line) or None))
    detail = f'duplicate {name} "{clip(stated.text, 100)}"'
    for page, its_line in pages:
        yield Finding(f"duplicate_{name}", page, detail, f"{host}: {detail}", line=its_line)


def _canonical_problems(indexing: Indexing, url: str, facts: Facts) -> Iterator[tuple[int | None, str, str | None]]:
    """The line, the fault, and the wider one that a template would have."""
    distinct = {link.url: link for link in reversed(facts.canonicals)}
    if len(distinct) > 1:
        yield facts.canonicals[-1].line, "canonical links that disagree", None
    for named, link in distinct.items():
        if named is None:
            fault = f'the canonical URL "{clip(link.raw, 100)}" is not a valid http(s) URL'
            yield link.line, fault, "canonical URLs that are not http(s)"
        elif not indexing.is_same(named, url) and (obstacle := indexing.obstacle(named)):
            is_general = obstacle[0] == "redirect" or host_of(named) != host_of(url)
            family = f"the canonical URL of several pages, on {host_of(named)}, {obstacle[1]}" if is_general else None
            yield link.line, f"the canonical URL {named} {obstacle[1]}", family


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
