"""What is text on a page and what is not, in a manual, in a post, and on a page that the model judges."""

import json

import pytest
from corpus_prose import ENGLISH, GERMAN, paragraph
from hypothesis import given, settings
from hypothesis import strategies as st

from gossamer.page.json_ld import json_ld_things
from gossamer.page.page import Page
from gossamer.page.text.main_text import read_text
from gossamer.page.text.markdown import to_markdown

OPENING = f"{ENGLISH} That is how it begins."
CLOSING = "When the kiln has cooled for two days we open the door a little, and lift the pots out one after another."
MENU = "".join(f"<li class=item-{n}><a href=/{n}>Part {n}</a>" for n in range(25))
FRAMES = {
    "manual": "<meta name=generator content=Sphinx>",
    "post": "<meta property=og:type content=article>",
    "designed": f"<nav><ul>{MENU}</ul></nav>",
}


def page_of(html, url="http://site.test/a/b"):
    return Page(url, html.encode(), "text/html; charset=utf-8")


def table(numbers, code):
    return f"<table><tr><td><pre>{numbers}</pre><td><pre>{code}</pre></table>"


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre><span class=ln>1</span>shut()\n<span class=ln>2</span>fire()</pre>", "```\nshut()\nfire()\n```"),
        (table("7\n8", "shut()\nfire()"), "```\nshut()\nfire()\n```"),
        ("<div class=highlight-sh><pre>ls</pre><span class=copy-button>Copy</span></div>", "```sh\nls\n```"),
        (
            "<div role=tabpanel><pre>gas</pre></div><div role=tabpanel hidden><pre>wood</pre></div>",
            "```\ngas\n```\n\n```\nwood\n```",
        ),
        (f"<button aria-controls=x></button><p id=x hidden>{ENGLISH}</p><p class=modal hidden>No</p>", ENGLISH),
        (f"<noscript><p>{ENGLISH}</p></noscript><noscript>Please turn JavaScript on to see this.</noscript>", ENGLISH),
        (
            "<h2><a class=headerlink href=#c>Cooling</a></h2><a class=skip-link href=#c>Skip</a>",
            "## [Cooling](http://site.test/a/b#c)",
        ),
        ("<h2>Cooling<a class=headerlink href=#c>¶</a></h2>", "## Cooling"),
        (
            "<p>It holds 2<sup>31</sup>-1 tiles of 101<sub>2</sub> mm, on the 1<sup>st</sup> shelf.",
            "It holds 2^31-1 tiles of 101_2 mm, on the 1st shelf.",
        ),
        (
            "<p>The kiln dates from 1987<sup><a href=#n>2</a></sup> or so.",
            r"The kiln dates from 1987\[[2](http://site.test/a/b#n)\] or so.",
        ),
        (
            "<p>It shrinks by <math><mfrac><mn>1</mn><mn>8</mn></mfrac></math> in the fire.",
            r"It shrinks by $\frac{1}{8}$ in the fire.",
        ),
        (
            "<p>It grows as <span class=katex><math><semantics><mi>x</mi><annotation encoding=application/x-tex>x^2"
            "</annotation></semantics></math><span aria-hidden=true>x2</span></span> does.",
            "It grows as $x^2$ does.",
        ),
        ("<pre>npm i <a data-cfemail=016041302f33>[email protected]</a></pre>", "```\nnpm i a@1.2\n```"),
        (
            "<p>Read <a href=../c>the notes</a> first, and do not <a href='javascript:go()'>run</a> anything.",
            "Read [the notes](http://site.test/c) first, and do not run anything.",
        ),
    ],
)
def test_what_becomes_of_markup_between_two_paragraphs(frame, html, markdown):
    page = page_of(f"{FRAMES[frame]}<main><h1>Kilns</h1><p>{OPENING}</p>{html}<p>{CLOSING}</p></main>")
    assert to_markdown(read_text(page).blocks).split(OPENING)[1].split(CLOSING)[0].strip() == markdown


def test_streamed_content_takes_its_place():
    waiting = '<main><h1>Kilns</h1><!--$?--><template id="B:0"></template>Loading <p>…</p><!--/$--></main>'
    page = page_of(f'{waiting}<footer>Fin</footer><div hidden id="S:0"><p>{ENGLISH}</p></div>')
    assert read_text(page).text == f"Kilns\n{ENGLISH}"


def test_a_page_that_a_script_would_reveal_is_read_but_hidden_odds_and_ends_are_not():
    parts = "".join(f"<div style='display:none'><h2>Part {n}</h2><p>{paragraph(n)}</div>" for n in range(3))
    text = read_text(
        page_of(f"<p>Loading{parts}<div hidden>Sold out</div><div class=modal hidden><h2>Join</h2></div>")
    ).text
    assert text.split("\n")[1:] == [line for n in range(3) for line in (f"Part {n}", paragraph(n))]
    assert read_text(page_of(f"<p>{ENGLISH}<div hidden><h2>Cheap pills</h2></div>")).text == ENGLISH


