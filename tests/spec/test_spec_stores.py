"""One suite for every kind of spec store. A new kind needs only an opener in STORES."""

import os
import pickle
import shutil
import socket
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import Phase, given, settings
from mediawiki import wait_for_port
from msgspec.structs import replace
from serving import serving
from spec_samples import FULL, specs
from support import missing
from webhdfs_mock import running_hdfs

from gossamer.errors import GossamerError, UsageError
from gossamer.spec import CrawlSpec, InvalidSpec, SpecConflict, SpecNotFound, load_crawl_specification, open_store
from gossamer.spec.options import build_spec
from gossamer.spec.stores.base import key_of
from gossamer.testing import Response, Server


def configuration(kind, location, **options):
    return {"crawlspec.class": kind, "crawlspec.location": str(location), "crawlspec.options": options}


@contextmanager
def files(folder):
    yield configuration("files", folder / "specs")


@contextmanager
def fsspec_folder(folder):
    yield configuration("fsspec", (folder / "specs").as_uri())


@contextmanager
def fsspec_memory(folder):
    yield configuration("fsspec", f"memory://{uuid.uuid4()}/specs")


@contextmanager
def webhdfs(hdfs):
    with hdfs.place() as url:
        yield configuration("hdfs", url)


@contextmanager
def embedded_oxigraph(folder):
    yield configuration("triplestore", folder / "triples")


@contextmanager
def oxigraph_server(folder):
    program = shutil.which("oxigraph", path=os.path.dirname(sys.executable)) or missing("pip install oxigraph")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([program, "serve", "--location", folder, "--bind", f"127.0.0.1:{port}"]) as server:
        try:
            wait_for_port(port, server)
            yield configuration("triplestore", f"http://127.0.0.1:{port}")
        finally:
            server.kill()


@contextmanager
def http_service(folder):
    with serving(folder) as service, mock.patch.dict(os.environ, SERVICE_TOKEN=service.token):
        yield configuration("http", service.origin, token_variable="SERVICE_TOKEN")


STORES = [files, fsspec_folder, fsspec_memory, webhdfs, embedded_oxigraph, oxigraph_server, http_service]


@pytest.fixture(params=STORES, scope="module")
def config(request, tmp_path_factory):
    home = request.getfixturevalue("hdfs") if request.param is webhdfs else tmp_path_factory.mktemp("store")
    with request.param(home) as chosen:
        yield chosen


def fresh(**changes):
    unique = f"urn:test:{uuid.uuid4()}"
    identifiers = {"campaignIdentifier": unique, "crawlSpecificationIdentifier": unique}
    return harmless(CrawlSpec.from_dict(FULL | identifiers | changes))


def harmless(spec):
    """Without what the HTTP service refuses: variables, logins and code."""
    sources = tuple(replace(source, token_variable=None) for source in spec.crawl_settings.api_sources)
    analyses = tuple(name for name in spec.offline_analysis_config.analyses if name.isalnum())
    return replace(
        spec,
        crawl_settings=replace(spec.crawl_settings, api_sources=sources, secrets=()),
        offline_analysis_config=replace(spec.offline_analysis_config, analyses=analyses),
    )


def test_put_then_get(config):
    store, spec = open_store(config), fresh()
    assert store.specs(spec.campaign) == []
    with pytest.raises(SpecNotFound, match=spec.id):
        store.get(spec.id)
    assert store.put(spec) is True
    assert store.put(spec) is False
    assert load_crawl_specification(spec.id, config) == spec
    assert load_crawl_specification(spec.id, config).get_seed_urls() == FULL["htmlCrawlSpec"]["seedURLs"]


def test_other_content_under_an_identifier_is_refused(config):
    store, spec = open_store(config), fresh()
    store.put(spec)
    with pytest.raises(SpecConflict, match="never changes"):
        store.put(replace(spec, crawl_end_date=None))
    assert store.get(spec.id) == spec


def test_a_campaigns_specs_are_listed_in_order(config):
    store, versions = open_store(config), [fresh()]
    for pages in (1, 2, 3):
        versions.append(build_spec(versions[-1], [], {"max_pages": pages}))
    for spec in [*reversed(versions), fresh()]:
        store.put(spec)
    assert store.specs(versions[0].campaign) == versions
    assert len(store.specs()) > len(versions)


def test_awkward_identifiers_stay_apart(config):
    store = open_store(config)
    ids = ["x:../../up", "x:a|b", "x:a%7Cb", "x:A|B", 'x:>}"*?#', "x:" + "é" * 300]
    assert all(store.put(fresh(crawlSpecificationIdentifier=id)) for id in ids)
    assert [store.get(id).id for id in ids] == ids


@given(spec=specs())
@settings(max_examples=5, phases=[Phase.generate])
def test_any_spec_comes_back_unchanged(config, spec):
    store, spec = open_store(config), replace(spec, crawl_specification_identifier=f"urn:test:{uuid.uuid4()}")
    spec = harmless(spec) if config["crawlspec.class"] == "http" else spec
    store.put(spec)
    assert store.get(spec.id) == spec


