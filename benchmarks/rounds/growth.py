"""Refreshes an unchanged manual again and again, and measures how its folder grows."""

from crawls import FULL_SPEED, GOSSAMER, options, real_seeds, scratch_crawl
from measure import MB, check, measure, table


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main():
    given = options(__doc__, size=(10, "refreshes"), site=(1, "which of the ten sites, from 0"))
    with scratch_crawl([real_seeds()[given.site]]) as crawl:
        crawled = measure(crawl.command(*FULL_SPEED))
        first = size_of(crawl.folder)
        runs = sorted(measure([GOSSAMER, "refresh", crawl.folder]).cpu for _ in range(given.size))
        last, status, rows = (
            size_of(crawl.folder),
            crawl.status(),
            crawl.read("diff", "--since", "1", "--format", "jsonl"),
        )
    figures = {"pages": status["pages"], "MB": first / MB, "MB after": last / MB, "growth, %": 100 * (last / first - 1)}
    table([figures | {"crawl, CPU s": crawled.cpu, "refresh, CPU s": runs[len(runs) // 2]}])
    check(
        {
            "it grows by under half": last < 1.5 * first,
            "it is complete, with no change": status["complete"] and not rows,
        }
    )


if __name__ == "__main__":
    main()
