"""Opens a WACZ of over 4 GB in ReplayWeb.page: a page at its start, and one at its end.

Needs twice the size on disk, Chromium, and the package that GOSSAMER_REPLAYWEBPAGE names.
"""

import os
import tempfile
from pathlib import Path

from archive_sites import PIXEL, typed
from crawls import GOSSAMER, options
from measure import check, measure, table
from wayback import browser_tab, replaywebpage, view

from gossamer.crawler.render.browser import find_chromium
from gossamer.testing import Server

FILE_SIZE = 20_000_000


def main():
    given = options(__doc__, size=(225, "files of 20 MB"))
    noise, files = os.urandom(FILE_SIZE), [f"/{number}.bin" for number in range(given.size)]
    routes = {f"/{name}": f"<p>{name}<img src={name}.gif>" for name in ("first", "last")}
    routes |= {"/first.gif": typed("image/gif", PIXEL), "/last.gif": typed("image/gif", PIXEL + b"\0")}
    routes |= dict.fromkeys(files, lambda request: typed("application/zip", request.target.encode() + noise))
    routes["/files"] = "".join(f'<a href="{name}">file</a>' for name in files)
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
        folder, wacz = Path(scratch, "crawl"), Path(scratch, "large.wacz")
        with Server(routes) as site:
            for seed in ("/first", "/files", "/last"):
                limits = ["--max-bytes", "30MB", "--delay", "0", "--workers", "1"]
                measure([GOSSAMER, "crawl", site.url(seed), "-o", folder, "--preset", "archive", *limits])
        usage, size = measure([GOSSAMER, "export", folder, wacz]), wacz.stat().st_size
        table([{"GB": size / 1e9, "export's CPU-seconds": usage.cpu, "MB": usage.peak("memory")}])
        with (
            browser_tab(find_chromium(), "127.0.0.1") as tab,
            replaywebpage(os.environ["GOSSAMER_REPLAYWEBPAGE"], wacz) as address,
        ):
            shown = {name: view(tab, address(site.url(f"/{name}"))) for name in ("first", "last")}
    claims = {f"the {name} page opens": (each.text, each.widths) == (name, [1]) for name, each in shown.items()}
    check({"over 4 GiB": size > 2**32} | claims)


if __name__ == "__main__":
    main()
