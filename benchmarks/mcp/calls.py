"""A thousand calls from the official MCP client: the server's memory, descriptors and threads, and a call's cost."""

import argparse
import tempfile
from itertools import cycle, islice

import psutil
from mcp_client import mcp_server
from measure import MB, check, table

from gossamer.testing import SyntheticWeb

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--calls", type=int, default=1000)
parser.add_argument("--pages", type=int, default=300)
given = parser.parse_args()
WARM_UP, STEPS = 200, 5


def calls(urls):
    """Every kind of work. One call in a hundred fetches a page, and one in ten is a mistake."""
    for number, url in enumerate(cycle(urls)):
        yield "status", {"crawl": "site"}
        yield "search", {"crawl": "site", "query": words[number % len(words)]}
        yield "read", {"crawl": "site", "url": url}
        yield "pages", {"crawl": "site", "offset": number % len(urls)}
        yield "audit", {"crawl": "site"}
        yield "diff", {"crawl": "site"}
        yield "corpus", {"crawl": "site", "offset": number % 50}
        yield "history", {"crawl": "site", "url": url}
        yield ("crawls", {}) if number % 10 else ("read", {"url": url})
        yield "pages", {"crawl": f"absent-{number}"}


def run(count):
    for tool, arguments in islice(waiting, count):
        (call.error if arguments.get("crawl", "site") != "site" else call)(tool, **arguments)
    return {
        "MB": server.memory_info().rss / MB,
        "descriptors": server.num_fds(),
        "threads": server.num_threads(),
        "children": len(server.children()),
        "CPU s": sum(server.cpu_times()[:2]),
    }


with (
    tempfile.TemporaryDirectory() as root,
    SyntheticWeb(hosts=1, pages=given.pages) as web,
    mcp_server(root, "--allow-private", "--delay", 0) as call,
):
    (server,) = [child for child in psutil.Process().children() if root in child.cmdline()]
    call("crawl", url=web.seeds[0], crawl="site", max_pages=given.pages + 1, wait=300)
    call("refresh", crawl="site", wait=300)
    words = [row["word"] for row in call("words", crawl="site", limit=200, wait=300)["items"]]
    waiting, step = calls(list(web.page_urls())), given.calls // STEPS
    rows = [{"calls": number * step} | run(step if number else WARM_UP) for number in range(STEPS + 1)]

table(rows)
first, last = rows[0], rows[-1]
print(f"{1000 * (last['CPU s'] - first['CPU s']) / last['calls']:.1f} ms of the server's CPU a call")
check(
    {
        f"after {WARM_UP} calls, memory grows by less than 5%": last["MB"] < 1.05 * first["MB"],
        "descriptors do not grow": last["descriptors"] <= first["descriptors"],
        "no process is left": last["children"] == 0,
    }
)
