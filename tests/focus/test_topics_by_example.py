"""Topics by example: what is learnt, what it steers to, and who may have what read."""

import json

import pytest
from serving import serving
from support import run

import gossamer
from gossamer.spec import CrawlSpec, dump_spec, parse_spec
from gossamer.testing import Response, Server
from gossamer.workspace.admission import admitted

CAT = "<title>Jaguar | Notes</title><p>The jaguar hunts prey in the rainforest. This predator stalks prey by rivers."
CAR = "<title>Jaguar sedan | Notes</title><p>The Jaguar sedan has a new engine and gearbox. The engine needs petrol."
LINKS = {"tax": "Tax forms", "car": "Jaguar sedan engine", "cat": "A jaguar and its prey", "soup": "Soups"}
ROUTES = {
    "/": "".join(f"<p><a href=/{name}>{text}</a>" for name, text in LINKS.items()),
    "/car": "<title>A Jaguar sedan</title><p>This Jaguar has a petrol engine, and the sedan a gearbox.",
    "/cat": "<title>The jaguar's prey</title><p>A predator of the rainforest, the jaguar hunts at night.",
    "/example": CAT,
    "/blank": "<p>It is, or it was.",
    "/robots.txt": "User-agent: *\nDisallow: /closed",
}


@pytest.fixture
def site():
    with Server(ROUTES, fallback="<p>Something else") as server:
        yield server


def scores(done):
    return {page["url"].rpartition("/")[2]: page["score"] for page in done.pages()}


def test_a_file_steers_and_is_not_needed_again(site, tmp_path):
    (file := tmp_path / "cat.html").write_text(CAT)
    run("crawl", site.url("/"), "-o", tmp_path / "c", "--like", file, "--max-pages", 1, "--delay", 0)
    file.unlink()
    done = gossamer.crawl((), tmp_path / "c", max_pages=2)
    assert list(scores(done)) == ["", "cat"]
    assert scores(done)["cat"] > 0.5
    (example,) = done.spec.online_analysis_config.examples
    assert (example.source, example.terms[:2]) == ("cat.html", ("jaguar", "prey"))
    assert "notes" not in example.terms
    for syntax in ("turtle", "json"):
        assert parse_spec(dump_spec(done.spec, syntax)) == done.spec


def test_a_counter_example_tells_two_meanings_apart(site, tmp_path):
    (file := tmp_path / "car.html").write_text(CAR)
    found = scores(gossamer.crawl(site.url("/"), tmp_path / "c", topic="jaguar", unlike=file, delay=0, per_host=1))
    assert list(found)[1] == "cat"
    assert found["car"] < 0.1 < 0.7 < found["cat"]


def test_a_url_is_fetched_once_also_through_steer(site, tmp_path):
    done = gossamer.crawl(site.url("/"), tmp_path / "c", max_pages=1, delay=0, user_agent="tester")
    spec = done.steer(like=site.url("/example"))
    assert done.steer(like=[site.url("/example")]) == spec
    assert list(scores(gossamer.crawl((), tmp_path / "c", like=site.url("/example"), max_pages=2))) == ["", "cat"]
    assert [each.headers["user-agent"] for each in site.requests if each.target == "/example"] == ["tester"]


def test_a_spec_may_name_a_url_but_no_file(site, tmp_path):
    def document(source):
        return {
            "htmlCrawlSpec": {"seedURLs": [site.url("/")]},
            "onlineAnalysisConfig": {"examples": [{"source": source}]},
        }

    (file := tmp_path / "cat.html").write_text(CAT)
    for source in (str(file), file.as_uri()):
        with pytest.raises(ValueError, match="only on the command line"):
            CrawlSpec.from_dict(document(source))
    (path := tmp_path / "spec.json").write_text(json.dumps(document(site.url("/example"))))
    assert list(scores(gossamer.crawl((), tmp_path / "c", spec=path, max_pages=2, delay=0))) == ["", "cat"]


def test_the_service_learns_from_a_url_and_reads_no_file(site, tmp_path):
    (file := tmp_path / "cat.html").write_text(CAT)
    (root := tmp_path / "root").mkdir()
    wanted = {"name": "c", "seeds": [site.url("/")], "delay": 0, "max_pages": 2}
    with serving(root, "--allow-private") as service:
        assert b"only on the command line" in service.ask("POST", "/api/crawls", wanted | {"like": str(file)}).body
        service.post("/api/crawls", wanted | {"like": site.url("/example")}, 201)
        service.ended("c")
        assert b"only on the command line" in service.ask("POST", "/api/crawls/c/steer", {"unlike": str(file)}).body
        service.post("/api/crawls/c/steer", {"unlike": site.url("/car")})
    done = gossamer.open(root / "c")
    assert list(scores(done)) == ["", "cat"]
    assert done.specs[0].previous_specification_identifier is None
    assert "sedan" in done.spec.online_analysis_config.counter_examples[0].terms


def test_a_server_for_public_sites_fetches_no_private_example(site):
    current = CrawlSpec.from_dict({"htmlCrawlSpec": {"seedURLs": [site.url("/")]}, "crawlSettings": {"delay": 0}})
    with pytest.raises(ValueError, match="loopback"):
        admitted([current], (), None, {"like": site.url("/example")}, public_only=True)
    assert not site.requests


def test_another_site_gets_no_login_and_cannot_redirect_inwards(site, tmp_path):
    with Server({"/": "<p>inside"}) as inner:
        routes = {"/": CAT, "/away": Response(302, headers={"Location": inner.url("/")})}
        with Server(routes) as other:
            gossamer.crawl(site.url("/"), tmp_path / "c", like=other.url("/"), auth="a:b", max_pages=1, delay=0)
            with pytest.raises(ValueError, match="loopback"):
                gossamer.crawl(site.url("/"), tmp_path / "d", like=other.url("/away"), delay=0)
    assert not inner.requests
    assert not any("authorization" in request.headers for request in other.requests)


@pytest.mark.parametrize(("path", "cause"), [("/closed", "robots.txt"), ("/blank", "no words")])
def test_an_example_that_teaches_nothing_stops_the_command(site, tmp_path, path, cause):
    with pytest.raises(gossamer.UsageError, match=cause):
        gossamer.crawl(site.url("/"), tmp_path / "c", like=site.url(path), delay=0)
    assert "/closed" not in site.targets
    assert not (tmp_path / "c").exists()
