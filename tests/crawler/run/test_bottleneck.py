"""The summary names what the crawl waited for. Each site here makes that wait far longer than any other."""

import pytest

import gossamer
from gossamer.testing import Response, Server, SyntheticWeb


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


@pytest.mark.parametrize(("slow_pages", "adaptive", "rests"), [(8, True, True), (8, False, False), (1, True, False)])
def test_the_slow_answer_rule_is_named_and_one_slow_page_does_not_set_it_off(tmp_path, slow_pages, adaptive, rests):
    def answer(request):
        if int(request.target[1:]) < slow_pages:
            request.stall(1.05)
        return f"<title>{request.target}</title>"

    home = "".join(f'<a href="/{number}">page</a>' for number in range(8))
    with Server({"/": home, "/robots.txt": Response(404)}, fallback=answer) as site:
        status = gossamer.crawl(site.url(), tmp_path, delay=0, per_host=3, adaptive_delay=adaptive).status()
    assert (status.times["politeness"] > 0.5) == ("slow-answer rule" in status.advice) == rests
    assert status.pages == 9
