"""Application detection and link roles on MediaWiki and DokuWiki, from Debian's packages."""

import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from mediawiki import running_wiki, wait_for_port
from support import missing

import gossamer

DOKUWIKI = Path("/usr/share/dokuwiki")
ARTICLES = [f"tea{number}" for number in range(8)]
DOKUWIKI_DATA = (
    "pages",
    "attic",
    "media",
    "media_attic",
    "media_meta",
    "meta",
    "cache",
    "index",
    "locks",
    "tmp",
    "log",
)


def chain(number):
    """Each article links only to the next, so that going by depth would fetch every tool page first."""
    return f"Article number {number}. [[{ARTICLES[(number + 1) % len(ARTICLES)]}]]"


@contextmanager
def running_dokuwiki(folder):
    if not (shutil.which("php") and DOKUWIKI.exists()):
        missing("DokuWiki is not installed: apt-get install dokuwiki php-cli")
    for name in DOKUWIKI_DATA:
        (folder / name).mkdir(parents=True)
    for number, name in enumerate(ARTICLES):
        (folder / f"pages/{name}.txt").write_text(chain(number))
    (folder / "local.php").write_text(f"<?php $conf['savedir'] = '{folder}'; $conf['updatecheck'] = 0;")
    (folder / "first.php").write_text(f"<?php define('DOKU_CONF', '{folder}/');")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["php", "-d", f"auto_prepend_file={folder}/first.php", "-S", f"127.0.0.1:{port}", "-t", DOKUWIKI]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for_port(port, server)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_dokuwiki_articles_come_first(tmp_path):
    with running_dokuwiki(tmp_path / "wiki") as origin:
        articles = [f"{origin}/doku.php?id={name}" for name in ARTICLES]
        done = gossamer.crawl(articles[:1], tmp_path / "c", application=["wiki=0.9"], max_pages=9, delay=0)
    pages = list(done.pages())
    assert {page["url"] for page in pages} == {*articles, f"{origin}/doku.php?id=start"}
    assert {page["score"] for page in pages} == {0.9}
    assert any("do=edit" in row["url"] and row["outcome"] == "skipped" for row in done.pages(all=True))


def test_mediawiki_articles_come_first(tmp_path):
    with running_wiki(tmp_path / "wiki") as wiki:
        for number, name in reversed(list(enumerate(ARTICLES))):  # a link to a page not yet written stays red
            wiki.write(name, chain(number))
        articles = [wiki.url(name.capitalize()) for name in ARTICLES]
        done = gossamer.crawl(articles[:1], tmp_path / "c", application=["MediaWiki=0.9"], max_pages=9, delay=0)
    pages = list(done.pages())
    assert {page["url"] for page in pages} == {*articles, wiki.url("Main Page")}
    assert {page["score"] for page in pages} == {0.9}
    history = next(row["url"] for row in done.pages(all=True) if "action=history" in row["url"])
    assert "an edit, history or tool page" in str(done.why(history))
