"""A manual as the ranking sees it, kept on disk: each page is parsed, and each text encoded, only once."""

import os
import pickle
from functools import cache
from typing import NamedTuple

import numpy as np
from focus._sites import MANUALS, Site

from gossamer.focus.blocks import Setting
from gossamer.focus.outline import Outline
from gossamer.page.folding import FoldedText
from gossamer.web.html import read_page

ORIGIN = "http://site.test"
STORE = MANUALS / "stored"  # delete it after a change to the outline or the model
_SHARED = 4  # blocks with so many links are kept once, as the first page had them


class Kept(dict):
    """A dictionary that lasts from one run to the next."""

    def __init__(self, name):
        self._file = STORE / name
        super().__init__(pickle.loads(self._file.read_bytes()) if self._file.exists() else {})
        self._saved = len(self)

    def save(self):
        if len(self) > self._saved:
            STORE.mkdir(parents=True, exist_ok=True)
            partial = self._file.with_name(f"partial-{os.getpid()}")
            partial.write_bytes(pickle.dumps(dict(self)))
            partial.replace(self._file)
            self._saved = len(self)


class StoredBlock(NamedTuple):
    links: dict[str, tuple[str, str]]
    place: Setting

    def setting(self):
        return self.place

    def said(self, url):
        return self.links[url]


class StoredOutline(NamedTuple):
    title: str
    trail: str
    text: str
    passage: str
    linked: str
    ups: list[str]
    blocks: list[StoredBlock]

    languages = {}  # noqa: RUF012

    def linked_text(self):
        return FoldedText(self.linked)


class StoredSite(Site):
    def __init__(self, name):
        super().__init__(name)
        self._pages, self._links = Kept(f"{name}.pages"), Kept(f"{name}.links")
        self._wanted, self.vectors = Kept(f"{name}.wanted"), Kept(f"{name}.vectors")
        self._plain_blocks = {}

    def save(self):
        for kept in (self._pages, self._links, self._wanted, self.vectors):
            kept.save()

    def wanted(self, task):
        if task not in self._wanted:
            self._wanted[task] = super().wanted(task)
        return self._wanted[task]

    def links(self, target):
        if target not in self._links:
            self._links[target] = tuple(super().links(target))
        return self._links[target]

    def outline(self, target):
        if target not in self._pages:
            real = Outline(read_page(self.body(target), ORIGIN + target, "text/html; charset=utf-8"))
            texts = real.title, real.trail, real.text, real.passage, real.linked_text().cased
            self._pages[target] = StoredOutline(*texts, real.ups, [*map(self._stored, real.blocks)])
        return self._pages[target]

    def _stored(self, block):
        key = tuple(block.links)
        stored = self._pages.get(key) or StoredBlock({url: block.said(url) for url in key}, block.setting())
        if len(key) >= _SHARED:
            self._pages[key] = stored
        return stored

    def plain(self, url):
        """The URL that is not hashed."""
        return url and f"{ORIGIN}/{self.paths.get(url.removeprefix(ORIGIN), '')}"

    def plain_outline(self, target):
        hidden = self.outline(target)
        for block in hidden.blocks:
            if id(block) not in self._plain_blocks:
                links = {self.plain(url): said for url, said in block.links.items()}
                self._plain_blocks[id(block)] = StoredBlock(
                    links, block.place._replace(above=self.plain(block.place.above))
                )
        blocks = [self._plain_blocks[id(block)] for block in hidden.blocks]
        return hidden._replace(ups=[*map(self.plain, hidden.ups)], blocks=blocks)


@cache
def word_vectors():
    return Kept("words.vectors")


class StoredEncoder:
    def __init__(self, encoder, site):
        self._encoder, self._site = encoder, site

    def encode(self, texts, *most_tokens):
        known = self._site.vectors if most_tokens else word_vectors()
        if new := [text for text in dict.fromkeys(texts) if (text, most_tokens) not in known]:
            for text, vector in zip(new, self._encoder.encode(new, *most_tokens), strict=True):
                known[text, most_tokens] = vector.astype(np.float16).tobytes()
        vectors = np.frombuffer(b"".join([known[text, most_tokens] for text in texts]), np.float16)
        return vectors.reshape(len(texts), -1).astype(np.float32)
