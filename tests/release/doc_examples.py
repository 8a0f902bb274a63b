"""Finding the manual's examples, and running them against loopback in place of example.org."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from support import ROOT, private_settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)

# Only these programs are run. The rest (pip, curl, dask, pywb) need a network or a service.
PROGRAMS = {"cat", "cp", "echo", "gossamer", "grep", "head", "ls", "mkdir", "sort", "wc"}
# An example that has one of these is parsed but not run; the tests of its feature run it against a real service.
NEEDS_MORE = re.compile(
    r"--(cdx|cluster|source|render|screenshots|proxy|resolve|cookies|ca-file|period|start-date|scope web)\b|cluster="
    r"|\bserve\b|gossamer replay|\$|&\s*$|\bDIR\b"
    r"|\w://(?!127\.0\.0\.1:)|\w\.(example|org|com|net)\b"
)

# Examples keep the default delay, which would only make the tests sleep.
_SHELL_PRELUDE = """
gossamer() {
    case $1 in crawl|resume|refresh|recrawl|discover|pcrawl) set -- "$@" --delay 0;; esac
    command gossamer "$@"
}
"""
_PYTHON_PRELUDE = """
import functools, gossamer, runpy
gossamer.crawl, gossamer.acrawl = (functools.partial(call, delay=0) for call in (gossamer.crawl, gossamer.acrawl))
runpy.run_path("example.py", run_name="__main__")
"""


class Block(NamedTuple):
    language: str
    code: str


def blocks_of(page):
    for indent, language, code in FENCE.findall(page.read_text("utf-8")):
        yield Block(language, re.sub(f"(?m)^{indent}", "", code))


def prose_of(page):
    return FENCE.sub("", page.read_text("utf-8"))


def shell_lines(block):
    """The commands of a block, without prompts, comments or a console's output."""
    lines = re.sub(r"\\\n\s*", "", block.code).splitlines()
    if block.language == "console":
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    return [line for line in (re.sub(r"(^|\s)# .*", "", line).strip() for line in lines) if line]


def simple_commands(line):
    """The words of each command in a pipeline or list, without redirections and variables."""
    lexer = shlex.shlex(re.sub(r"\s\d?>>?\s*\S+|^(- )?run: ", "", line), posix=True, punctuation_chars="|&;")
    lexer.whitespace_split, lexer.commenters = True, ""
    commands = [[]]
    for word in lexer:
        if not word.strip("|&;") and word:
            commands.append([])
        elif commands[-1] or not re.match(r"[A-Z_]+=", word):
            commands[-1].append(word)
    return [command for command in commands if command]


class Reader:
    """Someone who types in a page's examples, in order, in one folder."""

    def __init__(self, folder, site, outside):
        self.folder, self.site, self.count = folder, site, 0
        self.environment = os.environ | private_settings(folder) | {"all_proxy": outside.origin}
        self.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def local(self, text):
        text = re.sub(r"https://(www\.|docs\.)?example\.org|http://localhost:8000", self.site.origin, text)
        text = re.sub(r"((?:crawl|new) )example\.org", rf"\g<1>{self.site.origin}", text)
        return re.sub(r"(?<![\w./])example\.org", self.site.host, text)

    def follow(self, block):
        block = block._replace(code=self.local(block.code))
        if named := re.match(r"# (\w+\.(py|txt))\n", block.code):
            (self.folder / named[1]).write_text(block.code, "utf-8")
        elif block.language == "python" and not NEEDS_MORE.search(block.code):
            (self.folder / "example.py").write_text(block.code, "utf-8")
            self._run([sys.executable, "-c", _PYTHON_PRELUDE], block.code, {0})
        elif block.language in ("sh", "console"):
            self._type(shell_lines(block))

    def _type(self, lines):
        for line in lines:
            if {words[0] for words in simple_commands(line)} <= PROGRAMS and not NEEDS_MORE.search(line):
                codes = {0, 3} if "--fail-on" in line or "gossamer check" in line else {0}
                self._run(["bash", "-o", "pipefail", "-c", _SHELL_PRELUDE + line], line, codes)
            elif re.match(r"gossamer crawl .*-o (?!out\b)", line):
                return  # the rest of the block would read what this line makes

    def _run(self, command, example, codes):
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        assert done.returncode in codes, f"{example}\n{done.stderr.decode(errors='replace')}"
        self.count += 1
