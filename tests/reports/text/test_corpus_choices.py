"""Which URL stands for a page, what narrows a corpus, its files, and cut bodies."""

import pytest
from corpus_prose import ENGLISH, page, paragraph
from support import rows, run
from visiting import links

import gossamer
from gossamer.output.page_files import write_page_files
from gossamer.testing import Response, Server

LONG = [paragraph(number) for number in range(30)]


def naming(canonical, *paragraphs):
    return page("Kilns", *paragraphs, head=f'<link rel="canonical" href="{canonical}">')


def listed(visit, routes, *seeds):
    with Server({"/": f"<nav>{links(*routes)}</nav>"} | routes) as site:
        crawl = visit(site.url(), *map(site.url, seeds), all_views=True).crawl
    return [row["url"].removeprefix(site.url()) for row in crawl.corpus(workers=1)]


@pytest.mark.parametrize("step", [1, -1])
def test_copies_go_under_their_canonical_url_whichever_came_first(visit, step):
    copies = ["/?p=7", "/k?utm_source=a", "/posts/the-kiln/"][::step]
    routes = {path: naming("/posts/the-kiln/", *LONG, f"Seen {n} times.") for n, path in enumerate(copies)}
    assert listed(visit, routes) == ["posts/the-kiln/"]


def test_a_canonical_url_is_followed_through_its_redirect(visit):
    routes = {
        "/a": naming("/old", *LONG),
        "/old": Response(301, {"Location": "/the/new"}),
        "/the/new": page("Kilns", *LONG),
    }
    assert listed(visit, routes) == ["the/new"]


def test_a_canonical_url_with_another_text_or_that_was_not_fetched_changes_nothing(visit):
    routes = {"/a": naming("/b", *LONG[:9]), "/b": naming("/b", *LONG[20:]), "/c": naming("/unlinked", ENGLISH)}
    assert listed(visit, routes) == ["a", "b", "c"]


def test_tracking_parameters_give_way_without_a_canonical_link(visit):
    routes = {"/a?gclid=1": page("Kilns", *LONG, "One."), "/a": page("Kilns", *LONG, "Two.")}
    assert listed(visit, routes, "/a?gclid=1") == ["a"]


def test_the_www_copy_gives_way_to_the_seed_s_host(visit):
    with Server({"/a": page("Kilns", *LONG)}) as site:
        bare, www = (f"http://{name}:{site.port}" for name in ("kiln.test", "www.kiln.test"))
        site.routes["/"] = f"<nav>{links(www + '/a', bare + '/a')}</nav>"
        names = dict.fromkeys(("kiln.test", "www.kiln.test"), site.address)
        done = visit(bare, resolve=names, all_views=True)
    assert set(done.pages) >= {www + "/a", bare + "/a"}
    assert [row["url"] for row in done.crawl.corpus()] == [bare + "/a"]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    body = f"<main><p>{ENGLISH} See <a href=/b/c.html>the map</a>.<p class=ad>{paragraph(1)}</main><footer>Fin</footer>"
    routes = {"/": body, "/b/c.html": f"<p>{paragraph(2)}"}
    with Server(routes) as site:
        return gossamer.crawl(site.url(), tmp_path_factory.mktemp("choices") / "out", delay=0)


def test_markdown_keeps_links_as_text_and_says_so_unless_they_are_asked_for(crawl):
    plain, linked = run("corpus", crawl.path, "--markdown"), run("corpus", crawl.path, "--markdown", "--links")
    assert "See the map." in plain.stdout and "Links were kept as their text" in plain.stderr
    assert "See [the map](http://" in linked.stdout and "Links were" not in linked.stderr
    assert "Links were kept as their text" in run("corpus", crawl.path, "--format", "markdown").stderr
    assert "Links were" not in run("corpus", crawl.path).stderr


