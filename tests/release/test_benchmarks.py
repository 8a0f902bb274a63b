"""The benchmarks are too long to run here, but each must still start, and have its figures in the manual."""

import re
import subprocess
import sys

import pytest
from support import ROOT


def benchmarks(*arguments):
    return subprocess.run([sys.executable, ROOT / "benchmarks", *arguments], capture_output=True, text=True)


NAMES = [line.split()[0] for line in benchmarks().stdout.splitlines()]


@pytest.mark.parametrize("name", NAMES)
def test_it_starts(name):
    done = benchmarks(name, "--help")
    assert (done.returncode, done.stdout[:6]) == (0, "usage:"), done.stderr


def test_the_manual_has_the_figures_of_each_and_of_no_other():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    assert {"compare", *re.findall(r"`([a-z]+/[a-z_]+)[ `]", page)} == set(NAMES)


def test_an_unknown_name_fails():
    done = benchmarks("kills")
    assert (done.returncode, "no benchmark called kills" in done.stderr) == (1, True)
