"""Whether a crawl and its reports cost in proportion to a site's size, for sites that are large in different ways."""

import shutil
import sys
import tempfile
from pathlib import Path

from crawls import options
from measure import MB, check, measure, table
from reports._large_sites import SHAPES, large_site

from gossamer.testing import Server

COMMANDS = {
    "crawl": "crawl {url} -o {folder} --delay 0 --preset audit --workers 1",
    "topic": "crawl {url} -o {folder}-topic --delay 0 --topic garden --workers 1",
    "audit": "audit {folder} -o {folder}.jsonl",
    "corpus": "corpus {folder} --markdown -o {folder}.jsonl",
    "words": "words {folder} -o {folder}.jsonl",
    "graph": "graph {folder} --anchors -o {folder}.jsonl",
}
# Sampling would miss the short peaks of the smaller site. On one core a command starts no workers.
NOTING_ITS_PEAK = """
import os, pathlib, sys
from gossamer.cli.main import run
os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
code = run(sys.argv[2:])
pathlib.Path(sys.argv[1]).write_text(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
sys.exit(code)
"""
MOST_GROWTH = 15  # for ten times the size
NOISE = {"cpu": 0.15, "memory": 5}  # seconds and MB


def costs(shape, size, commands):
    """The CPU time and the memory of each command."""
    with Server(large_site(shape, size)) as site, tempfile.TemporaryDirectory() as scratch:
        found, folder, peak = {}, Path(scratch, "crawl"), Path(scratch, "peak")
        for name in dict.fromkeys(["crawl", *commands]):
            shutil.rmtree(folder / "derived", ignore_errors=True)
            words = [word.format(url=site.url("/"), folder=folder) for word in COMMANDS[name].split()]
            usage = measure([sys.executable, "-c", NOTING_ITS_PEAK, peak, *words], env={"GOSSAMER_MODEL": "none"})
            found[name] = {"cpu": usage.cpu, "memory": int(peak.read_text()) * 1024 / MB}
        return found


def main():
    chosen = options(
        __doc__,
        size=(3_000_000, "bytes of the larger site"),
        shapes=(",".join(SHAPES), "which sites"),
        commands=(",".join(COMMANDS), "which commands"),
    )
    commands = chosen.commands.split(",")
    start_up, rows = costs("paragraphs", 1000, commands), []
    for shape in chosen.shapes.split(","):
        small, large = (costs(shape, size, commands) for size in (chosen.size // 10, chosen.size))
        for name in commands:
            rows.append({"site": shape, "command": name, "CPU s": large[name]["cpu"], "MB": large[name]["memory"]})
            for what, noise in NOISE.items():
                before, after = (max(run[name][what] - start_up[name][what], noise) for run in (small, large))
                rows[-1][f"{what} growth"] = after / before
    print("The larger site's cost, and how many times that of a tenth of it, both without the start-up.")
    table(rows)
    check(
        {
            f"{what} grows at most {MOST_GROWTH} times": all(row[f"{what} growth"] <= MOST_GROWTH for row in rows)
            for what in NOISE
        }
    )


if __name__ == "__main__":
    main()
