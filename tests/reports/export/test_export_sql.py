import re
from contextlib import nullcontext

import pytest
import sql_servers
import sqlalchemy
from graph_site import AWKWARD_PATH

from gossamer.errors import GossamerError, UsageError


@pytest.fixture(scope="module", params=["sqlite", "postgresql", "mariadb"])
def server(request, tmp_path_factory):
    sqlite = nullcontext(f"sqlite:///{tmp_path_factory.mktemp('sql')}/crawl.db")
    with sqlite if request.param == "sqlite" else getattr(sql_servers, request.param)() as url:
        yield url


@pytest.fixture
def address(server):
    """The URL as a user would write it, without a driver."""
    return re.sub(r"\+\w+", "", server, count=1)


@pytest.fixture
def sql(server):
    def run(statement):
        with sqlalchemy.create_engine(server, poolclass=sqlalchemy.NullPool).begin() as connection:
            result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else None

    run("DROP TABLE IF EXISTS pages")
    run("DROP TABLE IF EXISTS links")
    return run


def test_exporting_twice_gives_each_row_once(small, address, sql, run_gossamer):
    small.crawl.export(address)
    assert sql_servers.PASSWORD not in run_gossamer("export", small.folder, address).stderr
    assert sorted(sql("SELECT * FROM links")) == sorted(small.crawl.graph())
    assert sorted(sql("SELECT url, title FROM pages")) == sorted((p["url"], p["title"]) for p in small.crawl.pages())
    content = {url.removeprefix(small.origin): html for url, _, html in sql("SELECT * FROM pages")}
    assert content[AWKWARD_PATH] == small.routes[AWKWARD_PATH].replace("\0", "\ufffd")
    assert "<title>Café</title>" in content["/A"]
    assert sql(f"SELECT title FROM pages WHERE url = '{small.origin}/a'") == [("A",)]


def test_other_crawls_stay_and_stale_links_go(small, wide, address, sql):
    small.crawl.export(address, external=True)
    assert wide.crawl.export(address).counts == {"pages": len(wide.pages), "links": len(wide.edges)}
    small.crawl.export(address)
    assert sorted(sql("SELECT source, target FROM links")) == sorted([*wide.edges, *small.crawl.graph()])
    assert sql("SELECT count(*) FROM pages") == [(len(wide.pages) + 8,)]


def test_a_refusal_undoes_the_whole_export(small, address, sql):
    small.crawl.export(address)
    sql("UPDATE pages SET title = 'kept'")
    sql("DROP TABLE links")
    sql("CREATE TABLE links (source TEXT, target TEXT, needed INTEGER NOT NULL)")
    with pytest.raises(GossamerError, match=r"refused the export.*needed"):
        small.crawl.export(address)
    assert sql("SELECT title FROM pages") == [("kept",)] * 8


def test_a_table_of_another_shape_is_left_alone(small, address, sql):
    sql("CREATE TABLE pages (url TEXT, body TEXT)")
    with pytest.raises(UsageError, match="without the column title"):
        small.crawl.export(address)


@pytest.mark.parametrize("server", ["postgresql", "mariadb"], indirect=True)
def test_a_wrong_password_is_reported_and_not_shown(small, address, run_gossamer):
    said = run_gossamer("export", small.folder, address.replace(sql_servers.PASSWORD, "wr0ng"), code=1).stderr
    assert re.search("authentication failed|Access denied", said)
    assert "wr0ng" not in said


@pytest.mark.parametrize("server", ["postgresql"], indirect=True)
def test_sslmode_is_obeyed(small, address, sql):
    with pytest.raises(GossamerError, match="SSL"):
        small.crawl.export(address + "?sslmode=require")
    assert small.crawl.export(address + "?sslmode=disable").counts["pages"] == 8


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
def test_a_page_beyond_the_packet_limit_is_reported(small, address, sql):
    sql("SET GLOBAL max_allowed_packet = 65536")
    try:
        [note] = small.crawl.export(address).notes
    finally:
        sql("SET GLOBAL max_allowed_packet = DEFAULT")
    assert AWKWARD_PATH in note
    assert sql("SELECT url FROM pages WHERE content IS NULL") == [(small.origin + AWKWARD_PATH,)]


@pytest.mark.parametrize(
    "url", ["oracle://u:pw0@127.0.0.1/db", "mysql://u:pw0@127.0.0.1:x/db", "mysql://u:a@pw0@127.0.0.1/db", "sqlite://"]
)
def test_a_bad_url_is_a_usage_error(small, url):
    with pytest.raises(UsageError) as error:
        small.crawl.export(url)
    assert "pw0" not in str(error.value)