def test_an_unclosed_frame_in_noscript_does_not_swallow_the_page():
    assert read_text(page_of(f"<body><noscript><iframe src=/t /></noscript><p>{ENGLISH}<p hidden>No")).text == ENGLISH


def test_a_dialog_is_text_only_if_the_page_has_no_other():
    dialog = f"<div role=dialog><h1>Terms</h1>{f'<p>{GERMAN}' * 9}</div>"
    assert read_text(page_of(f"<p>{OPENING}<p>{CLOSING}</p>{dialog}")).text == f"{OPENING}\n{CLOSING}"
    assert GERMAN in read_text(page_of(dialog)).text


@pytest.mark.parametrize("name", ["id=cookie-notice", "class=CookieConsent", "class='gdpr bar'"])
def test_a_cookie_notice_is_not_text_however_long(name):
    notice = (
        f"<div {name}><p>We store cookies. {paragraph(1)}<p>{paragraph(2)}<p>{paragraph(3)}<button>OK</button></div>"
    )
    assert read_text(page_of(f"{notice}<div><p>{ENGLISH}</div>")).text == ENGLISH


def test_a_page_about_cookies_is_text():
    html = f"<h1>Policy</h1><div class=cookie-policy><p>We store cookies. {ENGLISH}</div><footer>Fin</footer>"
    assert ENGLISH in read_text(page_of(html)).text


@pytest.mark.parametrize("holder", ["footer", "aside", "form", "div class=sidebar", "div class=popup", "header"])
def test_a_page_whose_only_text_lies_in_furniture_is_not_empty(holder):
    assert read_text(page_of(f"<nav><a href=/>Home</a></nav><{holder}><p>Closed today.")).text == "Closed today."


@pytest.mark.parametrize(
    ("html", "language"),
    [("<p>Page not found", None), ("<html lang=en><p>Page not found", "en"), (f"<h1>Info</h1><p>{GERMAN}", "de")],
)
def test_very_short_text_gets_the_page_s_language_and_no_guess(html, language):
    assert {block.language for block in read_text(page_of(html)).blocks} == {language}


@pytest.mark.parametrize(
    ("byline", "date", "author"),
    [
        ("<p>By Ada Potter and Bo de Wit | March 3rd, 2021", "2021-03-03", "Ada Potter; Bo de Wit"),
        ("<p>von Ada Potter<p>3. März 2021", "2021-03-03", "Ada Potter"),
        ("<p>Updated 2022-05-06<p>2021年3月3日 <a href=/author/ada>Ada</a>", "2021-03-03", "Ada"),
        ("<p><time datetime=2021-03-03T10:00Z>Yesterday</time>", "2021-03-03", None),
        (
            "<meta name=citation_author content='A. One'><meta name=citation_author content='B. Two'>",
            None,
            "A. One; B. Two",
        ),
        ("<p>03/04/2021<p>By the way, we have moved", None, None),
        ("<p>The first kiln here was lit on 3 March 1921 by a farmer.", None, None),
    ],
)
def test_a_byline_gives_the_date_and_the_author(byline, date, author):
    found = read_text(page_of(f"<h1>Kilns</h1>{byline}<p>{ENGLISH}"))
    assert (found.date, found.author) == (date, author)


def things(source):
    return json_ld_things(page_of(f'<script type="application/ld+json">{source}</script>').document)


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ('{"name": "a\nb"}', ["a\nb"]),
        ('// <![CDATA[\n{"name": "//a"}\n// ]]>', ["//a"]),
        ('<!-- {"name": "a,}", /* so */ }; -->', ["a,}"]),
        ('{"name": "a"}\n{"name": "b"}', ["a", "b"]),
        (r"""{"name": "it\'s C:\kiln"}""", [r"it's C:\kiln"]),
        ("{&quot;name&quot;: &quot;a&quot;}", ["a"]),
        ('[{"@graph": [{"name": NaN}]}]', [None]),
        ('{"name": ', []),
        pytest.param("[" * 100_000, [], id="deep"),
    ],
)
def test_json_ld_is_read_as_sites_write_it(source, names):
    assert [thing["name"] for thing in things(source)] == names


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("a\"\\/*,}]'\n ", max_size=12))
def test_repairing_json_ld_changes_no_string(text):
    assert things(f'/* one */ {{"name": {json.dumps(text)},}};') == [{"name": text}]
