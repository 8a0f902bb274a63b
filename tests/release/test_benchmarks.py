"""The benchmarks are too long to run here, but each must still start, and have its figures in the manual."""

import re
import subprocess
import sys

from support import ROOT, python


def benchmarks(*arguments):
    return subprocess.run([sys.executable, ROOT / "benchmarks", *arguments], capture_output=True, text=True)


NAMES = [line.split()[0] for line in benchmarks().stdout.splitlines()]


HELP_OF_EACH = """
import runpy, sys
folder, *names = sys.argv[1:]
for name in names:
    sys.argv = [folder, name, "--help"]
    try:
        runpy.run_path(folder, run_name="__main__")
    except SystemExit as end:
        assert end.code == 0, name
"""


def test_each_starts():
    assert len(re.findall("(?m)^usage:", python(HELP_OF_EACH, ROOT / "benchmarks", *NAMES))) == len(NAMES)


def test_the_manual_has_the_figures_of_each_and_of_no_other():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    assert {"compare", *re.findall(r"`([a-z]+/[a-z_]+)[ `]", page)} == set(NAMES)


def test_an_unknown_name_fails():
    done = benchmarks("kills")
    assert (done.returncode, "no benchmark called kills" in done.stderr) == (1, True)
