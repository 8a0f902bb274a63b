"""Clusters of pages with the same bytes, or with nearly the same text once the site's template is taken away."""

from functools import lru_cache, partial

from gossamer.offline.analyser import Analyser
from gossamer.page.analysis import Analysis
from gossamer.page.page import Page
from gossamer.reports.duplicates.store import Duplicate, DuplicateStore
from gossamer.web.urls import origin_of

TEMPLATE_SAMPLE = 5000  # pages of a site from which its template is learnt


def _fingerprint(page: Page) -> bytes:
    from gossamer.reports.duplicates.fingerprint import sketch, to_bytes  # NumPy is slow to load

    return to_bytes(sketch(page.words))


FINGERPRINT = Analysis("fingerprint", _fingerprint, "2", result=bytes)


def duplicates(analyser: Analyser) -> DuplicateStore:
    """Every page that repeats another. Dropping them all leaves one page of each cluster."""
    store = analyser.file("duplicates", DuplicateStore)
    stamp = analyser.stamp(FINGERPRINT)
    if analyser.refresh and store.note("stamp") != stamp:
        with store.transaction():
            if store.note("stamp") != stamp:
                with store.rebuilding():
                    _cluster(analyser, store)
                store.set_note("stamp", stamp)
    return store


def _cluster(analyser: Analyser, store: DuplicateStore) -> None:
    from gossamer.reports.duplicates import fingerprint as prints

    total = 0
    for page in analyser.reader.pages():
        if page.capture.truncated:  # the part that is missing may differ
            continue
        if original := analyser.reader.alias_of(page.capture):
            store.add(Duplicate(page.row.url, original, 1.0, True, original))
        else:
            store.enqueue(page.row.url, page.row.depth)
            total += 1
    template_of = lru_cache(maxsize=64)(partial(_template, analyser, store))
    for done, url in enumerate(store.queue(), 1):
        if done % 500 == 0 or done == total:
            analyser.progress("Finding duplicates", done, total)
        whole = prints.from_bytes(analyser.result(FINGERPRINT, url) or b"")
        own = prints.without(whole, prints.from_bytes(template_of(origin_of(url))))
        if len(own) < prints.LEAST_RUNS:
            continue
        keys, ceiling = prints.bands(own), prints.ceiling(whole)
        likeness, nearest = 0.0, ""
        for other, its_ceiling, runs in store.candidates(keys):
            if (share := prints.similarity(own, prints.from_bytes(runs), min(ceiling, its_ceiling))) > likeness:
                likeness, nearest = share, other
        if likeness >= prints.NEAR:
            earlier = store.of(nearest)
            store.add(Duplicate(url, earlier.original if earlier else nearest, round(likeness, 3), False, nearest))
        if likeness < 1:
            store.index(url, ceiling, prints.to_bytes(own), keys)


def _template(analyser: Analyser, store: DuplicateStore, origin: str) -> bytes:
    from gossamer.reports.duplicates.fingerprint import from_bytes, learn_template, to_bytes

    template = store.template(origin)
    if template is None:
        distinct = set(analyser.sample(FINGERPRINT, origin, TEMPLATE_SAMPLE))
        store.set_template(origin, template := to_bytes(learn_template([from_bytes(data) for data in distinct])))
    return template
