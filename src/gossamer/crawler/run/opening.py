"""What the user is told as a run starts."""

from collections.abc import Iterator

from gossamer.crawler.run.coordinator import Coordinator
from gossamer.web.urls import host_of


def opening_notices(coordinator: Coordinator) -> Iterator[str]:
    spec = coordinator.folder.spec()
    settings, hosts = spec.crawl_settings, len({host_of(seed) for seed in spec.get_seed_urls()})
    if hosts and settings.delay:
        rate = 1 / settings.delay
        in_all = f", {rate * hosts:,.4g} over the {hosts:,} seed hosts" if hosts > 1 else ""
        yield (
            f"Politeness allows {rate:,.3g} pages/s for each host{in_all}. "
            "On a site of your own, --delay 0 --per-host 8 is much faster."
        )
    elif hosts:
        yield f"No delay: each host is asked as fast as it answers, {settings.per_host} at a time (--per-host)."
    if coordinator.before_start:
        yield f"Waiting for the start date, {spec.crawl_start_date} (UTC). --ignore-dates would start now."
