"""Markdown as HTML in which each link, image and heading stands on the line that it has in the source."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from html import escape, unescape
from unicodedata import category
from weakref import WeakKeyDictionary

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from gossamer.page.documents.markdown import FRONT_MATTER, markdown_parser
from gossamer.page.documents.markup import linked
from gossamer.web.charsets import decode_text

Rewrite = Callable[[str], str | None]  # gives a link's target, or None if it is not to be checked

_OWN_ID = re.compile(r"\s*\{:?\s*#([^\s{}]+)[^{}]*\}\s*$")
_URL_ATTRIBUTE = re.compile(r"""(?<=\s)(href|src)[ \t]*=[ \t]*(["'])([^"'<>\n]*)\2""", re.IGNORECASE)
# Mentioned in a sentence and never closed, each would swallow the rest of the page. GitHub escapes them too.
_SWALLOWING = re.compile(r"<(?:title|textarea|style|xmp|noembed|noframes|script|plaintext|template|select)\b", re.I)


def line_for_line(source: bytes, rewrite: Rewrite) -> bytes:
    text = re.sub(r"\r\n?", "\n", decode_text(source))
    if front := FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    parser = markdown_parser()
    parser.inline.ruler.before("text", "line", _LineMarker())
    pieces, line = ["<!doctype html><body>"], 0
    for piece in _blocks(parser.parse(text), rewrite):
        pieces.append("\n" * (piece - line) if isinstance(piece, int) else piece)
        line += pieces[-1].count("\n")
    return "".join(pieces).encode(errors="replace")


class _LineMarker:
    """The parser knows the lines of blocks only. This rule matches nothing, and marks each new line within one."""

    def __init__(self) -> None:
        self._reached: WeakKeyDictionary[StateInline, tuple[int, int]] = WeakKeyDictionary()

    def __call__(self, state: StateInline, silent: bool) -> bool:
        if not silent:
            position, line = self._reached.get(state, (0, 0))
            if passed := state.src.count("\n", position, state.pos):
                state.push("line", "", 0).meta = {"line": line + passed}
            self._reached[state] = (state.pos, line + passed)
        return False


def _blocks(tokens: list[Token], rewrite: Rewrite) -> Iterator[str | int]:
    """Markup, and the numbers of the lines on which what follows stands."""
    taken, start = Counter[str](), 0
    for number, token in enumerate(tokens):
        if token.map:
            yield (start := token.map[0])
        if token.type == "inline":
            yield from _inline(token.children or [], start, rewrite)
        elif token.type == "heading_open":
            yield f'<{token.tag} id="{escape(_anchor(tokens[number + 1], taken))}">'
        elif token.type == "html_block":
            yield _raw(token.content, rewrite)
        else:
            yield _plain(token)


def _inline(tokens: list[Token], start: int, rewrite: Rewrite) -> Iterator[str | int]:
    is_in_link = False
    for token in tokens:
        if token.type == "line":
            yield start + token.meta["line"]
        elif token.type == "link_open":
            yield f"<a {_attribute('href', rewrite(str(token.attrs['href'])))}>"
        elif token.type == "image":
            yield f"<img {_attribute('src', rewrite(str(token.attrs['src'])))} {_attribute('alt', token.content)}>"
        elif token.type == "html_inline":
            yield escape(token.content) if _SWALLOWING.match(token.content) else _raw(token.content, rewrite)
        elif token.type == "text":
            yield (escape if is_in_link else linked)(token.content).replace("\n", " ")
        else:
            yield _plain(token)
        if token.tag == "a" or token.content[:3].lower() in ("<a ", "</a"):
            is_in_link = token.nesting > 0 or token.content[:3].lower() == "<a "


def _plain(token: Token) -> str:
    if token.nesting:
        return f"<{'/' * (token.nesting < 0)}{token.tag}>"
    return f"<code>{escape(' '.join(token.content.split()))}</code>" if token.content else " "


def _attribute(name: str, value: str | None) -> str:
    return "" if value is None else f'{name}="{escape(value)}"'.replace("\n", "&#10;").replace("\r", "&#13;")


def _raw(html: str, rewrite: Rewrite) -> str:
    return _URL_ATTRIBUTE.sub(lambda found: _attribute(found[1], rewrite(unescape(found[3]))), html)


def _anchor(heading: Token, taken: Counter[str]) -> str:
    """The one that its author gives, as in `## Title {#name}`, or else GitHub's."""
    if own := _OWN_ID.search(heading.content[-300:]):
        return own[1]
    text = "".join(each.content for each in heading.children or () if each.type in ("text", "code_inline")).lower()
    kept = (each for each in text if each in " -" or category(each)[0] in "LMN" or category(each) == "Pc")
    name = plain = "".join(kept).replace(" ", "-")
    while name in taken:
        taken[plain] += 1
        name = f"{plain}-{taken[plain]}"
    taken[name] = 0
    return name
