"""What can be counted on each block by itself, and how it compares with what the page says of itself."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gossamer.page.blocks import HEADING, Block
from gossamer.page.json_ld import Thing, nested_things
from gossamer.page.page import Page
from gossamer.page.text.model.tree import Numbers
from gossamer.page.words import split_words

_OPENING = 160  # characters whose words are looked at
_PROBE = 40
_MOST_DECLARED = 50_000
_CLASSES = (b" ", b"0123456789", bytes(range(65, 91)), b",;", b".!?", b"$%", b"|/:()", b"\n\t")
_COUNTED = np.array([[byte in members for byte in range(256)] for members in _CLASSES], np.uint8)
# By the first byte of a character in UTF-8: an ideograph or syllable says as much as three letters.
_SIZES = np.array([0 if 0x80 <= byte < 0xC0 else 3 if 0xE3 <= byte <= 0xED else 1 for byte in range(256)], np.uint8)
_ENDINGS = dict.fromkeys('.。।۔"”', 4) | dict.fromkeys("!?！？؟", 3) | dict.fromkeys(":：", 2) | {"…": 1}
_DIGIT = re.compile("[1-9]")


class Form(NamedTuple):
    """A value for each block."""

    linked: Numbers  # its share in links
    is_sentence: Numbers
    ending: Numbers
    is_repeat: Numbers
    copies: Numbers
    kind: Numbers
    heading: Numbers  # its rank, or 0
    indent: Numbers
    bullet: Numbers
    quotes: Numbers
    links: Numbers
    reach: Numbers  # of its first link: this page, this site, or maybe another
    has_image: Numbers
    has_strong: Numbers
    has_emphasis: Numbers
    has_code: Numbers


class Agreement(NamedTuple):
    """For each block, the share of its words that are in the title, in the description, and all over the page."""

    title: Numbers
    description: Numbers
    topic: Numbers
    is_declared: Numbers  # the page's metadata has it too


def opening_words(blocks: Sequence[Block]) -> list[list[str]]:
    return [split_words(_DIGIT.sub("0", block.text[:_OPENING].lower())) for block in blocks]


def characters(blocks: Sequence[Block]) -> tuple[Numbers, Numbers]:
    """Each block's size, and its share of each class of character."""
    texts = [block.text.encode(errors="replace") for block in blocks]
    data, lengths = np.frombuffer(b"".join(texts), np.uint8), np.fromiter(map(len, texts), int)
    starts = np.cumsum(lengths) - lengths
    size = np.add.reduceat(_SIZES[data], starts, dtype=float)
    counts = [np.add.reduceat(members[data], starts, dtype=np.int32) for members in _COUNTED]
    return size, np.column_stack(counts) / size[:, None]


def form(blocks: Sequence[Block]) -> Form:
    copies, seen, rows = Counter(block.text for block in blocks), set(), []
    for block in blocks:
        text, tags = block.text, [span.tag for span in block.spans]
        targets = [span.target for span in block.spans if span.tag == "a"]
        ending = 1 if text.endswith("...") else _ENDINGS.get(text[-1], 0)
        reach = 0 if not targets else 1 if targets[0].startswith("#") else 3 if "//" in targets[0][:8] else 2
        rows.append(
            (
                *(block.linked / len(text), ending > 2, ending, text in seen, copies[text], block.kind),
                *(block.rank * (block.kind is HEADING), block.indent, len(block.bullet), len(block.quotes)),
                *(len(targets), reach, "img" in tags, "strong" in tags, "em" in tags, "code" in tags),
            )
        )
        seen.add(text)
    return Form(*np.array(rows, float).T)


def agreement(page: Page, things: list[Thing], blocks: Sequence[Block], words: list[list[str]]) -> Agreement:
    document = page.document
    titles = " ".join(element.text[:300] for element in document.select("head title, h1")[:2])
    metas = document.select("meta:is([name=description i], [property='og:description'])")[:2]
    description = " ".join((meta.attr("content") or "")[:1000] for meta in metas)
    title_words, described = (_telling(split_words(text.lower())) for text in (titles, description))
    values = (
        thing.get(key) for thing in nested_things(things) for key in ("name", "description", "text", "articleBody")
    )
    declared = " ".join([description, *(value for value in values if isinstance(value, str))])[:_MOST_DECLARED]
    declared = " ".join(re.sub(r"<[^<>]*>", " ", declared).split())
    own = list(map(_telling, words))
    spread = Counter(word for some in own if len(some) > 5 for word in some)
    recurring = {word for word, count in spread.items() if count > 2}
    rows = [
        (
            len(some & title_words) / (len(some) + 1),
            len(some & described) / (len(some) + 1),
            len(some & recurring) / (len(some) + 1),
            len(block.text) > 12 and block.text[:_PROBE] in declared,
        )
        for block, some in zip(blocks, own, strict=True)
    ]
    return Agreement(*np.array(rows, float).T)


def _telling(words: list[str]) -> set[str]:
    return {word for word in words if len(word) > 3 or word > "\u3000"}