def test_select_drop_and_include_narrow_it_and_leave_no_trace(crawl):
    whole = list(crawl.corpus())
    assert [row["text"] for row in crawl.corpus(select="footer")] == ["Fin"]
    assert [row["text"] for row in crawl.corpus(drop=".ad")] == [f"{ENGLISH} See the map.", paragraph(2)]
    assert [row["text"] for row in rows("corpus", crawl.path, "--include", "*/b/*")] == [paragraph(2)]
    assert "1 matching no --include" in run("corpus", crawl.path, "--include", "*/b/*").stderr
    assert "not a CSS selector" in run("corpus", crawl.path, "--select", "p[", code=2).stderr
    assert list(crawl.corpus()) == whole


def test_a_folder_gets_a_file_with_links_for_each_page(crawl, tmp_path):
    assert "Wrote 2 files" in run("corpus", crawl.path, "-o", f"{tmp_path}/pages/").stderr
    [host] = (tmp_path / "pages").iterdir()
    assert "[the map](http://" in (host / "index.md").read_text()
    assert (host / "b/c.md").read_text().endswith(f"---\n\n{paragraph(2)}\n")
    assert "is a folder" in run("corpus", crawl.path, "-o", tmp_path, "--format", "csv", code=2).stderr


def test_any_urls_get_distinct_portable_files_inside_the_folder(tmp_path):
    targets = ["", "index.html", "a", "A", "a/", "a.md/b", "a?x=1", "%2e%2e/%2e%2e/up", "..%2f..%2fup", "con", "a%00b"]
    urls = [f"http://example.org:81/{target}" for target in (*targets, "é" * 900, "deep/" * 200)]
    seen = set()
    write_page_files(((url, url) for url in urls), tmp_path / "in", ".md", lambda n: n not in seen and not seen.add(n))
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert sorted(path.read_text("utf-8") for path in files) == sorted(urls)
    names = {path.relative_to(tmp_path / "in").as_posix().lower() for path in files}
    assert len(names) == len(urls)
    assert all(len(name.encode()) < 200 and not set(name) & set(":?\0") and "/con." not in name for name in names)


@pytest.mark.parametrize("cut", ["max_bytes", "disconnect", "stall"])
def test_a_cut_body_is_flagged_and_is_no_edit(tmp_path, cut):
    whole = page("Kilns", "A kumquat.", *LONG, links("/behind"))
    routes = {"/": page("Home", "A kumquat.", links("/long")), "/long": whole, "/behind": "<p>Behind"}
    with Server(routes) as site:
        old = gossamer.crawl(site.url(), tmp_path / "old", delay=0)
        if cut != "max_bytes":
            head = {"Content-Length": str(len(whole)), "Connection": "keep-alive" if cut == "stall" else "close"}
            site.routes["/long"] = Response(200, head, whole[:2000])
        limits = {"max_bytes": 2000} if cut == "max_bytes" else {"retries": 0, "timeout": 2}
        new = gossamer.crawl(site.url(), tmp_path / "new", delay=0, **limits)
    for found in (new.corpus(), new.search("kumquat")):
        assert {row["title"]: row["truncated"] for row in found} == {"Home": False, "Kilns": True}
    assert run("corpus", new.path, "--format", "markdown").stdout.count("\ntruncated: true\n") == 1
    for command in (["corpus"], ["words"], ["search", "kumquat"], ["extract", "--css", "t=title"]):
        assert "1 URL cut short" in run(command[0], new.path, *command[1:]).stderr
    for changes in (old.diff(new), new.diff(old)):
        assert not list(changes)
        assert "1 page(s) were not compared: one of their copies was cut short." in changes.left_out


def test_pages_cut_at_the_same_words_are_no_duplicates(visit):
    routes = {f"/{n}": page("Kilns", *LONG, paragraph(100 + n, 60)) for n in range(2)}
    with Server(routes) as site:
        done = visit(*map(site.url, routes), max_bytes=4000)
    assert not [row for row in done.crawl.audit() if row["kind"] in ("alias", "near_duplicate")]
