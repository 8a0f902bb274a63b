"""Unclosed, misnested and stray tags: the HTML parser's stack of open elements, replayed over the tokenizer.

No tree is built. After a fault the stack is repaired the way the author most likely meant, so that one mistake
gives one problem and not the cascade that a parser reports.
"""

from collections.abc import Container
from typing import NamedTuple

from turbohtml import Token, TokenType, tokenize


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = _tags("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")
OPTIONAL_END = _tags("p li dd dt option optgroup rb rp rt rtc caption colgroup tbody thead tfoot tr td th")
HEADINGS = _tags("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | _tags(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp"
)
TABLE_FRAME = _tags("table tbody thead tfoot tr colgroup")
# The elements that each table part may stand in, and the wrappers that a parser supplies between them.
TABLE_PARTS: dict[str, dict[str, tuple[str, ...]]] = {
    **{
        cell: {"tr": (), "tbody": ("tr",), "thead": ("tr",), "tfoot": ("tr",), "table": ("tbody", "tr")}
        for cell in ("td", "th")
    },
    "tr": {"tbody": (), "thead": (), "tfoot": (), "table": ("tbody",)},
    "col": {"colgroup": (), "table": ("colgroup",)},
    **{part: {"table": ()} for part in ("tbody", "thead", "tfoot", "caption", "colgroup")},
}
HTML_INSIDE_FOREIGN = _tags("foreignobject desc title mi mo mn ms mtext annotation-xml")
SCOPE = _tags("applet caption table td th marquee object template foreignobject")
SPECIAL = BLOCKS | SCOPE | TABLE_FRAME | _tags("button select")
LIST_ITEM_SCOPE = SPECIAL - _tags("address div p")
HEAD_CONTENT = _tags("base basefont bgsound link meta noframes noscript script style template title")
LEAVES_FOREIGN = HEADINGS | _tags(
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr ol p pre "
    "ruby s small span strong strike sub sup table tt u ul var"
)
DOCUMENT = _tags("html head body")
CLOSED_BY = {"li": _tags("li"), "dd": _tags("dd dt"), "dt": _tags("dd dt")}
SIBLINGS = {"option": _tags("option"), "optgroup": _tags("option optgroup")} | {
    tag: _tags("rb rp rt") for tag in ("rb", "rp", "rt", "rtc")
}
NEVER_NESTED = _tags("a button nobr form")
NEEDS_THOUGHT = VOID | BLOCKS | DOCUMENT | NEVER_NESTED | {*TABLE_PARTS, *SIBLINGS, "svg", "math"}
# Start tags that can be in conflict with only one open element, wherever they stand.
CLOSES = dict.fromkeys(BLOCKS - HEADINGS - VOID - NEVER_NESTED - set(CLOSED_BY), "p") | {"a": "a"}
USUAL_NESTING = {("ul", "li"), ("ol", "li"), ("dl", "dt"), ("dl", "dd"), ("tbody", "tr"), ("tr", "td"), ("tr", "th")}
MAX_DEPTH = 512  # where browsers stop nesting; it also keeps every search of the stack short


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


_ALWAYS = _Everything()


class Problem(NamedTuple):
    """A fault in a page's markup. Lines and columns count from 1."""

    code: str
    line: int
    column: int
    message: str


def nesting_problems(html: str, limit: int, *, xml: bool = False) -> list[Problem]:
    """Check the order of a page's tags, stopping once more than `limit` problems are known."""
    return _Checker(limit, xml).run(html)


