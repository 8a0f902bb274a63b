"""The form against the spec's model, and the timeline behind the charts."""

from itertools import pairwise

import pytest
from turbohtml import parse

from gossamer.api.specs import SUGGESTIONS
from gossamer.cockpit.charts import charts
from gossamer.cockpit.form import LABELS, SpecForm
from gossamer.cockpit.plain_words import in_plain_words
from gossamer.cockpit.rendering import render
from gossamer.crawler.status import Status
from gossamer.crawler.timeline import Timeline
from gossamer.spec import CrawlSpec
from gossamer.spec.fields import leaves

SPEC = {
    "campaignIdentifier": "urn:a:b",
    "crawlStartDate": "2031-03-01",
    "apiCrawlSpec": {"crawlPeriod": 0.25, "keywords": ["tea", "</textarea> & thé"]},
    "htmlCrawlSpec": {
        "seedURLs": ["http://a.test/?a&b"],
        "languagePreferences": [{"languageIdentifier": "*", "weight": 0}],
    },
    "onlineAnalysisConfig": {
        "sourceScopes": [{"sourceTag": {"CMS": "wordpress"}, "weight": 0.123456789}],
        "entityPreferences": [{"entityName": 'Lu "Yu"'}, {"entityURI": "urn:a:c"}],
    },
    "crawlSettings": {
        "scope": "web",
        "onlyListed": "feeds",
        "maxDepth": 0,
        "maxTotalBytes": 5_000_000_001,
        "delay": 0,
        "timeout": 1e-05,
        "assets": True,
        "secrets": ["auth"],
        "hosts": [{"host": "a.test", "delay": 0}],
        "apiSources": [{"type": "mastodon", "url": "https://b.test", "tokenVariable": "B"}],
    },
}


def test_the_form_has_every_field_and_choice_of_the_model():
    model = {field.path: field for field in leaves(CrawlSpec)}
    assert LABELS.keys() == model.keys() == SpecForm().controls.keys() and all(LABELS.values())
    for path, control in SpecForm().controls.items():
        if control.kind == "choice":
            assert set(control.choices) - {""} == set(model[path].choices)
            assert control.choices == model[path].option.choices


def test_a_spec_comes_back_from_the_page_unchanged():
    spec = CrawlSpec.from_dict(SPEC)
    html = render(
        "new.html", form=SpecForm.showing(spec), typed={}, suggestions=SUGGESTIONS, notice="", scored=None
    ).body
    page, sent = parse(html.decode()), {}
    for box in page.select("input:not([type=checkbox]), input[checked]"):
        sent[box.attr("name")] = box.attr("value") or ""
    sent |= {box.attr("name"): box.text for box in page.select("textarea")}
    sent |= {box.attr("name"): box.select_one("[selected]").attr("value") or "" for box in page.select("select")}
    assert SpecForm.typed(sent).spec() == spec


def test_a_long_crawl_keeps_a_short_even_timeline():
    timeline = Timeline()
    for second in range(20_000):
        timeline.add(Status(seconds=second, pages=3 * second, outcomes={"fetched": 3 * second}))
    times = [sample.seconds for sample in timeline.samples]
    assert (times[0], times[-2:]) == (0, [19_998, 19_999]) and len(times) <= 160
    assert max(later - earlier for earlier, later in pairwise(times)) < 1000
    resumed = Timeline(timeline.samples)
    resumed.add(Status(seconds=4, pages=3 * 19_999 + 2))
    assert charts(resumed.samples)["rate"].series[0].latest == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        ("deeper than --max-depth 2", "deeper than “Links from the start” 2"),
        ("crawlSettings.hosts[1].delay: '--delay' is bad.", "“Exceptions for single sites”: '--delay' is bad."),
        ("http://a.test/--delay is slow; --workers helps.", "http://a.test/--delay is slow."),
    ],
)
def test_messages_name_labels_and_leave_what_was_typed(message, plain):
    assert in_plain_words(message) == plain
