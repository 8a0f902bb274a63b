"""`search --passages`, and function words in plain search."""

import os

import pytest
from support import missing, rows, run

import gossamer
from gossamer.focus.meaning import Encoder
from gossamer.focus.model_files import DEFAULT_MODEL, RERANKER, ModelUnavailable, locate
from gossamer.testing import Response
from gossamer.workspace.jobs import wait_until
from gossamer.workspace.report_windows import report_window
from gossamer.workspace.root import Workspace

SECTIONS = {
    "leaks": "Dripping taps</h2><p>Replace the rubber washer when water keeps running from a closed faucet.",
    "bread": "Loaves</h2><p>Knead flour, yeast and salt, let the dough rise, and bake it in a hot oven.",
    "stars": "The night sky</h2><p>A telescope shows the rings of Saturn and the moons of Jupiter.",
    "tea": "お茶</h2><p>緑茶は低い温度のお湯で淹れます。",
}


def manual(sections):
    return "<meta charset=utf-8><title>Handbook</title><main><h1>Handbook</h1>" + "".join(
        f"<h2 id={name}>{text}" for name, text in sections.items()
    )


@pytest.fixture
def crawl(tmp_path, site):
    site.routes |= {"/": manual(SECTIONS), "/copy": manual(SECTIONS), "/old": "<p>The oven of the old house is gone."}
    return gossamer.crawl([site.url(path) for path in ("/copy", "/", "/old")], tmp_path / "crawl", delay=0)


def places(crawl, question, **options):
    return [row["url"].rpartition("/")[2] for row in crawl.search(question, passages=True, **options)]


def test_a_question_needs_only_some_of_its_words_and_gets_chunks_of_the_corpus(crawl):
    found = rows("search", crawl.path, "--passages", "how long should the dough stay in my oven?")
    assert [row["url"].rpartition("/")[2] for row in found] == ["#bread", "old"]
    assert found[0]["ranking"] == "words"
    chunk = next(row for row in crawl.corpus(chunks=150) if row["id"] == found[0]["id"])
    assert chunk.items() <= found[0].items()
    assert places(crawl, "緑茶の温度は何度ですか")[0] == "#tea"
    assert places(crawl, "dough oven", offset=1) == ["old"]
    assert places(crawl, "dough", host="example.org") == []
    for odd in ("", '"', "* NEAR(", "zebra OR -", "\0\ud800", "x " * 5000):
        assert places(crawl, odd) == []
    assert "words alone: GOSSAMER_MODEL is none" in run("search", crawl.path, "--passages", "oven").stderr
    with pytest.raises(gossamer.GossamerError, match="Cannot rank by meaning"):
        places(crawl, "oven", ranking="meaning")


@pytest.fixture
def models(monkeypatch):
    try:
        for model in (DEFAULT_MODEL, RERANKER):
            locate(model, download=bool(os.environ.get("GOSSAMER_TEST_EVERYTHING")))
    except ModelUnavailable:
        missing("the models are not downloaded: run `search --passages` once")
    monkeypatch.setenv("GOSSAMER_MODEL", DEFAULT_MODEL)


def test_a_server_answers_by_words_until_the_model_has_read_the_crawl(crawl, models, monkeypatch):
    monkeypatch.setattr("gossamer.reports.passages.ranking._READ_IN_A_REQUEST", 0)
    campaign = Workspace(crawl.path.parent).campaign(crawl.path.name)

    def ask():
        return report_window(campaign, "search", {"query": "oven", "passages": True}, 0, 1, 200)[0]

    lock = campaign.job("meaning").lock
    campaign.job().stem.parent.mkdir(parents=True, exist_ok=True)
    assert lock.acquire(patience=0)  # as if the reading were under way
    early = ask()
    lock.release()
    assert "yet to read" in early.left_out[0] and early.items[0]["ranking"] == "words"
    assert wait_until(lambda: ask().items[0]["ranking"] == "meaning", 200)


def test_meaning_finds_other_words_and_reads_only_what_has_changed(crawl, site, models, monkeypatch):
    assert places(crawl, "fixing leaky plumbing", ranking="words") == []
    assert places(crawl, "fixing leaky plumbing")[0] == "#leaks"
    assert places(crawl, "how can I see planets?")[0] == "#stars"

    site.routes["/"] = site.routes["/copy"] = manual(SECTIONS | {"stars": "Pets</h2><p>Walk a puppy twice a day."})
    site.routes["/old"] = Response(410)
    crawl.refresh()
    read, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts, *most: read.extend(texts) or encode(self, texts, *most))
    crawl = gossamer.open(crawl.path)
    assert places(crawl, "dog exercise")[0] == "#stars"
    assert len(read) == 2  # the edited section and the question
    assert "old" not in places(crawl, "the old house")


def test_function_words_count_in_the_ranking_and_are_not_required(tmp_path, site):
    texts = {
        "null": "A null stands for a missing value. Compare null with care.",
        "constraint": "A column that is not null must have a value in each of the rows of its table.",
        "order": "The order of rows. An order is kept.",
        "sorting": "Rows are sorted with an order by clause at the end of the query, if there is one.",
        **{f"other{n}": f"Page {n} is not about that, and was written by someone." for n in range(4)},
    }
    site.routes |= {f"/{name}": f"<p>{text}" for name, text in texts.items()}
    crawl = gossamer.crawl([site.url(f"/{name}") for name in texts], tmp_path / "crawl", delay=0)

    def names(query):
        return [row["url"].rpartition("/")[2] for row in crawl.search(query)]

    assert names("null") == names("not null")[::-1] == ["null", "constraint"]
    assert names("order") == names("order by")[::-1] == ["order", "sorting"]
    assert names('"not" null') == names("not null -care") == ["constraint"]
    assert 'required only in quotes: "not"' in run("search", crawl.path, "not null").stderr


def test_one_long_section_does_not_crowd_out_the_others(tmp_path, site):
    long = "".join(f"<p>{f'Oven {number} is an oven. ' * 25}" for number in range(6))
    site.routes["/"] = manual(SECTIONS | {"ovens": f"Ovens</h2>{long}"})
    crawl = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0)
    assert "#bread" in (found := places(crawl, "oven"))[1:5] and found.count("#ovens") == 6
