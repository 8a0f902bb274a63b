"""Times the commands that must answer at once."""

import statistics

from crawls import FULL_SPEED, GOSSAMER, options, scratch_crawl
from measure import check, measure, table

from gossamer.testing import SyntheticWeb

given = options(__doc__, size=(11, "runs of each command"))
with SyntheticWeb(pages=500) as web, scratch_crawl(web.seeds) as crawl:
    measure(crawl.command(*FULL_SPEED))
    rows = []
    for name, arguments in {"--help": ["--help"], "status": ["status", crawl.folder]}.items():
        runs = [measure([GOSSAMER, *arguments]) for _ in range(given.size)]
        wall, cpu = statistics.median(run.wall for run in runs), statistics.median(run.cpu for run in runs)
        rows.append({"command": name, "median s": wall, "CPU s": cpu})
table(rows)
check({f"{row['command']} answers within 0.3 s": row["median s"] <= 0.3 for row in rows})
