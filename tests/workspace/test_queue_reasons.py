import gossamer
from gossamer.archive.rebuild import shard_at_rest
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import UNLINKED, Found
from gossamer.testing import Server
from gossamer.workspace.root import Workspace
from gossamer.workspace.watching import queue


def test_only_a_seed_is_called_one(tmp_path):
    with Server({"/": "<a href=/a>a</a>"}) as site:
        gossamer.crawl(site.url(), tmp_path / "tea", delay=0, sitemaps=True, max_pages=1)
    with shard_at_rest(CrawlFolder(tmp_path / "tea"), 0) as state:
        state.frontier.url_table.discover(site.url("/news"), Found.SITEMAP | Found.NAMED, 0)
        state.frontier.url_table.discover(site.url("/listed"), Found.LISTED, UNLINKED + 1)
    reasons = {row["url"]: row["reason"] for row in queue(Workspace(tmp_path).campaign("tea"), 0, 50).items}
    assert [reasons[site.url(path)] for path in ("/news", "/listed", "/a")] == [
        "a sitemap or feed",
        "no link from a seed leads to it yet",
        "1 link from a seed",
    ]
