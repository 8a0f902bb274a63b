"""Any valid spec survives JSON and each RDF syntax unchanged."""

import json

import jsonschema
import pytest
import rdflib
from hypothesis import given, settings
from rdflib.compare import isomorphic
from spec_samples import FULL, specs
from support import ROOT, shared

from gossamer.spec import CrawlSpec, InvalidSpec, dump_spec, parse_spec
from gossamer.spec.schema import json_schema

SYNTAXES = {"turtle": "turtle", "jsonld": "json-ld", "rdfxml": "xml"}
VALIDATOR = jsonschema.Draft202012Validator(json_schema())
TURTLE = "@prefix gs: <urn:gossamer:terms#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"


@given(specs())
@settings(max_examples=150)
def test_any_valid_spec_survives_every_syntax(spec):
    for syntax in ("json", *SYNTAXES):
        assert parse_spec(dump_spec(spec, syntax).encode()) == spec, syntax
    VALIDATOR.validate(spec.to_dict())


def test_the_example_spec_loses_nothing():
    original = json.loads(shared("example-spec.json").read_bytes())
    VALIDATOR.validate(original)
    assert original.pop("offlineAnalysiConfig") == {}
    spec = parse_spec(shared("example-spec.json").read_bytes())
    for syntax in ("json", *SYNTAXES):
        assert parse_spec(dump_spec(spec, syntax)).to_dict() == original


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_another_library_reads_the_same_graph_from_each_syntax_and_we_read_what_it_writes():
    spec = CrawlSpec.from_dict(FULL)
    graphs = [rdflib.Graph().parse(data=dump_spec(spec, ours), format=theirs) for ours, theirs in SYNTAXES.items()]
    assert isomorphic(graphs[0], graphs[1])
    assert isomorphic(graphs[0], graphs[2])
    for syntax in ("turtle", "nt", "json-ld", "xml"):
        assert parse_spec(graphs[0].serialize(format=syntax)) == spec, syntax


def test_a_long_list_keeps_its_order():
    spec = CrawlSpec.from_dict({"htmlCrawlSpec": {"seedURLs": [f"http://s{-n % 4999}.test/" for n in range(4999)]}})
    for syntax in SYNTAXES:
        assert parse_spec(dump_spec(spec, syntax)) == spec


def test_handwritten_turtle_may_repeat_a_property_and_add_other_vocabularies():
    spec = parse_spec(
        TURTLE + '[] a gs:CrawlSpecification ; <http://purl.org/dc/terms/title> "Mine" ; gs:crawlSettings '
        "[ gs:maxPages 5 ; gs:delay 1.5 ] ; gs:htmlCrawlSpec [ gs:seedURLs <http://b.test/>, <http://a.test/> ] ."
    )
    assert spec.get_seed_urls() == ["http://b.test/", "http://a.test/"]
    assert (spec.crawl_settings.max_pages, spec.crawl_settings.delay) == (5, 1.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TURTLE + "<a:b> a gs:CrawlSpecification ; gs:htmlCrawlSpek [] .", "Did you mean htmlCrawlSpec"),
        (TURTLE + "<a:b> a gs:CrawlSpecification . <a:c> a gs:CrawlSpecification .", "describes 2"),
        (TURTLE + "<a:b> a gs:Page .", "describes 0"),
        (TURTLE + "<a:b> a gs:CrawlSpecification ; gs:htmlCrawlSpec <a:b> .", "contains itself"),
        (TURTLE + "<a:b> a gs:CrawlSpecification ; gs:x _:l . _:l rdf:first 1 ; rdf:rest _:l .", "contains itself"),
        (TURTLE + "<a:b> a gs:CrawlSpecification ; gs:x [ rdf:first 1 ] .", "list of x is broken"),
        (TURTLE + "<a:b> a", "not valid Turtle.*line 2"),
        ('{"@context": "http://127.0.0.1:1/context", "@id": "a:b"}', "not valid JSON-LD"),
        ('<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r/>', "entities"),
        ("<!doctype html><title>Sign in</title>", "not well-formed"),
        pytest.param(
            TURTLE + "<a:a> <a:b> " + "<<( <a:a> <a:b> " * 500 + "1" + " )>>" * 500 + " .", "statements", id="quoted"
        ),
        pytest.param(json.dumps({"@context": {f"t{n}": f"t{n + 1}:x" for n in range(500)}}), "terms", id="terms"),
        pytest.param('<r xmlns="a:">' * 500, "nested very deeply", id="deep"),
    ],
)
def test_bad_rdf_is_explained(text, message):
    with pytest.raises(InvalidSpec, match=message):
        parse_spec(text)


def test_the_published_schema_is_current_and_strict():
    published = json.loads((ROOT / "docs/spec.schema.json").read_text())
    assert published == json_schema(), "run: gossamer spec schema > docs/spec.schema.json"
    VALIDATOR.check_schema(json_schema())
    VALIDATOR.validate(FULL)
    assert not VALIDATOR.is_valid({})
    assert not VALIDATOR.is_valid(FULL | {"crawlSettings": {"maxPages": 0}})
    assert not VALIDATOR.is_valid(FULL | {"seeds": []})
