"""Compares a scan with the full parser's tree, and makes markup that might part them."""

from dataclasses import fields

from gossamer.web.html import read_document
from gossamer.web.markup import is_foreign, is_inert
from gossamer.web.parsing import parse_html, scan_markup

URL = "http://site.test/d/p"


def is_scanned(body, content_type="text/html"):
    return scan_markup(body, content_type) is not None


def compare(body, content_type="text/html"):
    """Whether the scan took the page. Fails if it then differs in any element, or in what a crawl reads."""
    if (scan := scan_markup(body, content_type)) is None:
        return False
    tree = parse_html(body, content_type)
    assert scan.encoding == tree.encoding
    ours, theirs = scan.select("*"), tree.select("*")
    assert [each.tag.lower() for each in ours] == [each.tag.lower() for each in theirs]
    names = [{*filter(str.isascii, element.attrs), "href", "id"} for element in theirs]
    for one, other in zip(_facts(ours, names), _facts(theirs, names), strict=True):
        assert one == other, f"{one} is not {other}"
    assert _reading(scan, body, content_type) == _reading(tree, body, content_type)
    return True


def _facts(elements, names):
    places = {element: place for place, element in enumerate(elements)}
    for element, own in zip(elements, names, strict=True):
        # The tree has a fragment between a template and its content, and more white space in its head.
        parent = None if is_inert(element) else places.get(element.parent)
        text = element.text if element.tag not in ("html", "head", "noscript") else "".join(element.text.split())
        yield (
            (element.tag.lower(), parent, is_inert(element), is_foreign(element)),
            (element.source_line, element.source_col),
            {name: element.attr(name) for name in own},
            text,
        )


def _reading(markup, body, content_type):
    page = read_document(markup, body, URL, {}, True, content_type)
    return {field.name: getattr(page, field.name) for field in fields(page) if field.name != "markup"}


_COMMON = "a a a b i p p div div span li ul table tr td td h1 h2 img br"
_RARE = (
    "address applet area article base body button caption center code col colgroup dd desc details dialog dl dt em "
    "embed font foreignObject form form frame frameset head hr html iframe image input link listing main marquee math "
    "menu meta mi nobr noembed noframes noscript noscript object ol optgroup option param plaintext pre rb rp rt rtc "
    "ruby script script search select source strong style summary svg svg tbody template template textarea tfoot th "
    "thead title use wbr xmp x-y annotation-xml q blockquote A TABLE Script x-É"
)
_ATTRIBUTES = [
    *("href=x", 'href="/y?a=1&amp;b=2&copy=3"', "HREF='z#f'", "href", 'href="#/r"', 'href=" é\r\n"', "href=a/"),
    *("href=&#x2f;&notit;&lt", "id=k", "id=root", "name=n", 'rel="nofollow"', "rel=canonical", "rel=next", "hidden"),
    *('style="display:none"', "style=background:url(u)", "src=s", "cite=c", "xlink:href=w", "type=hidden", "=", "/"),
    *("charset=koi8-r", "charset=utf-8", "charset=no", 'http-equiv=refresh content="0;url=r"', "a = 'b'c", '"q"'),
    *('http-equiv=content-type content="text/html; charset=shift_jis"', "name=robots content=none", "t='>'", "u='"),
    *("shadowrootmode=open", "color=red", "encoding=text/html", "onload=f()", "class='menu'"),
]
_PIECES = [
    *(
        "text",
        "two words",
        " ",
        " ",
        "\n",
        "\r\n",
        "\r",
        "é😀",
        "&amp;",
        "&#10;",
        "&#32;",
        "&nbsp",
        "&",
        "&#1;",
        "<",
        "</",
        ">",
    ),
    *(
        "<!--",
        "-->",
        "--!>",
        "<!-->",
        "<!--->",
        "<!-- c -->",
        "<!x>",
        "<?pi?>",
        "</>",
        "</ x>",
        "<![CDATA[",
        "]]>",
        "-",
    ),
    *(
        "<!DOCTYPE html>",
        '<!doctype html public "-//W3C//DTD HTML 3.2//EN">',
        "<?xml version='1.0' encoding='latin2'?>",
    ),
    *(
        "<table><tr><td>",
        "<table><tr><td>",
        "</td></tr></table>",
        "<table><col>",
        "<select><option>",
        "<svg><g>",
        "</g></svg>",
    ),
    *("<script>", "</script>", "<script><!--", "\ufeff", "\x1b$B", "charset=gbk"),
]
CONTENT_TYPES = [*["text/html"] * 4, "text/html; charset=utf-8", "text/html; charset=euc-kr", "application/xhtml+xml"]


def tag_soup(random):
    """Mostly well nested, or the scan would give up on nearly all of it."""
    parts, opened = [], []
    for _ in range(random.randint(1, 24)):
        name, choice = random.choice((_COMMON if random.random() < 0.6 else _RARE).split()), random.random()
        if choice < 0.45:
            attributes = random.choices(_ATTRIBUTES, k=random.choice((0, 0, 1, 1, 2, 3)))
            parts.append(f"<{' '.join([name, *attributes])}{random.choice(('>', '>', '>', '>', '/>', ' >'))}")
            opened.append(name)
        elif choice < 0.7:
            parts.append(f"</{opened.pop(random.choice((-1, -1, 0))) if opened and choice < 0.65 else name}>")
        else:
            parts.append(random.choice(_PIECES))
    body = "".join(parts).encode()
    if random.random() < 0.1:
        at = random.randrange(len(body))
        body = body[:at] + random.choice((b"", random.randbytes(1) + body[at:], body[at + 1 :]))
    return body
