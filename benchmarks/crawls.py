"""Drives gossamer through its command line, and finds the sites that `realweb` serves."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

GOSSAMER = str(Path(sys.executable).with_name("gossamer"))
REALWEB = Path(os.environ.get("REALWEB") or Path(tempfile.gettempdir(), "realweb"))
REALAPPS = Path(os.environ.get("REALAPPS") or Path(tempfile.gettempdir(), "realapps"))
FULL_SPEED = ("--delay", "0", "--per-host", "8")


def options(description, **defaults):
    """Parse the command line: each keyword is an option, given as (default, help)."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    for name, (default, text) in defaults.items():
        parser.add_argument("--" + name.replace("_", "-"), type=type(default), default=default, help=text)
    return parser.parse_args()


def real_seeds():
    if not (REALWEB / "seeds.txt").exists():
        sys.exit(f"The real sites are not in {REALWEB}. Run: benchmarks/realweb up")
    return (REALWEB / "seeds.txt").read_text().split()


def real_apps():
    """Each application's seed, by its name."""
    if not (REALAPPS / "seeds.tsv").exists():
        sys.exit(f"The real applications are not in {REALAPPS}. Run: benchmarks/realapps up")
    return dict(line.split("\t") for line in (REALAPPS / "seeds.tsv").read_text().splitlines())


def mirror_seeds(count):
    """The hosts that each serve the PostgreSQL manual again."""
    port = urlsplit(real_seeds()[0]).port
    return [f"http://127.0.2.{number}:{port}/index.html" for number in range(1, min(count, 200) + 1)]


class Crawl:
    """A crawl in a scratch folder."""

    def __init__(self, scratch, seeds):
        self.scratch, self.folder, self.seeds_file = scratch, scratch / "crawl", scratch / "seeds.txt"
        self.seeds_file.write_text("\n".join(seeds) + "\n")

    def command(self, *arguments):
        return [GOSSAMER, "crawl", "-i", str(self.seeds_file), "-o", str(self.folder), *map(str, arguments)]

    def read(self, command, *arguments):
        return subprocess.check_output([GOSSAMER, command, self.folder, *arguments], text=True)

    def pages(self):
        return [json.loads(line)["url"] for line in self.read("pages", "--format", "jsonl").split("\n") if line]

    def edges(self):
        return [tuple(line.split("\t")) for line in self.read("graph", "--format", "edges").splitlines()]

    def status(self):
        return json.loads(self.read("status", "--json"))

    def critical_log(self):
        return "".join(path.read_text() for path in self.folder.rglob("critical*.log"))


@contextmanager
def scratch_crawl(seeds):
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
        yield Crawl(Path(scratch), seeds)
