"""`gossamer spec`, as a user runs it."""

import json

import pytest
from spec_samples import FULL
from support import rows, run

ID = FULL["crawlSpecificationIdentifier"]
VALID = FULL | {"offlineAnalysisConfig": {"analyses": ["audit", "text"]}}


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gossamer.toml").write_text('crawlspec.location = "store"')
    (tmp_path / "tea.json").write_text(json.dumps(VALID), "utf-16")


def test_convert_put_get_list_and_diff():
    turtle = run("spec", "convert", "tea.json", "--to", "turtle").stdout
    assert run("spec", "put", "-", input=turtle).stdout == f"{ID}\n"
    assert json.loads(run("spec", "get", ID).stdout) == VALID
    run("spec", "new", "--spec", ID, "--max-pages", "2k", "--keyword", "oolong", "-o", "next.rdf")
    second = run("spec", "put", "next.rdf").stdout.strip()
    assert [(row["spec"], row["previous"]) for row in rows("spec", "list")] == [(ID, None), (second, ID)]
    assert [(row["field"], row["old"], row["new"]) for row in rows("spec", "diff", "tea.json", second)] == [
        ("apiCrawlSpec.keywords", "thé", None),
        ("apiCrawlSpec.keywords", 'say "cha"', None),
        ("crawlSettings.maxPages", 1200, 2000),
    ]
    other = json.dumps(VALID | {"crawlEndDate": "2032-01-01"})
    assert "already names other content" in run("spec", "put", "-", input=other, code=2).stderr


def test_check_says_how_patterns_were_read():
    said = run("spec", "check", "tea.json").stdout
    assert "*leaf* (read as a glob), weight 0.5" in said
    assert r"re:/\d{4}/ (read as a regex)" in said


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"crawlEndDat": "2031-01-01"}, "crawlEndDat: unknown key. Did you mean crawlEndDate?"),
        ({"offlineAnalysisConfig": {"analyses": ["nothing"]}}, "no analysis called 'nothing'"),
        ({"crawlSettings": {"apiSources": [{"type": "hackernew"}]}}, "Did you mean hackernews?"),
    ],
)
def test_check_refuses_a_bad_spec(changes, message):
    assert message in run("spec", "check", "-", input=json.dumps(VALID | changes), code=2).stderr


@pytest.mark.parametrize("place", ["absent.json", "urn:test:absent", "."])
def test_a_missing_spec_is_named(place):
    assert place in run("spec", "convert", place, code=2).stderr
