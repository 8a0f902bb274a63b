"""Specs as people write and save them, and what they are told about a bad one."""

import json
import pickle
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spec_samples import FULL
from support import run

from gossamer.spec import CrawlSpec, InvalidSpec, dump_spec, parse_spec

SPEC = CrawlSpec.from_dict(FULL)
SEEDS = {"htmlCrawlSpec": {"seedURLs": ["http://a.test/"]}}


def read(**parts):
    return parse_spec(json.dumps(SEEDS | parts))


def test_every_field_is_kept():
    assert SPEC.to_dict() == FULL


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("syntax", ["json", "turtle", "jsonld", "rdfxml"])
def test_encodings_and_line_ends(syntax, encoding):
    spec = SPEC if encoding != "cp1252" else parse_spec(json.dumps(FULL).replace(json.dumps("陸羽"), '"Jici"'))
    assert parse_spec(dump_spec(spec, syntax).replace("\n", "\r\n").encode(encoding)) == spec


def test_dialects():
    spec = read(offlineAnalysiConfig={"analyses": "words"}, crawl_settings={"MAX-PAGES": 3, "delay": None})
    assert spec == read(offlineAnalysisConfig={"analyses": ["words"]}, crawlSettings={"maxPages": 3})


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        ("maxPages", "12", 12),
        ("maxPages", 12.0, 12),
        ("maxPages", "10,000", 10_000),
        ("maxPages", "2k", 2000),
        ("maxBytes", "1.5 MB", 1_500_000),
        ("maxBytes", "2KiB", 2048),
        ("maxTime", "1h30m", 5400),
        ("delay", "250ms", 0.25),
        ("delay", "0,25", 0.25),
        ("sitemaps", "Yes", True),
        ("scope", " Web", "web"),
        ("allow", "B.test", ["b.test"]),
    ],
)
def test_human_values(key, written, meant):
    assert read(crawlSettings={key: written}).to_dict()["crawlSettings"] == {key: meant}


@pytest.mark.parametrize(
    "written",
    [
        *("2031/3/14", "20310314", 20310314, "14.03.2031", "14/03/2031", "3/14/2031", "14 Mar 2031", "14-Mar-2031"),
        *("March 14th, 2031", "Friday, 14 March 2031", "2031-03-14T00:00:00Z", "2031-03-14 00:00", "2031-03-14Z"),
    ],
)
def test_date_spellings(written):
    assert read(crawlStartDate=written).crawl_start_date == date(2031, 3, 14)


@pytest.mark.parametrize(
    "written",
    [
        *("2031-07-14T19:30:00Z", "2031-07-14T21:30:00.250+02:00", "2031-07-14 19:30", "14 Jul 2031, 7:30 PM GMT"),
        *("2031-07-14 21:30 Europe/Berlin", "2031-07-15 01:00 +0530", "2031-07-14T21:30+02:00[Europe/Berlin]"),
    ],
)
def test_a_time_of_day_is_kept_in_every_syntax(written):
    spec = read(crawlStartDate=written, crawlEndDate="2031-07-14")
    assert spec.starts_at == datetime(2031, 7, 14, 19, 30, tzinfo=UTC).timestamp()
    assert spec.to_dict()["crawlStartDate"] == "2031-07-14T19:30:00Z"
    assert {parse_spec(dump_spec(spec, syntax)) for syntax in ("json", "turtle", "jsonld", "rdfxml")} == {spec}


def test_an_end_at_midnight_in_utc_is_the_day_before_it():
    assert read(crawlEndDate="2031-03-14T01:00+01:00") == read(crawlEndDate="2031-03-13")
    assert read(crawlEndDate="2031-03-14T00:00:00Z") == read(crawlEndDate="2031-03-14")


