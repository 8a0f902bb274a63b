"""The real sites of the harvest benchmark, as pages behind hashed URLs that give nothing away."""

import hashlib
import html
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawls import REALWEB

SHARE = REALWEB / "root/usr/share"
TABLES = Path(__file__).with_name("topics")
SITES = {
    "linux": ("doc/linux-doc-6.1/html", "index.html"),
    "java": ("doc/openjdk-17-jre-headless/api", "index.html"),
    "cpp": ("cppreference/doc/html", "en/index.html"),
    "django": ("doc/python-django-doc/html", "index.html"),
    "postgres": ("doc/postgresql-doc-15/html", "index.html"),
    "python": ("doc/python3.11/html", "index.html"),
    "apache": ("doc/apache2-doc/manual", "en/index.html"),
    "git": ("doc/git-doc", "git.html"),
    "sqlite": ("doc/sqlite3", "index.html"),
}
_HREF = re.compile(r'\bhref="([^"#][^"]*)"')


class Task(NamedTuple):
    """A topic, and the paths under which the site's authors keep it."""

    site: str
    topic: str
    prefixes: tuple[str, ...]


def read_tasks(name: str) -> list[Task]:
    table = TABLES / f"{name}.tsv"
    rows = (line.split("\t") for line in table.read_text().splitlines())
    return [Task(site, topic, tuple(prefixes.split())) for site, topic, prefixes in rows]


def opaque(path: str) -> str:
    return "/" + hashlib.sha1(path.encode()).hexdigest()[:12]


class Site:
    def __init__(self, name: str) -> None:
        self.root, self.first = SHARE / SITES[name][0], opaque(SITES[name][1])
        files = (file.relative_to(self.root).as_posix() for file in self.root.rglob("*.html") if file.is_file())
        self.paths = {opaque(path): path for path in files}
        if not self.paths:
            raise SystemExit(f"{self.root} holds no pages. Run: benchmarks/realweb up")

    def wanted(self, task: Task) -> set[str]:
        return {target for target, path in self.paths.items() if path.startswith(task.prefixes)}

    def body(self, target: str) -> bytes:
        path = self.paths[target]

        def hide(match: re.Match[str]) -> str:
            href = unquote(re.split("[#?]", html.unescape(match[1]))[0])
            hidden = opaque(posixpath.normpath(posixpath.join(posixpath.dirname(path), href)))
            return f'href="{hidden}"' if hidden in self.paths else ""

        return _HREF.sub(hide, (self.root / path).read_text("utf-8", "replace")).encode()


@cache
def site_named(name: str) -> Site:
    return Site(name)
