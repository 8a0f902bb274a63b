"""The summary names what the crawl waited for. Each site here makes that wait far longer than any other."""

import gossamer
from gossamer.testing import Server, SyntheticWeb


def verdict(crawl):
    status = crawl.status()
    return status.bottleneck, status.advice


def test_the_delay(tmp_path):
    with SyntheticWeb(hosts=1, pages=5) as web:
        crawl = gossamer.crawl(web.seeds, tmp_path, delay=0.4)
    assert verdict(crawl) == ("politeness", "on a site of your own, lower --delay, now 0.4 s")


def test_a_run_that_fetches_nothing_has_none(tmp_path):
    with Server({"/": "fine"}) as site:
        gossamer.crawl(site.url(), tmp_path, delay=0)
        assert verdict(gossamer.crawl(site.url(), tmp_path)) == (None, None)


def test_a_slow_site(tmp_path):
    with SyntheticWeb(hosts=1, pages=5, latency=0.4) as web:
        crawl = gossamer.crawl(web.seeds, tmp_path, delay=0)
    assert verdict(crawl) == ("network", "on a site of your own, raise --per-host, now 1")


def test_hosts_with_poor_links_wait_for_the_delay_of_the_best(tmp_path):
    def listing(word):
        return {"/": "".join(f'<li><a href="/{number}">{word}</a>' for number in range(9))}

    with (
        Server(listing("Sailing"), fallback="<title>Sailing</title>") as good,
        Server(listing("Cooking"), address="127.0.0.2") as poor,
    ):
        crawl = gossamer.crawl([good.url(), poor.url()], tmp_path, topic="sailing", max_pages=8, delay=0.4, workers=1)
    assert verdict(crawl)[0] == "politeness"
