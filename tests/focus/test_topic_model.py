"""Matching by meaning, with the real model, and what happens without it."""

import os
import re
import shutil

import pytest
from support import missing, run

import gossamer
from gossamer.focus.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL, ModelUnavailable, locate, wanted_model
from gossamer.spec.options import build_spec
from gossamer.testing import Response, Server

ROUTES = {
    "/": "".join(f"<p><a href=/{name}>{name}</a>" for name in ("taxes", "recipes", "football", "telescopes")),
    "/telescopes": "<title>Telescopes</title><p>How to observe planets, galaxies and distant stars at night.",
}


@pytest.fixture(autouse=True)
def extra():
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        pytest.importorskip(module, reason="the semantic extra is not installed")


def files_of(model):
    try:
        return locate(model, download=bool(os.environ.get("GOSSAMER_TEST_EVERYTHING")))
    except ModelUnavailable:
        return missing(f"{model} is not downloaded: crawl once with --topic, and with --language de")


@pytest.fixture
def model_folder(tmp_path):
    files = files_of(DEFAULT_MODEL)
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


def test_an_english_topic_finds_a_german_page(tmp_path, monkeypatch):
    files_of(MULTILINGUAL_MODEL)
    monkeypatch.setenv("GOSSAMER_MODEL", "")
    routes = {
        "/": "<html lang=de>"
        + "".join(f"<p><a href=/{n}>{w}</a>" for n, w in enumerate(["Steuern", "Garten", "Küche"])),
        "/2": "<html lang=de><title>Aus der Küche</title><p>Wie man Suppen zubereitet und Gemüse brät.",
    }
    with Server(routes, fallback="<p>Etwas anderes") as site:
        done = gossamer.crawl(site.url("/"), tmp_path, topic="cooking", language="de", max_pages=2, delay=0)
    page = list(done.pages())[1]
    assert page["url"].endswith("/2")
    assert page["score"] > 0.4


@pytest.mark.parametrize(
    ("languages", "is_multilingual"),
    [([], False), (["en-GB", "de=0"], False), (["en", "*=0.1"], False), (["*"], True), (["en", "pt-BR=0.2"], True)],
)
def test_the_languages_choose_the_model(monkeypatch, languages, is_multilingual):
    monkeypatch.setenv("GOSSAMER_MODEL", "")
    model = wanted_model(build_spec(None, ["example.org"], {"topic": "tea", "language": languages}))
    assert model == (MULTILINGUAL_MODEL if is_multilingual else DEFAULT_MODEL)


def test_a_failed_download_is_said_once_and_the_crawl_goes_on(tmp_path):
    with Server({}, fallback=Response(403)) as hub, Server(ROUTES, fallback="<p>x") as site:
        settings = {"GOSSAMER_MODEL": "", "HF_ENDPOINT": hub.origin, "HF_HOME": str(tmp_path / "hub")}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | settings
        done = run("crawl", site.url("/"), "-o", tmp_path / "c", "--topic", "taxes", "--delay", 0, env=environment)
    assert any(re.search("/resolve/[0-9a-f]{40}/tokenizer.json", target) for target in hub.targets)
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
