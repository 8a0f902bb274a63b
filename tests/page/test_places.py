"""Where a page names other URLs, and the names that it offers."""

from gossamer.page.excerpt import excerpt_of
from gossamer.page.page import Page
from gossamer.page.places import fragment_resolves, places

SITE = "http://site.test"


def page_of(html):
    return Page(f"{SITE}/", html.encode(), "text/html; charset=utf-8")


def test_every_occurrence_is_given_in_detail():
    html = "<a href='a#x' rel=Next>One\n two</a>\n<a href=a hidden rel=nofollow><img alt=Cup src=c.png></a>"
    found = places(page_of(f"{html}<a href=//[>bad</a>"))
    assert [(p.url, p.fragment, p.asset, p.text, p.rel, p.line, p.honeypot, p.invalid) for p in found] == [
        (f"{SITE}/a", "x", False, "One two", "next", 1, False, False),
        (f"{SITE}/a", "", False, "Cup", "nofollow", 3, True, False),
        (f"{SITE}/c.png", "", True, "Cup", "", 3, False, False),
        ("//[", "", False, "bad", "", 3, False, True),
    ]


def test_every_way_of_naming_a_url_is_found():
    html = """<base href="/d/"><meta http-equiv=refresh content="0;url=r"><link rel=icon href=i>
    <style>a{b:url(s)}</style>
    <body background=b><a href="x#f " style="background:url(y)" rel=NEXT> Two  words</a><a href="#">.</a><a name=n></a>
    <a href=z><img alt=Cup srcset="1 1x, 2 2x"></a><map><area href=m></map><iframe src=f></iframe>
    <object data=o></object>
    <video poster=p><source src=v></video><svg><use href="u#1"/><a xlink:href=k>k</a></svg><a href="//[">bad</a>
    <template><a href=inert>no</a></template><a href="mailto:a@b.test">mail</a>"""
    found = [(p.url.removeprefix(f"{SITE}/d/"), p.fragment, p.text, p.rel, p.line) for p in places(page_of(html))]
    assert found == [
        ("r", "", "", "", 1),
        ("i", "", "", "icon", 1),
        ("s", "", "", "", 2),
        ("b", "", "", "", 3),
        ("x", "f", "Two words", "next", 3),
        ("y", "", "Two words", "next", 3),
        ("", "", ".", "", 3),
        ("z", "", "Cup", "", 4),
        ("1", "", "Cup", "", 4),
        ("2", "", "Cup", "", 4),
        ("m", "", "", "", 4),
        ("f", "", "", "", 4),
        ("o", "", "", "", 5),
        ("p", "", "", "", 6),
        ("v", "", "", "", 6),
        ("u", "1", "", "", 6),
        ("k", "", "k", "", 6),
        ("//[", "", "bad", "", 6),
    ]


def test_fragments():
    page = page_of('<a name="old.spot"></a><h2 id="café">x</h2><input name=nope>')
    names = excerpt_of(page.document, page.url).anchors()
    fragments = ["old.spot", "", ":~:text=x", "caf%C3%A9", "TOP", "nope"]
    assert [fragment for fragment in fragments if not fragment_resolves(fragment, names)] == ["nope"]
