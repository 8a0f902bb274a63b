"""Sites to refresh, damage to repair, and kills in the middle of either. The benchmark uses them too."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import gossamer
from gossamer.testing import Response, Server


class TwoSites(Server):
    """Two small sites that link to each other, and can be changed."""

    def __init__(self):
        super().__init__(fallback=self.answer)
        self.pages = {}

    def __enter__(self):
        super().__enter__()
        self.seeds = [self.origin.replace("127.0.0.1", name) + "/" for name in ("one.test", "two.test")]
        for seed, other in zip(self.seeds, reversed(self.seeds), strict=True):
            self.pages[seed] = [*(f"{seed}{name}" for name in ("kiln", "clay", "glaze", "slip")), f"{other}guest"]
            self.pages |= {url: [] for url in self.pages[seed]}
        return self

    def change(self):
        one, two = self.seeds
        self.pages[one].remove(f"{two}guest")
        self.pages[f"{one}kiln"].append(f"{two}new")
        self.pages[f"{two}new"] = []
        del self.pages[f"{two}clay"]

    def answer(self, request):
        if (url := f"http://{request.headers['host']}{request.target}") not in self.pages:
            return Response(404)
        links = "".join(f'<p>Read <a href="{link}">about {link}</a>.' for link in self.pages[url])
        etag, body = f'"{len(links)}"', f"<title>{url}</title><main><p>This page is all about {url}.{links}</main>"
        return Response(304) if request.headers.get("if-none-match") == etag else Response(200, {"ETag": etag}, body)


KILLER = """
import os, re, signal, sys
from gossamer.cli.main import main
from gossamer.cluster.storage.files import SharedStorage

def fatal(call):
    def guarded(self, name, *arguments, **options):
        if re.search(pattern, name) and not next(spared, False):
            os.kill(os.getpid(), signal.SIGKILL)
        return call(self, name, *arguments, **options)
    return guarded

pattern, spared = sys.argv.pop(1), iter([True] * int(sys.argv.pop(1)))
SharedStorage.write, SharedStorage.create = fatal(SharedStorage.write), fatal(SharedStorage.create)
main()
"""


def killed_at(pattern, *arguments, spared=0):
    """Kill a command as it is about to write a file whose name matches. Says whether it came to that."""
    command = [sys.executable, "-c", KILLER, pattern, *map(str, (spared, *arguments))]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert ended.returncode in (0, -signal.SIGKILL), ended.stderr
    return bool(ended.returncode)


def answers(location):
    """All that rounds are asked for, without the times."""

    def timeless(rows):
        return sorted(json.dumps({k: v for k, v in row.items() if not k.endswith("_at")}) for row in rows)

    crawl, found = gossamer.open(location), {}
    for number in range(1, crawl.status().round + 1):
        then = gossamer.open(location, round=number)
        status, pages = then.status(), list(then.pages())
        found[number] = {
            "status": (status.round, status.state, status.complete, status.pages, status.revisits),
            "pages": sorted((page["url"], page["depth"], then.body(page["url"])) for page in pages),
            "links": sorted(then.graph()),
            "diff": timeless(then.diff()) if number > 1 else None,
            "history": {page["url"]: timeless(crawl.history(page["url"])) for page in pages},
        }
    return found


def contents(place):
    crawl = gossamer.open(place)
    return {page["url"]: (page["depth"], crawl.body(page["url"])) for page in crawl.pages()}, sorted(crawl.graph())


def largest(place, shard, pattern):
    return max(Path(place).glob(f"shards/{shard}/segments/*{pattern}*"), key=lambda path: path.stat().st_size)


def alter(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + b"damage" + data[len(data) // 2 + 6 :])
