"""Matching by meaning, with the real model, and what happens without it."""

import os
import shutil

import pytest
from support import missing, run

import gossamer
from gossamer.focus.model_files import DEFAULT_MODEL, ModelUnavailable, locate
from gossamer.testing import Response, Server

ROUTES = {
    "/": "".join(f"<p><a href=/{name}>{name}</a>" for name in ("taxes", "recipes", "football", "telescopes")),
    "/telescopes": "<title>Telescopes</title><p>How to observe planets, galaxies and distant stars at night.",
}


@pytest.fixture(autouse=True)
def extra():
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        pytest.importorskip(module, reason="the semantic extra is not installed")


@pytest.fixture
def model_folder(tmp_path):
    try:
        files = locate(DEFAULT_MODEL, download=bool(os.environ.get("GOSSAMER_TEST_EVERYTHING")))
    except ModelUnavailable:
        missing(f"{DEFAULT_MODEL} is not downloaded: crawl once with --topic")
    (folder := tmp_path / "model").mkdir()
    shutil.copy(files.network, folder / "model.onnx")
    shutil.copy(files.tokenizer, folder)
    return folder


def test_the_model_finds_a_page_that_never_names_the_topic(tmp_path, monkeypatch, model_folder):
    def second_page(model):
        monkeypatch.setenv("GOSSAMER_MODEL", model)
        with Server(ROUTES, fallback="<p>Something else") as site:
            folder = tmp_path / f"crawl{len(model)}"
            return list(gossamer.crawl([site.url("/")], folder, topic=["astronomy"], max_pages=2, delay=0).pages())[1]

    assert second_page("none")["url"].endswith("/taxes")
    for model in (str(model_folder), DEFAULT_MODEL):
        page = second_page(model)
        assert page["url"].endswith("/telescopes")
        assert page["score"] > 0.4


def test_a_failed_download_is_said_once_and_the_crawl_goes_on(tmp_path):
    with Server({}, fallback=Response(403)) as hub, Server(ROUTES, fallback="<p>x") as site:
        settings = {"GOSSAMER_MODEL": "", "HF_ENDPOINT": hub.origin, "HF_HOME": str(tmp_path / "hub")}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | settings
        done = run("crawl", site.url("/"), "-o", tmp_path / "c", "--topic", "taxes", "--delay", 0, env=environment)
    assert any("tokenizer.json" in target for target in hub.targets)
    assert "could not be downloaded" in done.stderr
    assert done.stderr.count("matched by their words only") == 1
    assert len(list(gossamer.open(tmp_path / "c").pages())) == 5


def test_a_folder_without_a_model_is_refused(tmp_path):
    with Server(ROUTES) as site:
        environment = os.environ | {"GOSSAMER_MODEL": str(tmp_path)}
        done = run("crawl", site.url("/"), "-o", tmp_path / "c", "--topic", "taxes", code=2, env=environment)
    assert "tokenizer.json" in done.stderr
    assert not site.requests


def test_a_damaged_model_is_said(tmp_path, model_folder):
    (model_folder / "model.onnx").write_bytes(b"half a download")
    with Server({"/": "<p>taxes"}) as site:
        environment = os.environ | {"GOSSAMER_MODEL": str(model_folder)}
        done = run("crawl", site.url("/"), "-o", tmp_path / "c", "--topic", "taxes", env=environment)
    assert "matched by their words only" in done.stderr