def test_an_option_takes_its_time_from_the_users_clock(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    made = run("spec", "new", "a.test", "--start-date", "2031-03-14 09:30", "--end-date", "2031-03-15").stdout
    assert '"2031-03-14T00:30:00Z"' in made and '"2031-03-15"' in made


@pytest.mark.parametrize(
    ("parts", "field", "fix"),
    [
        ({"crawlStartDate": "2031-02-03 25:00"}, "crawlStartDate", "no such time"),
        ({"crawlStartDate": "3 Feb 2031 9pm"}, "crawlStartDate", "not a date"),
        ({"crawlStartDate": "2031-02-03 09:00 Mars/Olympus"}, "crawlStartDate", "not a time zone"),
        ({"crawlStartDate": "2031-03-30 02:30 Europe/Berlin"}, "crawlStartDate", "clocks skip"),
        ({"crawlEndDate": "9999-12-31 23:30 -05:00"}, "crawlEndDate", "too far off"),
        ({"crawlStartDate": "2031-02-03 10:00", "crawlEndDate": "2031-02-03 09:00"}, "crawlEndDate", "before the"),
        ({"crawlStartDate": "01/02/2031"}, "crawlStartDate", "could be 2031-01-02 or 2031-02-01"),
        ({"crawlStartDate": "2031-02-30"}, "crawlStartDate", "not a date"),
        ({"crawlStartDate": "2031-02-03", "crawlEndDate": "2031-02-02"}, "crawlEndDate", "before the start"),
        ({"campaignIdentifier": "my campaign"}, "campaignIdentifier", "not a URI"),
        ({"crawlSetings": {}}, "crawlSetings", "Did you mean crawlSettings?"),
        ({"maxPages": 4}, "maxPages", "Did you mean crawlSettings.maxPages?"),
        ({"crawlSettings": {"maxPages": 1.5}}, "crawlSettings.maxPages", "whole number"),
        ({"crawlSettings": {"maxPages": True}}, "crawlSettings.maxPages", "not a usable number"),
        ({"crawlSettings": {"delay": "1,500"}}, "crawlSettings.delay", "not a usable number"),
        ({"crawlSettings": {"delay": float("nan")}}, "crawlSettings.delay", "not a usable number"),
        ({"crawlSettings": {"scope": "hosts"}}, "crawlSettings.scope", "Did you mean host?"),
        ({"crawlSettings": {"exclude": ["a", "re:("]}}, "crawlSettings.exclude[1]", "re:("),
        ({"crawlSettings": {"userAgent": "a\nb"}}, "crawlSettings.userAgent", "one line"),
        ({"crawlSettings": {"apiSources": [{"type": "feed"}]}}, "crawlSettings.apiSources[0].url", "{keyword}"),
        ({"apiCrawlSpec": {"crawlPeriod": 0}}, "apiCrawlSpec.crawlPeriod", "more than 0"),
        ({"apiCrawlSpec": []}, "apiCrawlSpec", "expected an object"),
        ({"htmlCrawlSpec": {}}, "htmlCrawlSpec.seedURLs", "a seed URL or a keyword"),
        ({"htmlCrawlSpec": {"seedURLs": ["ftp://a.test"]}}, "htmlCrawlSpec.seedURLs[0]", "ftp://a.test"),
        ({"onlineAnalysisConfig": {"urlPatterns": [{}]}}, "onlineAnalysisConfig.urlPatterns[0].pattern", "missing"),
    ],
)
def test_an_error_names_the_field_and_the_fix(parts, field, fix):
    with pytest.raises(InvalidSpec) as raised:
        read(**parts)
    (problem,) = raised.value.problems
    assert problem.field == field
    assert fix in problem.message


def test_all_problems_come_at_once_and_can_cross_processes():
    with pytest.raises(InvalidSpec, match="2 problems") as raised:
        read(crawlEndDate="soon", crawlSettings={"retries": -1})
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b'{\n"a": 1,\n}', "line 3"),
        (b'{"crawlEndDate": "2031-01-01", "crawlEndDate": "2032-01-01"}', "crawlEndDate: is given twice"),
        (b"[" * 100_000, "nested too deeply"),
        (b'["http://a.test/"]', "expected an object"),
        (b'{"a": "\xc3\xa9\xff"}', "Save it as UTF-8"),
    ],
    ids=range(6),
)
def test_files_that_are_no_spec(data, message):
    with pytest.raises(InvalidSpec, match=message):
        parse_spec(data)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@given(st.data())
def test_any_value_in_any_place_is_read_or_explained(data):
    place = document = json.loads(json.dumps(FULL))
    while True:
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
        if not isinstance(place[key], dict | list) or not data.draw(st.integers(0, 3)):
            break
        place = place[key]
    place[key] = data.draw(ANY_JSON)
    with suppress(InvalidSpec):
        spec = parse_spec(json.dumps(document))
        assert parse_spec(spec.to_json()) == spec


def test_a_made_up_identifier_depends_on_meaning_alone():
    plain = read()
    assert plain.id == read(crawlSettings={"delay": "0.5", "scope": "host"}).id != read(crawlSettings={"delay": 1}).id
    # Folders and stores hold these, so the way they are made must never change.
    assert (plain.id, plain.campaign) == (
        "urn:gossamer:spec:144ef2745fc1b0be9565",
        "urn:gossamer:campaign:46907e72c086960bebb3",
    )
    with pytest.raises(AttributeError):
        plain.crawl_end_date = date.today()