class _Checker:
    def __init__(self, limit: int, xml: bool) -> None:
        self.limit, self.xml = limit, xml
        self.problems: list[Problem] = []
        self.tags = [""]
        self.tokens: list[Token | None] = [None]  # None: an element that the parser supplies
        self.phase = "start"  # then head, after head, body, after body
        self.seen: set[str] = set()
        self.quirks = True
        self.foreign = False  # whether an <svg> or <math> may be open
        self.cut_short: dict[str, list[int]] = {}  # elements reported as unclosed, whose end tag may yet come

    def run(self, html: str) -> list[Problem]:
        tags, tokens, start_tag = self.tags, self.tokens, TokenType.START_TAG
        # Most tokens are handled here: those for which `start`, `end` and `other` would close and report nothing.
        careful: Container[str] = _ALWAYS  # the parents in which that does not hold
        top = ""
        for token in tokenize(html, capture_attributes=False):
            tag = token.tag
            if tag is None:
                if top not in careful or token.data == "\n":
                    continue
                self.other(token)
            elif token.type is start_tag:
                if (tag not in NEEDS_THOUGHT and top not in careful) or (
                    careful is TABLE_FRAME
                    and len(tags) < MAX_DEPTH
                    and ((top, tag) in USUAL_NESTING or (tag in CLOSES and top not in careful))
                    and CLOSES.get(tag, "p") not in tags
                ):
                    tags.append(top := tag)
                    tokens.append(token)
                    continue
                self.start(tag, token)
            elif tag == top:
                del tags[-1], tokens[-1]
                top = tags[-1]
                continue
            else:
                self.end(tag, token)
            if len(tags) > MAX_DEPTH:
                self.report("nested-too-deeply", token, f"over {MAX_DEPTH} elements are open; the rest is unchecked")
            if len(self.problems) > self.limit or len(tags) > MAX_DEPTH:
                return self.problems
            top = tags[-1]
            careful = TABLE_FRAME if self.phase == "body" and not self.foreign and not self.xml else _ALWAYS
        self.begin()
        del tags[MAX_DEPTH:], tokens[MAX_DEPTH:]
        self.close_above(0, "the end of the page")
        return self.problems

    def report(self, code: str, token: Token, message: str) -> None:
        self.problems.append(Problem(code, token.line, token.col + 1, message))

    def begin(self) -> None:
        if self.phase == "start":
            self.phase = "head"
            if not self.xml:
                self.problems.append(Problem("missing-doctype", 1, 1, "the page does not begin with a doctype"))

    def other(self, token: Token) -> None:
        if token.type is TokenType.DOCTYPE:
            if self.phase == "start":
                self.phase, self.quirks = "head", token.force_quirks or token.name != "html"
            else:
                self.report("stray-doctype", token, "a doctype after the page has begun")
        elif token.type is TokenType.TEXT and (token.data or "").strip(" \t\r\n\f\0"):
            if self.tags[-1] in TABLE_FRAME:
                self.report("misplaced-text", token, "text in a table but outside its cells")
            elif len(self.tags) == 1:
                self.enter_body(token, "text")

    def enter_body(self, token: Token, what: str) -> None:
        self.begin()
        if self.phase == "after body":
            self.report("after-body", token, f"{what} after the end of the body")
        self.phase = "body"

    def start(self, tag: str, token: Token) -> None:
        if self.foreign and self.start_in_foreign(tag, token):
            return
        if tag in DOCUMENT:
            self.start_document_part(tag, token)
            return
        if self.phase != "body":
            self.begin()
            if self.phase == "after body" or (tag not in HEAD_CONTENT and len(self.tags) == 1):
                self.enter_body(token, f"<{tag}>")
            elif self.phase == "after head" and tag != "noscript" and len(self.tags) == 1:
                self.report("misplaced-tag", token, f"<{tag}> between the head and the body")
        if tag in TABLE_PARTS:
            if not self.make_room_in_table(tag, token):
                return
        else:
            self.make_room(tag, token)
        if tag in ("svg", "math"):
            self.foreign = True
        if tag not in VOID and not (token.self_closing and (self.xml or tag in ("svg", "math"))):
            self.tags.append(tag)
            self.tokens.append(token)

    def start_in_foreign(self, tag: str, token: Token) -> bool:
        root = self.find(("svg", "math"), HTML_INSIDE_FOREIGN)
        if not root:
            self.foreign = "svg" in self.tags or "math" in self.tags
            return False
        if tag in LEAVES_FOREIGN:
            self.close_above(root - 1, f"<{tag}>")
            return False
        if not token.self_closing:
            self.tags.append(tag)
            self.tokens.append(token)
        return True

    def start_document_part(self, tag: str, token: Token) -> None:
        self.begin()
        if tag in self.seen or self.phase in ("body", "after body") or (tag == "html" and self.seen):
            self.report("stray-start-tag", token, f"<{tag}> after the {tag} has begun")
        elif tag == "body":
            self.close_above(0, "<body>")
            self.phase = "body"
        self.seen.add(tag)

    def make_room_in_table(self, tag: str, token: Token) -> bool:
        parents = TABLE_PARTS[tag]
        place = self.find((*parents, "template"), frozenset())
        if not place:
            self.report("stray-start-tag", token, f"<{tag}> outside a table")
            self.cut_short.setdefault(tag, []).append(-1)
            return False
        self.close_above(place, f"<{tag}>")
        if "tr" in parents.get(self.tags[place], ()):
            self.report("misplaced-tag", token, f"<{tag}> outside a table row")
        for wrapper in parents.get(self.tags[place], ()):
            self.tags.append(wrapper)
            self.tokens.append(None)
        return True

    def make_room(self, tag: str, token: Token) -> None:
        """Close what this start tag closes."""
        tags = self.tags
        if tags[-1] in TABLE_FRAME:
            if tag == "table":
                self.close_above(self.find(("table",), frozenset()) - 1, "<table>")
            elif tag not in ("script", "style", "template", "input"):
                self.report("misplaced-tag", token, f"<{tag}> in a table but outside its cells")
        if tag in BLOCKS:
            if tag in CLOSED_BY and (item := self.find(CLOSED_BY[tag], LIST_ITEM_SCOPE)):
                self.close_above(item - 1, f"<{tag}>")
            if (
                "p" in tags
                and not (tag == "table" and self.quirks)
                and (open_p := self.find(("p",), SCOPE | {"button"}))
            ):
                self.close_above(open_p - 1, f"<{tag}>")
            if tag in HEADINGS and tags[-1] in HEADINGS:
                self.close_above(len(tags) - 2, f"<{tag}>")
        elif tag in SIBLINGS:
            while tags[-1] in SIBLINGS[tag]:
                self.close_above(len(tags) - 2, "")
        if tag in NEVER_NESTED and tag in tags and (outer := self.find((tag,), SCOPE)):
            self.unclosed(outer, f"the next <{tag}>")
            del tags[outer], self.tokens[outer]

    def end(self, tag: str, token: Token) -> None:
        self.begin()
        if tag in DOCUMENT:
            self.end_document_part(tag, token)
            return
        barrier = _tags("table template") if tag in TABLE_PARTS or tag == "table" else SCOPE
        place = self.find(HEADINGS if tag in HEADINGS else (tag,), barrier | {"ul", "ol"} if tag == "li" else barrier)
        if not place:
            self.end_without_start(tag, token)
        elif self.tags[place] != tag:
            self.report("misnested-tag", token, f"</{tag}> closes <{self.tags[place]}>")
            del self.tags[place:], self.tokens[place:]
        elif (
            tag not in SPECIAL
            and tag not in OPTIONAL_END
            and (blocks := [t for t in self.tags[place:] if t in SPECIAL])
        ):
            self.report("misnested-tag", token, f"</{tag}> comes while <{blocks[-1]}> is still open")
            del self.tags[place], self.tokens[place]
        else:
            self.close_above(place, f"</{tag}>")
            del self.tags[place:], self.tokens[place:]

    def end_document_part(self, tag: str, token: Token) -> None:
        if tag == "head" and self.phase == "head":
            self.close_above(0, "</head>")
            self.phase = "after head"
        elif tag == "head":
            self.report("stray-end-tag", token, "</head> after the head has ended")
        elif f"/{tag}" in self.seen or "/html" in self.seen:
            self.report("stray-end-tag", token, f"</{tag}> after the {tag} has ended")
        else:
            self.close_above(0, f"</{tag}>")
            self.phase = "after body"
            self.seen.add(f"/{tag}")

    def end_without_start(self, tag: str, token: Token) -> None:
        if not self.cut_short.get(tag):
            why = "which takes no end tag" if tag in VOID else "which is not open"
            self.report("stray-end-tag", token, f"</{tag}> ends <{tag}>, {why}")
        elif (index := self.cut_short[tag].pop()) >= 0:
            # The element was closed after all, only too late.
            earlier = self.problems[index]
            message = earlier.message.replace("is not closed before", "is still open at")
            self.problems[index] = earlier._replace(code="misnested-tag", message=message)

    def find(self, wanted: frozenset[str] | tuple[str, ...], barrier: frozenset[str]) -> int:
        """The place of the innermost wanted element on this side of any barrier, or 0."""
        tags = self.tags
        for place in range(len(tags) - 1, 0, -1):
            if tags[place] in wanted:
                return place
            if tags[place] in barrier:
                break
        return 0

    def close_above(self, place: int, closer: str) -> None:
        place = max(place, 0)
        for inner in range(place + 1, len(self.tags)):
            if self.tags[inner] not in OPTIONAL_END:
                self.unclosed(inner, closer)
        del self.tags[place + 1 :], self.tokens[place + 1 :]

    def unclosed(self, place: int, closer: str) -> None:
        tag, token = self.tags[place], self.tokens[place]
        # An unclosed <div/> is reported once already, by the tokenizer.
        if token is not None and not token.self_closing:
            self.cut_short.setdefault(tag, []).append(len(self.problems))
            self.report("unclosed-tag", token, f"<{tag}> is not closed before {closer}")
