"""`gossamer serve URL`."""

from pathlib import Path
from urllib.parse import quote

from serving import serving

import gossamer
from gossamer.testing import demo_site


def test_the_cockpit_reads_and_steers_a_clusters_crawl(cluster, tmp_path):
    place = Path(tmp_path, "shared").as_uri()
    with demo_site() as site:
        crawl = gossamer.crawl(site.url(), place, cluster=cluster.address, delay=0)
    with serving(place) as service:
        base = "/api/crawls/shared"
        assert service.get(f"{base}/pages")["items"] == list(crawl.pages())
        assert service.get(f"{base}/search?q=oolong&wait=200")["items"][0]["url"] == crawl.search("oolong")[0]["url"]
        for view in ("", "/versions", "/changes", f"/page?url={quote(site.url())}"):
            assert service.ask("GET", f"/crawls/shared{view}").status == 200, view
        assert service.ask("GET", f"{base}/downloads/archive.wacz").body.startswith(b"PK")
        assert service.post(f"{base}/steer", {"topic": "tea"})["spec"] == crawl.spec.id != crawl.specs[0].id
        assert "--cluster" in service.post(f"{base}/resume", status=409)["error"]["message"]
