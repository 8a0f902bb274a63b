"""Working with specs outside a crawl: finding, checking and storing them."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from gossamer.crawler.run.place import Place
from gossamer.output.escaping import clip
from gossamer.page.applications import KINDS
from gossamer.sources.catalogue import BUILT_IN
from gossamer.spec import CrawlSpec, SpecStore
from gossamer.spec.loading import read_spec
from gossamer.spec.model import ExamplePreference, plain
from gossamer.spec.moments import in_iso, in_words
from gossamer.spec.options import build_spec
from gossamer.spec.versions import reidentified
from gossamer.web.patterns import UrlPattern

SUGGESTIONS = {"applicationTag": KINDS, "type": tuple(BUILT_IN)}  # known values of keys that take any text
SPEC_FIELDS = ("campaign", "spec", "previous", "start_date", "end_date", "dates")
_TOLD_APART = ("apiSources", "include", "exclude", "notTrap")  # settings with lines of their own


def find_spec(place: str) -> CrawlSpec:
    """The spec in a file, in force in a crawl folder, or stored under an identifier."""
    if os.path.isdir(place):
        return Place(place).folder.spec()
    return read_spec(place)


def new_spec(seeds: Sequence[str], options: dict[str, Any], notify: Callable[[str], None]) -> CrawlSpec:
    """The spec that options make. If one of them is a `spec`, it is the next version of that."""
    from gossamer.api.running import taught

    base = reidentified(find_spec(options["spec"])) if "spec" in options else None
    seeds, options = taught(seeds, None, options | {"spec": base}, notify)
    return build_spec(options.pop("spec"), seeds, options)


def store_spec(store: SpecStore, spec: CrawlSpec) -> tuple[CrawlSpec, bool]:
    """The spec as it was stored, and whether it is new."""
    if store.find(spec.id) is None:
        spec = reidentified(spec)
    return spec, store.put(spec)


def spec_row(spec: CrawlSpec) -> dict[str, Any]:
    now = time.time()
    over = spec.ends_at is not None and now >= spec.ends_at
    return {
        "campaign": spec.campaign,
        "spec": spec.id,
        "previous": spec.previous_specification_identifier,
        "start_date": spec.crawl_start_date and in_iso(spec.crawl_start_date),
        "end_date": spec.crawl_end_date and in_iso(spec.crawl_end_date),
        "dates": "over" if over else "upcoming" if now < (spec.starts_at or 0) else "open",
    }


def spec_facts(spec: CrawlSpec) -> Iterator[tuple[str, str]]:
    """How the spec was understood, as labelled lines."""
    api, online, settings = spec.api_crawl_spec, spec.online_analysis_config, spec.crawl_settings
    seeds = spec.get_seed_urls()
    yield "spec", spec.id
    yield "campaign", spec.campaign
    if spec.previous_specification_identifier:
        yield "follows", spec.previous_specification_identifier
    if spec.crawl_start_date or spec.crawl_end_date:
        yield "dates", f"{in_words(spec.crawl_start_date, '')} through {in_words(spec.crawl_end_date, '')} (UTC)"
    yield "seeds", ", ".join(seeds[:3]) + (f" and {len(seeds) - 3:,} more" if seeds[3:] else "") or "none"
    if api.keywords:
        when = f"every {api.crawl_period:g} h" if api.crawl_period else "once"
        yield "keywords", f"{', '.join(api.keywords)} (searched {when})"
    for key, value in plain(settings).items():
        if key not in _TOLD_APART:
            yield "setting", f"{key}: {clip(json.dumps(value, ensure_ascii=False), 100)}"
    yield from (("source", f"{source.type} {source.url or ''}".strip()) for source in settings.api_sources)
    for label in ("include", "exclude", "not_trap"):
        yield from ((label.replace("_", " "), _as_read(text)) for text in getattr(settings, label))
    weighted = [
        *(("pattern", _as_read(each.pattern), each) for each in online.url_patterns),
        *(("language", each.language_identifier, each) for each in spec.html_crawl_spec.language_preferences),
        *(("application", each.application_tag, each) for each in online.application_scopes),
        *(("source tag", " ".join(plain(each.source_tag).values()), each) for each in online.source_scopes),
        *(("entity", " | ".join((each.name, *each.aliases)), each) for each in online.entity_preferences),
        *(("topic", each.topic_identifier, each) for each in online.topic_preferences),
        *(("like", _as_learnt(each), each) for each in online.examples),
        *(("unlike", _as_learnt(each), each) for each in online.counter_examples),
    ]
    yield from ((label, f"{text}, weight {preference.weight:g}") for label, text, preference in weighted)
    if spec.offline_analysis_config.analyses:
        yield "analyses", ", ".join(spec.offline_analysis_config.analyses)


def _as_learnt(example: ExamplePreference) -> str:
    return f"{example.source} ({' '.join(example.terms) or 'to be fetched'})"


def _as_read(pattern: str) -> str:
    return f"{pattern} (read as a {UrlPattern(pattern).kind})"
