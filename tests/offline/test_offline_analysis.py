import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import rows, run

import gossamer
from gossamer.testing import SyntheticWeb

PAGES = 240
ANALYSIS = """
def size(page):
    return {"bytes": len(page.body), "title": page.document.select_one("title").text}

def fussy(page):
    return 1 / 0 if page.url.endswith("/") else None
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with SyntheticWeb(hosts=2, pages=PAGES // 2) as web:
        return gossamer.crawl(web.seeds, tmp_path_factory.mktemp("offline") / "crawl", delay=0, per_host=4).path


@pytest.fixture
def crawl(finished, tmp_path):
    return gossamer.open(shutil.copytree(finished, tmp_path / "copy"))


def length(page):
    return len(page.body)


def test_only_new_pages_are_read(tmp_path):
    with SyntheticWeb(pages=30) as web:
        crawl = gossamer.crawl(web.seeds, tmp_path, delay=0, max_pages=10)
        assert [crawl.analyse(length).pages_read for _ in range(2)] == [10, 0]
        gossamer.crawl(web.seeds, tmp_path, max_pages=30)
    done = crawl.analyse(length)
    assert done.pages_read == 20
    assert {row["url"]: row["value"] for row in done} == {page["url"]: page["size"] for page in crawl.pages()}


def test_an_interrupted_analysis_keeps_its_work(crawl):
    def interrupt(name, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        crawl.analyse(length, progress=interrupt)
    done = crawl.analyse(length)
    assert 0 < done.pages_read < PAGES == len(list(done))


def test_a_page_that_two_runs_analyse_at_once_is_listed_once(crawl):
    quicker, listed = [], []

    def overtake(name, done, total):
        if not quicker:
            quicker.append(iter(crawl.analyse(length, workers=1)))
            listed.append(next(quicker[0]))

    crawl.analyse(length, workers=1, progress=overtake)
    assert sorted(row["url"] for row in (*listed, *quicker[0])) == sorted(page["url"] for page in crawl.pages())


def test_a_closure_with_other_values_is_another_analysis(crawl):
    def times(factor):
        return lambda page: factor

    assert [sum(crawl.analyse(times(factor)).values()) for factor in (1, 2)] == [PAGES, 2 * PAGES]


def test_workers_do_not_run_an_unguarded_script_again(crawl, tmp_path):
    script = f"""
import os, gossamer
with open("runs", "a") as runs:
    runs.write("ran\\n")
def process(page):
    return os.getpid()
pids = list(gossamer.open({str(crawl.path)!r}).analyse(process, workers=2).values())
print(len(pids), os.getpid() in pids)
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == ([str(PAGES), "False"], "")
    assert (tmp_path / "runs").read_text() == "ran\n"


def test_a_dead_worker_is_an_error_with_a_place(crawl):
    with pytest.raises(gossamer.GossamerError, match="worker died at or after http"):
        crawl.analyse(lambda page: os._exit(1), workers=2)


def test_any_executor_can_do_the_work(crawl):
    with ThreadPoolExecutor(2) as threads:
        assert sum(crawl.analyse(length, executor=threads).values()) == sum(page["size"] for page in crawl.pages())


def test_a_function_in_a_file_runs_again_only_once_it_is_edited(crawl, tmp_path):
    (file := tmp_path / "mine.py").write_text(ANALYSIS)
    expected = [{"url": page["url"], "bytes": page["size"], "title": page["title"]} for page in crawl.pages()]
    assert sorted(rows("analyse", crawl.path, f"{file}:size"), key=str) == sorted(expected, key=str)
    assert f"Read 0 of {PAGES}" in run("analyse", crawl.path, f"{file}:size").stderr
    file.write_text(ANALYSIS.replace("len(page.body)", "0"))
    assert {row["bytes"] for row in crawl.analyse(f"{file}:size")} == {0}


def test_pages_on_which_a_function_raises_are_reported(crawl, tmp_path):
    (file := tmp_path / "mine.py").write_text(ANALYSIS)
    said = run("analyse", crawl.path, f"{file}:fussy", code=1).stderr
    assert "failed on 2 of them" in said
    assert "ZeroDivisionError" in said
    assert crawl.analyse(f"{file}:fussy").pages_read == 2  # the cause may have passed


def test_a_spec_runs_its_analyses_but_not_its_code_unasked(tmp_path):
    (file := tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'loaded')!r}, 'w').close()\n{ANALYSIS}")
    with SyntheticWeb(pages=5) as web:
        spec = tmp_path / "spec.json"
        config = {"analyses": ["facts", f"{file}:size"]}
        spec.write_text(json.dumps({"htmlCrawlSpec": {"seedURLs": web.seeds}, "offlineAnalysisConfig": config}))
        crawl = gossamer.crawl(web.seeds, tmp_path / "crawl", spec=spec, delay=0)
    assert crawl.analyse("facts").pages_read == 0
    with pytest.raises(gossamer.UsageError, match="--allow-code"):
        crawl.analyse()
    assert not (tmp_path / "loaded").exists()
    assert len(list(crawl.analyse(allow_code=True))) == 5


@pytest.mark.parametrize("wanted", ["nonsense", "absent.py:f", "json:absent", "no_such_module:f", lambda: 1, 7])
def test_what_is_no_analysis_is_refused(crawl, wanted):
    with pytest.raises(gossamer.UsageError):
        crawl.analyse(wanted)


def test_damaged_derived_files_are_made_again(crawl):
    run("analyse", crawl.path, "facts")
    for file in (crawl.path / "derived").iterdir():
        file.write_bytes(b"rubbish" * 1000)
    assert crawl.analyse("facts").pages_read == PAGES


@pytest.mark.skipif(sys.platform != "linux", reason="the user cache is moved through XDG_CACHE_HOME")
def test_results_go_to_the_user_cache_if_the_folder_takes_none(crawl, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (crawl.path / "derived").write_text("in the way")
    assert [crawl.analyse(length).pages_read for _ in range(2)] == [PAGES, 0]
    assert list((tmp_path / "cache").rglob("*.sqlite"))
