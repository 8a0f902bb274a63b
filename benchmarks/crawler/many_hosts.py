"""Crawls many one-page hosts on one worker, and shows memory and open sockets through the run."""

from crawls import options, scratch_crawl
from measure import Usage, check, measure, table

from gossamer.testing import SyntheticWeb

given = options(__doc__, size=(20_000, "hosts"))
web = SyntheticWeb(hosts=given.size, pages=1, addressing="names", process=True)
with web, scratch_crawl(web.seeds) as crawl:
    usage = measure(crawl.command("--delay", 0, "--workers", 1, *web.crawl_arguments), sockets=True)
    pages = crawl.status()["pages"]

count = len(usage.samples)
quarters = [Usage(samples=usage.samples[count * n // 4 : count * (n + 1) // 4]) for n in range(4)]
table(
    [
        {"until s": part.peak("seconds"), "peak MB": part.peak("memory"), "peak sockets": part.peak("sockets")}
        for part in quarters
    ]
)
first_half = Usage(samples=usage.samples[: count // 2])
check(
    {
        f"every host was crawled ({pages:,})": pages == given.size,
        "memory grows under 20% in the second half": usage.peak("memory") < 1.2 * first_half.peak("memory"),
        "sockets grow under 20% in the second half": usage.peak("sockets") < 1.2 * first_half.peak("sockets"),
    }
)
