"""Runs the checks whose findings are out of date, and stores what they find."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from gossamer.offline.analyser import Analyser
from gossamer.reports.audit.check import CheckRun
from gossamer.reports.audit.findings import FindingStore
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.ignoring import IgnoreRules
from gossamer.reports.audit.kinds import CHECKS, KINDS, checks_of, needs_of
from gossamer.reports.audit.scratch import scratch_in
from gossamer.reports.audit.settings import AuditSettings
from gossamer.reports.audit.source import Source
from gossamer.store.reader import CrawlReader
from gossamer.web.parsing import is_html


def stale_kinds(analyser: Analyser, store: FindingStore, kinds: Sequence[str], settings: AuditSettings) -> list[str]:
    return [kind for kind in kinds if store.note(f"stamp {kind}") != _stamp(analyser, kind, settings)]


def _stamp(analyser: Analyser, kind: str, settings: AuditSettings) -> str:
    """A new check, a changed setting or a page that could not be read before also makes the findings stale."""
    return " ".join([analyser.stamp(*needs_of([kind])), *(check.name for check in checks_of([kind])), repr(settings)])


def run_checks(
    analyser: Analyser, store: FindingStore, wanted: Sequence[str], settings: AuditSettings, source: Source
) -> None:
    """Renew these kinds, and any other that the same functions find all of."""
    gaps: dict[object, list[Gap]] = {check.find: [] for check in checks_of(wanted)}
    kinds = [kind for kind in KINDS if all(check.find in gaps for check in checks_of([kind]))]
    rules, ignored = IgnoreRules(settings), Counter[str]()

    is_data = _data_pages(analyser.reader)

    def rows() -> Iterator[tuple[Any, ...]]:
        for find in (*dict.fromkeys(check.find for check in checks_of(kinds)), source.findings):
            with scratch_in(store) as scratch:
                run = CheckRun(analyser, scratch, settings)
                for found in find(run):
                    if (reworded := source.reword(found)) is None or is_data(found.url or found.page, found.page):
                        continue
                    name, page, detail, cause, family, url, *place, suggestion = reworded
                    check, url = CHECKS[name], url or page
                    if any(rules.hide(name, each.url or each.page, each.page) for each in {found, reworded}):
                        ignored[name] += 1
                    elif (kind := check.kind.name) in kinds:
                        yield (
                            kind,
                            url,
                            page,
                            *place,
                            detail,
                            cause,
                            name,
                            check.severity,
                            check.fix,
                            suggestion,
                            family,
                        )
                gaps[find] = run.left_out()

    analyser.update(*(analysis for check in CHECKS.values() if check.find in gaps for analysis in check.needs))
    stamps = {kind: _stamp(analyser, kind, settings) for kind in kinds}  # first: another process may add results
    with store.transaction():
        if stale_kinds(analyser, store, wanted, settings):  # unless another process has just done it
            store.replace(kinds, rows())
            for check in checks_of(kinds):
                store.set_note(f"ignored {check.name}", str(ignored[check.name]))
            for kind in kinds:
                left_out = [gap for check in checks_of([kind]) for gap in gaps[check.find]]
                store.set_gaps(kind, list(dict.fromkeys([*left_out, *_not_gathered(analyser, kind)])))
                store.set_note(f"stamp {kind}", "" if analyser.has_passed_over else stamps[kind])


def _data_pages(reader: CrawlReader) -> Callable[[str | None, str | None], bool]:
    """Tells whether a finding blames a page of JSON or XML itself, of which the rules for HTML say nothing."""
    query = "SELECT DISTINCT content_type FROM captures WHERE page"
    has_any = not all(is_html(each) for shard in reader.shards for (each,) in shard.db.execute(query))

    def is_data(url: str | None, page: str | None) -> bool:
        entry = reader.find(page) if has_any and page and url == page else None
        return bool(entry and entry.capture and entry.capture.page and not is_html(entry.capture.content_type))

    return is_data


def _not_gathered(analyser: Analyser, kind: str) -> Iterator[Gap]:
    for check in checks_of([kind]):
        yield from check.gaps(analyser.reader)
