"""A race, a kill or a failed write loses nothing, and leaves nothing behind."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import GOSSAMER, eventually, run

import gossamer
from gossamer.errors import GossamerError
from gossamer.testing import Server
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.wishes import add

posix = pytest.mark.skipif(os.name != "posix", reason="needs resource limits, modes and links")
PAGES = {
    f"/{n or ''}": f'<title>{n}</title><p>{os.urandom(400).hex(" ", 4)}.</p><a href="/{n + 1}">on</a>'
    for n in range(60)
}
HOLDS_A_DRAFT = """
import pathlib, sys
from gossamer.output.files import whole_file
with whole_file(pathlib.Path(sys.argv[1])) as file:
    file.write(b"slow")
    print(flush=True)
    input()
"""


@pytest.fixture(scope="module")
def site():
    with Server(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def original(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "crawl"
    return gossamer.crawl(site.url("/"), folder, delay=0, max_pages=50, resolve={"www.a.test": "127.0.0.1"}).path


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "crawl")


def at_once(action, values):
    with ThreadPoolExecutor(len(values)) as pool:
        list(pool.map(action, values))


@pytest.mark.parametrize("is_running", [False, True])
def test_changes_steered_at_once_are_all_kept(site, folder, is_running):
    seeds = [site.url(f"/more/{n}") for n in range(6)]
    if is_running:
        crawler = subprocess.Popen([*GOSSAMER, "resume", folder, "--delay", "60", "--max-pages", "99", "-q"])
        eventually(lambda: gossamer.open(folder).status().state == "running")
    try:
        at_once(lambda seed: gossamer.open(folder).steer(seed), seeds)
    finally:
        if is_running:
            crawler.kill()
            crawler.wait()
    assert set(seeds) <= set(gossamer.open(folder).spec.get_seed_urls())


def test_so_are_those_from_the_cockpit(folder, tmp_path):
    patterns = [f"re:/private{n}" for n in range(6)]
    at_once(lambda each: add(Campaign("c", str(folder), tmp_path, public_only=False), "exclude", each), patterns)
    assert sorted(gossamer.open(folder).spec.crawl_settings.exclude) == patterns


def files_in(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@posix
@pytest.mark.parametrize("command", ["corpus -o x.jsonl", "corpus -o x.csv.gz", "report -o x.html", "export x.warc.gz"])
def test_a_failed_write_leaves_the_earlier_file(folder, tmp_path, command):
    import resource

    (out := tmp_path / "out").mkdir()
    name, *more = command.split()
    run(name, folder, *more, cwd=out)
    good = files_in(out)
    cap = min(map(len, good.values())) // 2
    # The cap would also stop SQLite from sizing the index of its log, which this reader has done by now.
    with gossamer.open(folder)._analysing() as analyser:
        analyser.reader.tally()
        run(
            name,
            folder,
            *more,
            cwd=out,
            code=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (cap, cap)),
        )
    assert files_in(out) == good


def test_a_discovery_that_fails_leaves_the_earlier_list(site, tmp_path):
    (urls := tmp_path / "urls.txt").write_text("earlier\n")
    assert "was not written" in run("discover", "--crawl", site.url("/gone"), "-o", urls, code=1).stderr
    assert urls.read_text() == "earlier\n"


@posix
def test_a_replaced_file_keeps_its_mode_and_its_links(folder, tmp_path):
    (real := tmp_path / "real.jsonl").touch(0o600)
    (link := tmp_path / "link.jsonl").symlink_to(real)
    run("pages", folder, "-o", link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, len(real.read_text().splitlines())) == (True, 0o600, 50)
    assert len(run("pages", folder, "-o", "/dev/stdout", "--format", "jsonl").stdout.splitlines()) == 50


def test_the_draft_of_a_killed_command_is_cleared_and_that_of_a_live_one_is_not(folder, tmp_path):
    out = tmp_path / "out"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", HOLDS_A_DRAFT, out / "killed"], **pipes) as killed,
        subprocess.Popen([sys.executable, "-c", HOLDS_A_DRAFT, out / "live"], **pipes) as live,
    ):
        killed.stdout.readline(), live.stdout.readline()
        killed.kill()
        killed.wait()
        run("import", *folder.glob("shards/*/*.warc.gz"), "-o", out / "imported")
        live.communicate(b"\n")
    assert sorted(path.name for path in out.iterdir()) == ["imported", "live"]
    assert (out / "live").read_bytes() == b"slow"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("specs/0001.json", "0001.json is empty"),
        ("network.json", "network.json is empty. Delete it, and give --proxy"),
        ("public_suffix_list.dat", "public_suffix_list.dat is empty"),
        ("shards/000/state.sqlite", "verify --repair"),
    ],
)
def test_an_emptied_file_is_named(site, folder, name, said):
    (folder / name).write_bytes(b"")
    with pytest.raises(GossamerError, match=said):
        gossamer.crawl(site.url("/").replace("127.0.0.1", "www.a.test"), folder, max_pages=51, scope="domain")


def test_an_emptied_database_is_rebuilt(folder):
    (folder / "shards/000/state.sqlite").write_bytes(b"")
    gossamer.open(folder).verify(repair=True)
    assert gossamer.open(folder).status().pages == 50


def test_a_crawl_that_lost_its_status_is_still_finished(folder):
    (folder / "status.json").write_bytes(b"")
    status = json.loads(run("status", folder, "--json").stdout)
    assert (status["state"], status["stop_reason"], status["pages"]) == ("finished", "max_pages", 50)


@pytest.mark.parametrize("password", ["hunter2", "hun/ter2", "hun ter2", "hun@ter2", "hun,ter2", "hun#ter2" * 40])
def test_a_rejected_seed_does_not_show_its_password(tmp_path, password):
    seed = f"ftp://bob:{password}@example.org/"
    (tmp_path / "seeds.txt").write_text(seed + "\n")
    for arguments in ([seed], ["-i", tmp_path / "seeds.txt"]):
        said = run("crawl", *arguments, "-o", tmp_path / "out", code=2).stderr
        assert "bob:***@example.org" in said
        assert "ter2" not in said
