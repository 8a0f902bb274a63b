"""A site that is edited in known ways, with noise on every visit, and what a diff of it must say."""

import random
import time
from dataclasses import dataclass, field
from hashlib import sha1

from gossamer.testing import Response

WORDS = [
    "clay",
    "glaze",
    "kiln",
    "wheel",
    "slip",
    "bowl",
    "vase",
    "ash",
    "oxide",
    "cobalt",
    "firing",
    "trimming",
    "rim",
    "foot",
    "handle",
    "spout",
    "lid",
    "stoneware",
]
CAPTCHA = "<title>Just a moment...</title><p>Verify you are human"
OUTAGES = {
    "500": Response(500, body="Oops"),
    "403": Response(403, body="No"),
    "challenge": Response(403, {"cf-mitigated": "challenge"}, CAPTCHA),
    "cut": b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<title>Half</title><p>of a",
    "garbled": b"not HTTP at all\r\n\r\n",
}
NOISES = {
    "nonce": lambda r: f'<script nonce="{r.getrandbits(64):x}">1</script><input type=hidden value={r.random()}>',
    "buster": lambda r: f'<img src="/logo.png?v={r.getrandbits(30)}" alt="Logo">',
    "clock": lambda r: f"<p>{time.strftime('%Y-%m-%d %H:%M:%S')}</p><p>Generated in {r.random():.4f} seconds</p>",
    "counter": lambda r: f"<p>This page has been viewed {r.randrange(10**6):,} times.</p>",
    "age": lambda r: f"<p>Posted {r.randrange(2, 59)} minutes ago by the potter</p>",
    "quote": lambda r: f"<blockquote>{' '.join(r.choices(WORDS, k=9))}</blockquote>",
    "picks": lambda r: (
        f"<ol>{''.join(f'<li>{word} of {r.choice(WORDS)} {r.choice(WORDS)}' for word in r.sample(WORDS, 4))}</ol>"
    ),
    "node": lambda r: f"<p>This answer came to you from machine {r.getrandbits(32)} in the cellar.</p>",
}
EDITS = ("text", "entry", "link", "image", "button", "figure", "title", "noindex", "canonical", "side")


@dataclass
class Page:
    title: str
    prose: list[str]
    noise: list[str]
    has_etag: bool
    children: list[str] = field(default_factory=list)
    versions: dict[str, int] = field(default_factory=lambda: dict.fromkeys(EDITS, 0))
    moved_to: str | None = None


class ChangingSite:
    """Give `answer` to a server as its fallback."""

    def __init__(self, seed, sections=3, articles=4):
        self.random, self._noise = random.Random(seed), random.Random(f"noise {seed}")
        self.pages, self.down, self.menu, self._made = {}, {}, 0, 0
        self.add(None, "/")
        for section in range(sections):
            self.add("/", f"/s{section}/")
            for _ in range(articles):
                self.add(f"/s{section}/")

    def sentence(self):
        return " ".join(self.random.choices(WORDS, k=14)).capitalize() + "."

    def add(self, parent, path=None):
        self._made += 1
        path = path or f"{parent}{self.random.choice(WORDS)}-{self._made}.html"
        noise = self.random.sample(sorted(NOISES), self.random.choice((0, 0, 1, 3)))
        has_etag = not noise and self.random.random() < 0.7
        self.pages[path] = Page(f"On {path}", [self.sentence() for _ in range(4)], noise, has_etag)
        if parent:
            self.pages[parent].children.append(path)
        return path

    def edit(self, path, kind):
        """Returns what the diff must call it."""
        page = self.pages[path]
        page.versions[kind] = self.random.randrange(1, 10**6) if kind != "noindex" else not page.versions[kind]
        if kind == "text":
            page.prose[self.random.randrange(4)] = self.sentence()
        if kind == "entry":
            page.prose.append(f'<a href="https://example.org/{page.versions[kind]}">A further reading</a>')
        return {"figure": "text"}.get(kind, kind)

    def html(self, path):
        page, v = self.pages[path], self.pages[path].versions
        return (
            f"<!doctype html><title>{page.title} {v['title']}</title>"
            + '<meta name="robots" content="noindex">' * v["noindex"]
            + f'<link rel="canonical" href="https://example.org{path}?edition={v["canonical"]}">'
            + f'<nav><a href="/">Home</a> <a href="https://example.org/shop">Shop, season {self.menu}</a></nav>'
            + f"<main><h1>{page.title}</h1>{''.join(f'<p>{text}</p>' for text in page.prose)}"
            + f'<p>Get <a href="https://example.org/{v["link"]}.zip">the recipes</a> here.</p>'
            + f'<img src="https://example.org/{v["image"]}.png" alt="The kiln"><button>Batch {v["button"]}</button>'
            + f"<p>The winning time was {v['figure'] // 3600}:{v['figure'] // 60 % 60:02}:{v['figure'] % 60:02}.</p>"
            + f"<ul>{''.join(f'<li><a href={child}>Read {child}</a>' for child in page.children)}</ul>"
            + f"{''.join(NOISES[name](self._noise) for name in page.noise)}</main>"
            + f"<aside>Also of interest: shelf {v['side']}</aside>"
        )

    def answer(self, request):
        path = request.target
        if path in self.down:
            return OUTAGES[self.down[path]]
        if path not in self.pages:
            return Response(404, body=f"<title>Not found</title>{self._noise.random()}")
        if target := self.pages[path].moved_to:
            return Response(301, {"Location": target})
        body = self.html(path)
        etag = f'"{sha1(body.encode()).hexdigest()}"' if self.pages[path].has_etag else None
        if etag and request.headers.get("if-none-match") == etag:
            return Response(304, {"ETag": etag})
        return Response(200, {"ETag": etag}, body)
