"""Crawls a synthetic web in which a fifth of the hosts misbehave, with no page limit."""

from collections import Counter

from crawls import options, scratch_crawl
from measure import check, measure, table

from gossamer.testing import SyntheticWeb

given = options(
    __doc__, size=(1000, "hosts; 180 have every fault once"), pages=(20, "on each host"), timeout=(10, "seconds")
)
web = SyntheticWeb(hosts=given.size, pages=given.pages, misbehaving=0.2, gzip=True, addressing="names", process=True)
with web, scratch_crawl(web.seeds) as crawl:
    usage = measure(crawl.command("--delay", 0, "--timeout", given.timeout, *web.crawl_arguments))
    fetched, healthy, status, log = set(crawl.pages()), set(web.page_urls()), crawl.status(), crawl.critical_log()
    faults = {web.origin(host): web.fault(host) or "no fault" for host in range(web.hosts)}


def by_fault(urls):
    return dict(Counter(faults["/".join(url.split("/")[:3])] for url in urls))


row = {"hosts": web.hosts, "healthy pages": len(healthy), "of them fetched": len(healthy & fetched)}
table([row | {"seconds": usage.wall, "CPU s": usage.cpu, "peak MB": usage.peak("memory")}])
print("outcomes:", status["outcomes"])
print("pages fetched in traps and broken answers:", by_fault(fetched - healthy))
print("healthy pages lost:", by_fault(healthy - fetched))
print(log[:2000])
check(
    {
        "the crawl ended with nothing queued": status["queued"] == 0,
        "every healthy page was fetched": healthy <= fetched,
        "no honeypot was followed": not any(url.endswith("/honeypot") for url in fetched),
        "critical.log is empty": not log,
    }
)
