"""Options build a spec, and a change makes its next version."""

from datetime import timedelta

import pytest
from spec_samples import FULL

from gossamer.errors import UsageError
from gossamer.spec import CrawlSpec
from gossamer.spec.differences import differences
from gossamer.spec.options import build_spec

BASE = CrawlSpec.from_dict(FULL)


def test_an_unchanged_command_makes_no_new_spec():
    assert build_spec(BASE, ["https://TEA.test/a#top"], {"delay": "2s", "topic": "tea", "max_pages": 1200}) is BASE


def test_a_change_makes_the_next_version_of_the_campaign():
    spec = build_spec(BASE, ["cup.example.org"], {"max_pages": None, "max_time": timedelta(minutes=2)})
    assert (spec.campaign, spec.previous_specification_identifier) == (BASE.campaign, BASE.id)
    assert spec.id.startswith("urn:gossamer:spec:")
    assert list(differences(BASE, spec)) == [
        ("htmlCrawlSpec.seedURLs", "added", None, "https://cup.example.org/"),
        ("crawlSettings.maxPages", "changed", 1200, None),
        ("crawlSettings.maxTime", "changed", None, 120),
    ]


def test_going_back_to_earlier_settings_is_still_a_new_version():
    again = build_spec(build_spec(BASE, [], {"delay": 1}), [], {"delay": 2})
    assert again.id != BASE.id
    assert not list(differences(BASE, again))


def test_preferences_in_every_form():
    options = {
        "topic": ["green tea=0.5", "oolong"],
        "language": {"en": 1, "*": 0.25},
        "entity": ["http://dbpedia.org/resource/Lu_Yu", {"entityName": "Rikyū", "weight": 0.5}],
        "pattern": "*?page=2=1",
    }
    spec = build_spec(None, ["a.test"], options)
    config = spec.online_analysis_config
    assert [(t.topic_identifier, t.weight) for t in config.topic_preferences] == [("green tea", 0.5), ("oolong", 1)]
    assert [(e.name, e.weight) for e in config.entity_preferences] == [("Lu Yu", 1), ("Rikyū", 0.5)]
    assert config.url_patterns[0].pattern == "*?page=2"
    assert [language.weight for language in spec.html_crawl_spec.language_preferences] == [1, 0.25]
    assert spec.has_preferences
    assert not build_spec(None, ["a.test"], {}).has_preferences


def test_a_given_option_beats_its_preset():
    spec = build_spec(None, ["a.test"], {"sitemaps": False, "preset": ["audit", "archive"]})
    assert spec.to_dict()["crawlSettings"] == {"assets": True, "checkAssets": True, "probeNotFound": True}


def test_a_campaign_of_keywords():
    options = {"keyword": "tea", "period": "90m", "source": ["hackernews", "https://a.test/rss?q={keyword}"]}
    document = build_spec(None, [], options).to_dict()
    assert document["apiCrawlSpec"] == {"crawlPeriod": 1.5, "keywords": ["tea"]}
    assert [source["type"] for source in document["crawlSettings"]["apiSources"]] == ["hackernews", "feed"]


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        ([], {}, "nothing to crawl"),
        (["ftp://a.test"], {}, "ftp://a.test"),
        (["a.test"], {"max_page": 1}, "Did you mean max_pages"),
        (["a.test"], {"max_pages": 0}, "--max-pages: must be at least 1"),
        (["a.test"], {"max_bytes": "ten"}, "--max-bytes.*10MB"),
        (["a.test"], {"topic": "tea=3"}, "--topic: the weight must be at most 1"),
        (["a.test"], {"language": "english"}, "--language.*like en"),
        (["a.test"], {"preset": "audits"}, "Did you mean audit"),
        (["a.test"], {"source": "mediawiki"}, "--source: url: is missing"),
    ],
)
def test_a_bad_option_is_named(seeds, options, message):
    with pytest.raises(UsageError, match=message):
        build_spec(None, seeds, options)
