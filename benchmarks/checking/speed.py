"""CPU time of `check` and of lychee on the PostgreSQL manual's folder, as it is and with dead links."""

import shutil
import statistics
import tempfile
from pathlib import Path

from checking._lychee import lychee_command, real_folders
from crawls import GOSSAMER, options
from measure import check, measure, table


def timed(name, folder, lychee, runs):
    commands = {"check": [GOSSAMER, "check", str(folder)], "lychee": [*lychee, str(folder)]}
    seconds = {tool: [] for tool in commands}
    for _ in range(runs):  # in turn, so that both meet the same machine
        for tool, command in commands.items():
            seconds[tool].append(measure(command, exit_codes=(0, 2, 3)).cpu)
    ours, theirs = map(statistics.median, seconds.values())
    return {"folder": name, "check CPU s": ours, "lychee CPU s": theirs, "ratio": ours / theirs}


def main():
    given = options(__doc__, size=(11, "runs of each command"), lychee=("lychee", "the program"))
    lychee, manual = lychee_command(given.lychee), real_folders()["postgres"].path
    rows = [timed("as it is", manual, lychee, given.size)]
    with tempfile.TemporaryDirectory() as scratch:
        pages = sorted(shutil.copytree(manual, Path(scratch, "manual")).glob("*.html"))
        for name, damaged in (("ten pages with a dead link", pages[:10]), ("all with one", pages[10:])):
            for page in damaged:
                page.write_bytes(page.read_bytes().replace(b"</body>", b'<a href="gone.html">Gone</a></body>'))
            rows.append(timed(name, pages[0].parent, lychee, given.size))
    table(rows)
    check({"check takes no more CPU than lychee on the PostgreSQL manual": rows[0]["ratio"] <= 1})


if __name__ == "__main__":
    main()
