import pytest
from core_sites import outcomes, page, paths, redirect

import gossamer
from gossamer.testing import Response, Server

TREE = {
    "/": page("/a/", "/b/", "/a/1"),
    "/a/": page("/a/1", "/a/2", "/"),
    "/b/": page("/b/1?utm=x", "/b/1?utm=y"),
    "/a/1": page(text="one"),
    "/a/2": page("/a/deep"),
    "/a/deep": page(text="deep"),
    "/b/1": page(text="b one"),
}


@pytest.fixture
def site():
    with Server(dict(TREE)) as server:
        yield server


def test_the_order_is_breadth_first(site, tmp_path):
    crawl = gossamer.crawl(site.url(), tmp_path, delay=0, strip_param="utm")
    assert paths(crawl, site) == ["/", "/a/", "/b/", "/a/1", "/a/2", "/b/1", "/a/deep"]
    assert [row["depth"] for row in crawl.pages()] == [0, 1, 1, 1, 2, 2, 3]
    assert crawl.why(site.url("/a/deep"))["path"] == [site.url(path) for path in ("/", "/a/", "/a/2", "/a/deep")]
    assert (crawl.status().state, crawl.status().stop_reason) == ("finished", "complete")


@pytest.mark.parametrize(
    ("seed", "options", "expected"),
    [
        ("/a/", {"scope": "path"}, {"/a/", "/a/1", "/a/2", "/a/deep"}),
        ("/", {"max_depth": 1}, {"/", "/a/", "/b/", "/a/1"}),
        ("/", {"exclude": "*/a/*"}, {"/", "/b/"}),
        ("/", {"include": r"re:/a/\d?$"}, {"/", "/a/", "/a/1", "/a/2"}),
        ("/", {"max_pages": 2}, {"/", "/a/"}),
        ("/", {"max_pages_per_host": 3, "per_host": 8}, {"/", "/a/", "/b/"}),
    ],
)
def test_filters_and_limits(site, tmp_path, seed, options, expected):
    assert set(paths(gossamer.crawl(site.url(seed), tmp_path, delay=0, **options), site)) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"shop.test", "www.shop.test"}),
        ({"scope": "domain"}, {"shop.test", "www.shop.test", "blog.shop.test"}),
        ({"allow": "other.test"}, {"shop.test", "www.shop.test", "other.test", "deep.other.test"}),
        (
            {"whitelist": ["shop.test", "deep.other.test"]},
            {"shop.test", "www.shop.test", "blog.shop.test", "deep.other.test"},
        ),
        ({"scope": "web"}, {"shop.test", "www.shop.test", "blog.shop.test", "other.test", "deep.other.test"}),
    ],
)
def test_scopes(tmp_path, options, expected):
    with Server({}) as site:
        names = ("www.shop", "blog.shop", "other", "deep.other")
        site.routes["/"] = page(*(f"http://{name}.test:{site.port}/" for name in names))
        run = {"delay": 0, "resolve": "*.test:127.0.0.1", "allow_private": True, "shards": 3, "workers": 1}
        crawl = gossamer.crawl(f"http://shop.test:{site.port}/", tmp_path, **run, **options)
    assert {row["url"][7:].partition(":")[0] for row in crawl.pages()} == expected
    assert len(list(crawl.pages(all=True))) == 5


def test_a_shorter_path_revives_what_was_too_deep(site, tmp_path):
    gossamer.crawl(site.url(), tmp_path, delay=0, max_depth=2)
    assert outcomes(gossamer.open(tmp_path), site)["/a/deep"] == "skipped"
    crawl = gossamer.crawl(site.url("/a/"), tmp_path)
    assert crawl.why(site.url("/a/deep"))["depth"] == 2
    assert "/a/deep" in paths(crawl, site)
    assert site.targets.count("/a/") == 1


def test_a_new_spec_judges_again_and_an_unchanged_command_makes_none(site, tmp_path):
    for _ in range(2):
        first = gossamer.crawl(site.url(), tmp_path, delay=0, exclude="*/a/*")
    assert len(first.specs) == 1
    crawl = gossamer.crawl((), tmp_path, exclude=None)
    old, new = crawl.specs
    assert new.previous_specification_identifier == old.id
    assert new.crawl_settings.delay == 0
    made_under = {row["url"].removeprefix(site.origin): row["spec"] for row in crawl.pages()}
    assert (made_under["/b/"], made_under["/a/deep"]) == (old.id, new.id)
    assert len(site.targets) == len(set(site.targets))


def test_a_seed_that_redirects_elsewhere_brings_that_host_into_scope(site, tmp_path):
    notices = []
    with Server({"/": redirect(site.url("/a/"))}) as old:
        crawl = gossamer.crawl(old.url(), tmp_path, delay=0, allow_private=True, on_notice=notices.append)
    assert "/a/deep" in paths(crawl, site)
    assert any(site.url("/a/") in text and "now in scope" in text for text in notices)


def test_a_linked_file_is_only_checked_until_assets_are_asked_for(tmp_path):
    file = Response(200, {"Content-Type": "application/pdf"}, b"%PDF" * 10)
    with Server({"/": page("/f.pdf") + "<img src=/i.png>", "/f.pdf": file, "/i.png": file}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0)
        with pytest.raises(gossamer.UsageError, match="No body is stored"):
            crawl.body(site.url("/f.pdf"))
        gossamer.crawl((), tmp_path, assets=True)
    assert crawl.body(site.url("/f.pdf")) == crawl.body(site.url("/i.png")) == b"%PDF" * 10
    assert site.targets.count("/") == 1


@pytest.mark.parametrize("limit", [{"max_known_urls": 20}, {"max_total_bytes": 2000}, {"max_time": 0.3}])
def test_other_limits_end_an_endless_site(tmp_path, limit):
    with Server({}, fallback=lambda request: page(f"/{len(site.requests)}x", text=request.target)) as site:
        status = gossamer.crawl(site.url(), tmp_path, delay=0.01, not_trap="x$", **limit).status()
    assert status.stop_reason == next(iter(limit))
    assert status.queued


def test_honeypots_and_meta_robots(tmp_path):
    routes = {
        "/": page("/menu") + '<a hidden rel=nofollow href="/trap">t</a><a hidden href="/collapsed">c</a>',
        "/menu": Response(200, {"X-Robots-Tag": "noindex, nofollow"}, page("/behind")),
    }
    with Server(routes, fallback=page()) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0, obey_meta_robots=True)
        assert set(paths(crawl, site)) == {"/", "/menu", "/collapsed"}
        assert crawl.why(site.url("/menu"))["noindex"]
        assert "honeypot" in crawl.why(site.url("/trap"))["rule"]
        gossamer.crawl((), tmp_path, obey_meta_robots=False)
    assert "/behind" in paths(crawl, site)
    assert "/trap" not in site.targets


def test_a_sitemap_does_not_flatten_depths(site, tmp_path):
    site.routes["/sitemap.txt"] = Response(200, {"Content-Type": "text/plain"}, site.url("/a/2\n") + site.url("/lone"))
    site.routes["/lone"] = page(text="lone")
    crawl = gossamer.crawl(site.url(), tmp_path, delay=0, sitemaps=True)
    assert [crawl.why(site.url(path))["depth"] for path in ("/a/2", "/a/deep", "/lone")] == [2, 3, 1]
