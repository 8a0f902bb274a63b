"""Steering by one entry at a time: a seed, topic, entity, example or pattern to exclude."""

from typing import Any

from gossamer.errors import UsageError
from gossamer.spec.lists import addresses_in
from gossamer.spec.model import CrawlSpec
from gossamer.web.patterns import pattern_from_words, pattern_in_words
from gossamer.workspace.campaign import Campaign


def add(campaign: Campaign, kind: str, value: str) -> None:
    """Those that the spec has are kept."""
    if kind == "seed":
        campaign.steer(seeds=addresses_in(value) or [value])
    elif value.strip():
        wish = pattern_from_words(value) if kind == "exclude" else value
        campaign.amend(lambda spec: {kind: [*_wishes(spec, kind), wish]})
    else:
        raise UsageError("Type what to add.")


def drop(campaign: Campaign, kind: str, name: str) -> None:
    campaign.amend(lambda spec: {kind: [wish for wish, called in _wishes(spec, kind).items() if called != name]})


def _wishes(spec: CrawlSpec, kind: str) -> dict[Any, str]:
    """The entries of the option `kind`, each with what it is called."""
    online = spec.online_analysis_config
    by_kind: dict[str, dict[Any, str]] = {
        "topic": {each: each.topic_identifier for each in online.topic_preferences},
        "entity": {each: each.name for each in online.entity_preferences},
        "like": {each: each.source for each in online.examples},
        "unlike": {each: each.source for each in online.counter_examples},
        "exclude": {each: pattern_in_words(each) for each in spec.crawl_settings.exclude},
    }
    return by_kind[kind]
