"""What one machine does, a cluster does: it searches APIs, and gets past a page that kills its worker."""

from cluster_checks import NAMES
from cluster_servers import Cluster
from cluster_upkeep import TwoSites
from service_mocks import Mastodon

import gossamer
from gossamer.cluster.storage.folder import SharedFolder

SEGFAULT = """
import os
from gossamer.crawler.visit.readers import ResponseReader

def fatal(self, row, *rest, read=ResponseReader.read):
    return os._exit(9) if "one.test" in row.url and "clay" in row.url else read(self, row, *rest)

ResponseReader.read = fatal
"""


def test_a_page_that_kills_its_workers_is_set_aside(tmp_path, cluster_environment):
    (preload := tmp_path / "segfault.py").write_text(SEGFAULT)
    env = cluster_environment | {"DASK_DISTRIBUTED__WORKER__PRELOAD": repr([str(preload)])}
    with TwoSites() as web, Cluster(tmp_path / "dask", workers=4, env=env) as doomed:
        crawl = gossamer.crawl(web.seeds, tmp_path / "shared", cluster=doomed.address, delay=0, shards=2, **NAMES)
        assert sum(worker.poll() is None for worker in doomed.workers.values()) == 1
    assert "killed the crawler twice" in crawl.why(f"{web.seeds[0]}clay")["rule"]
    assert crawl.status().pages == len(web.pages) - 1
    assert [gap.kind for gap in crawl.status().gaps if gap.missing] == ["unread"]


def test_searches_use_the_clients_token_and_leave_their_thread_between_rounds(tmp_path, cluster, monkeypatch):
    def watch(status):
        if status.pages == len(web.pages) - 1 and len(social.statuses) == 50:
            social.publish("tea", link=late)
        if status.pages == len(web.pages) and not stops:
            stops.append(SharedFolder(place).leave_command({"command": "stop"}))

    monkeypatch.setenv("TOKEN", "sesame")  # which the workers lack
    place, stops, notices = tmp_path / "shared", [], []
    with TwoSites() as web, Mastodon(token="sesame") as social:
        web.pages[late := f"{web.seeds[1]}late"] = []
        social.publish("tea", 50)
        source = {"type": "mastodon-search", "url": social.origin, "tokenVariable": "TOKEN"}
        options = {"keyword": "tea", "source": [source], "period": "5s", "max_time": 60, "delay": 0, **NAMES}
        told = {"on_progress": watch, "on_notice": notices.append}
        crawl = gossamer.crawl(web.seeds, place, cluster=cluster.address, shards=3, **told, **options)
    assert (len(list(crawl.posts())), crawl.status().pages) == (51, len(web.pages))
    assert sum("50 new posts in round 1" in notice for notice in notices) == 1
    assert not any(b"sesame" in path.read_bytes() for path in place.rglob("*") if path.is_file())
