"""Writing llms.txt and llms-full.txt, and reading a site's own."""

import pytest
from markdown_it import MarkdownIt

import gossamer
from gossamer.testing import Response

PROSE = "Green tea is steeped for two minutes in water that is well below the boil."


def plain(text):
    return Response(200, {"Content-Type": "text/plain"}, text)


def test_the_list_and_the_full_text(tmp_path, site):
    site.routes |= {
        "/": "<title>Tea</title><meta name=description content='All about tea.'><p>Welcome to the house of tea.",
        "/guide/green_(tea)": f"<title>Green [1] &lt;b></title><main><h1>Green</h1><p>{PROSE}<pre># code</pre>",
        "/about": "<title>About</title><p>Two of us.",
        "/private": "<meta name=robots content=noindex><p>Not for lists.",
    }
    crawl = gossamer.crawl([site.url(path) for path in site.routes], tmp_path / "crawl", delay=0)
    assert crawl.export(tmp_path / "llms.txt").notes == ["Pages left out: 1 marked noindex."]
    assert (tmp_path / "llms.txt").read_text("utf-8").replace(site.origin, "") == (
        "# Tea\n\n> All about tea.\n\nMade from a crawl.\n\n"
        "## Pages\n\n- [Tea](/): All about tea.\n- [About](/about)\n\n"
        f"## guide\n\n- [Green (1) \\<b>](/guide/green_%28tea%29): {PROSE}\n"
    )
    assert crawl.export(tmp_path / "llms-full.txt").counts == {"pages": 3}
    full = (tmp_path / "llms-full.txt").read_text("utf-8").replace(site.origin, "")
    assert f"\n# Green\nSource: /guide/green_(tea)\n\n{PROSE}\n\n```\n# code\n```\n" in full
    assert MarkdownIt().render(full).count("<h1>") == 4
    partial = gossamer.crawl([site.url(), site.url("/about")], tmp_path / "partial", delay=0, max_pages=1)
    partial.export(tmp_path / "llms.txt")
    assert "lacks some pages" in (tmp_path / "llms.txt").read_text("utf-8")


@pytest.mark.parametrize("sitemaps", [True, False])
def test_a_sites_own_is_a_listing(tmp_path, site, sitemaps):
    listed = ["/a", "/b_(c)", "/d?x=1&copy=2", "/docs/e", "/f"]
    site.routes |= {path: f"<p>Page {path}" for path in ["/", *listed]}
    site.routes["/llms.txt"] = plain(
        f"\ufeff# Tea\r\n\r\n> See [mail](mailto:a@example.org) ![logo](/no.png) `[x](/no)`\n## Docs\n"
        f"- [A [1]]({site.url('/a')}#top): notes\n* [B](b_(c) 'title')\n- [D](</d?x=1&copy=2>)\n"
        f"```\n- [Example](/no)\n```\n## Optional\n- [More](docs/llms.txt)\n- {site.url('/f')}\n"
    )
    site.routes["/docs/llms.txt"] = plain("# Docs\n- [E](e)")
    crawl = gossamer.crawl([site.url()], tmp_path / "crawl", delay=0, sitemaps=sitemaps)
    assert {row["url"].removeprefix(site.origin) for row in crawl.pages()} == {"/", *listed * sitemaps}
    assert not any(request.target.startswith("/no") for request in site.requests)
    assert not crawl.status().gaps
