"""Completion, set up by the line that the manual gives."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, missing

ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("au", ["audit"]),
        ("spec c", ["check", "convert"]),
        ("crawl --max-pa", ["--max-pages", "--max-pages-per-host"]),
        ("graph out --format gr", ["graphml"]),
        ("crawl --scope d", ["domain"]),
    ],
)
def test_bash_completes(typed, offered):
    if not shutil.which("bash"):
        missing("bash is not installed")
    setup = re.search(r"`(eval [^`]*bash_source[^`]*)`", (ROOT / "docs/commands.md").read_text("utf-8"))[1]
    words = ["gossamer", *typed.split()]
    script = f"""
        {setup}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        $(complete -p gossamer | sed 's/.*-F //')
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], env=ENVIRONMENT, text=True).split() == offered


@pytest.mark.parametrize(("shell", "registration"), [("zsh", "#compdef gossamer"), ("fish", "--command gossamer")])
def test_other_shells_get_their_script(shell, registration):
    environment = ENVIRONMENT | {"_GOSSAMER_COMPLETE": f"{shell}_source"}
    assert registration in subprocess.check_output(["gossamer"], env=environment, text=True)