def test_of_several_writers_at_once_exactly_one_wins(config):
    def put(spec):
        store = open_store(config)
        start.wait()
        try:
            return store.put(spec)
        except SpecConflict:
            return False

    for _ in range(3):
        first, start = fresh(), threading.Barrier(4)
        rivals = [replace(first, crawl_settings=replace(first.crawl_settings, retries=n)) for n in range(4)]
        with ThreadPoolExecutor(4) as pool:
            won = list(pool.map(put, rivals))
        assert won.count(True) == 1
        assert open_store(config).get(first.id) == rivals[won.index(True)]


def test_an_invalid_spec_made_in_code_is_not_stored(config):
    with pytest.raises(InvalidSpec):
        open_store(config).put(CrawlSpec())


def test_a_dead_writers_claim_is_cleared():
    with running_hdfs() as hdfs:
        store, spec = open_store(configuration("hdfs", hdfs.url)), fresh()
        hdfs.files[f"/specs/drafts/{key_of(spec.id)}.dead"] = b'{"half'
        store.patience = 0.2
        assert store.put(spec)
        assert list(hdfs.files) == [f"/specs/{key_of(spec.id)}.json"]


def test_hdfs_failures_that_fsspec_passes_over_are_errors():
    with running_hdfs() as hdfs:
        store, spec = open_store(configuration("hdfs", hdfs.url)), fresh()
        hdfs.refuse_renames = True
        with pytest.raises(GossamerError, match="did not keep"):
            store.put(spec)
        hdfs.refuse_renames = False
        store.put(spec)
        hdfs.fail_reads = True
        with pytest.raises(GossamerError, match="Could not obtain block"):
            store.get(spec.id)


@pytest.mark.parametrize(("kind", "scheme"), [("hdfs", "webhdfs"), ("triplestore", "http"), ("http", "http")])
def test_a_silent_server_is_given_up_on(kind, scheme, monkeypatch):
    monkeypatch.setenv("GOSSAMER_TOKEN", "sesame")
    with Server(fallback=lambda request: request.stall()) as server, pytest.raises(GossamerError, match="timed out"):
        open_store(configuration(kind, f"{scheme}://{server.host}/specs", timeout=0.2)).get("a:b")


def test_the_http_store_passes_on_what_the_service_refuses(tmp_path, monkeypatch):
    with http_service(tmp_path) as config:
        with pytest.raises(InvalidSpec, match="tokenVariable"):
            open_store(config).put(CrawlSpec.from_dict(FULL))
        with mock.patch.dict(os.environ, SERVICE_TOKEN="wrong"), pytest.raises(GossamerError, match="HTTP 401"):
            open_store(config).get("a:b")
    with pytest.raises(UsageError, match="UNSET_TOKEN"):
        open_store(configuration("http", config["crawlspec.location"], token_variable="UNSET_TOKEN"))
    monkeypatch.setenv("GOSSAMER_TOKEN", "sesame")
    with Server() as stranger, pytest.raises(GossamerError, match="not gossamer's"):
        open_store(configuration("http", stranger.origin)).get("a:b")


def test_a_sparql_login_comes_from_the_environment(monkeypatch):
    with Server(fallback=Response(403, body="no")) as server:
        config = configuration("triplestore", server.url("/sparql"), token_variable="SPARQL_TOKEN")
        with pytest.raises(UsageError, match="SPARQL_TOKEN"):
            open_store(config)
        monkeypatch.setenv("SPARQL_TOKEN", "sesame")
        with pytest.raises(GossamerError, match="HTTP 403"):
            open_store(config).get("a:b")
        assert server.requests[0].headers["authorization"] == "Bearer sesame"


@pytest.mark.parametrize("written", ['[crawlspec]\nclass = "triplestore"\nlocation = "db"', None])
def test_the_configuration_chooses_the_store(tmp_path, monkeypatch, written):
    dotted = '"crawlspec.class" = "triplestore"\n"crawlspec.location" = "db"'
    (tmp_path / "gossamer.toml").write_text(written or dotted, "utf-8-sig")
    monkeypatch.chdir(tmp_path)
    spec = fresh()
    open_store().put(spec)
    assert (tmp_path / "db/CURRENT").exists()
    assert load_crawl_specification(spec.id) == spec
    monkeypatch.setenv("GOSSAMER_CRAWLSPEC_CLASS", "files")
    monkeypatch.setenv("GOSSAMER_CRAWLSPEC_LOCATION", str(tmp_path / "plain"))
    assert open_store().find(spec.id) is None
    monkeypatch.setenv("GOSSAMER_CRAWLSPEC_CLASS", "tripplestore")
    with pytest.raises(UsageError, match="Did you mean triplestore"):
        open_store()


def test_a_jobs_context_gives_its_crawls_specs():
    first = fresh()
    second = build_spec(first, [], {"delay": 9})
    context = pickle.loads(pickle.dumps(SimpleNamespace(specs=[first, second])))
    assert load_crawl_specification(context=context) == second
    assert load_crawl_specification(first.id, context) == first
