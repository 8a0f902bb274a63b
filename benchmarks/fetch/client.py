"""CPU time of gossamer's HTTP client against aiohttp, imports included.

Each client runs in a process of its own, on uvloop, and fetches the same pages over eight kept-alive connections.
"""

import argparse
import asyncio
import statistics
import subprocess
import sys
import time

CONNECTIONS = 8
USUAL_HEADERS = {
    "Server": "nginx",
    "Date": "Mon, 01 Jan 2024 00:00:00 GMT",
    "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT",
    "Connection": "keep-alive",
    "ETag": '"65920080-88b8"',
    "Accept-Ranges": "bytes",
}


def gossamer_client():
    from gossamer.fetch.client import Fetcher
    from gossamer.fetch.settings import FetchSettings
    from gossamer.fetch.transport import Request

    fetcher = Fetcher(FetchSettings("benchmark", 30, 10**7, CONNECTIONS, allow_private=True), lambda name: name)

    async def get(url):
        return (await fetcher.send(Request(url))).body

    async def close():
        fetcher.close()

    return get, close


def aiohttp_client():
    import aiohttp
    import yarl

    session = aiohttp.ClientSession(auto_decompress=False, timeout=aiohttp.ClientTimeout(total=30))

    async def get(url):
        async with session.get(yarl.URL(url, encoded=True), allow_redirects=False) as response:
            return await response.read()

    return get, session.close


CLIENTS = {"gossamer": gossamer_client, "aiohttp": aiohttp_client}


async def measure(name, origin, requests, size):
    async def work():
        for number in numbers:
            assert len(await get(f"{origin}/page/{number}")) == size

    numbers = iter(range(requests))
    start = time.process_time()
    get, close = CLIENTS[name]()
    ready = time.process_time()
    await asyncio.gather(*(work() for _ in range(CONNECTIONS)))
    await close()
    print(ready - start, time.process_time() - ready)


def compare(options):
    from gossamer.testing import Response, Server

    print(f"{options.requests:,} requests of {options.size:,} bytes; median of {options.runs} runs")
    print(f"{'client':10}{'imports ms':>12}{'µs a request':>14}{'total CPU s':>13}")
    with Server(fallback=Response(200, USUAL_HEADERS, b"x" * options.size)) as site:
        for name in CLIENTS:
            command = [sys.executable, __file__, *sys.argv[1:], "--client", name, "--origin", site.origin]
            runs = [map(float, subprocess.check_output(command).split()) for _ in range(options.runs)]
            imports, work = map(statistics.median, zip(*runs, strict=True))
            print(f"{name:10}{imports * 1e3:12.0f}{work / options.requests * 1e6:14.0f}{imports + work:13.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=3144)
    parser.add_argument("--size", type=int, default=35_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--client", choices=CLIENTS, help=argparse.SUPPRESS)
    parser.add_argument("--origin", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.client:
        import uvloop

        uvloop.run(measure(options.client, options.origin, options.requests, options.size))
    else:
        compare(options)
