"""Each kind of page keeps what is its own, whether its markup or the model chooses the text."""

from functools import partial

import pytest
from corpus_prose import CHINESE, ENGLISH, GERMAN
from hypothesis import given, settings
from hypothesis import strategies as st

from gossamer.page.blocks import plain_text
from gossamer.page.page import Page
from gossamer.page.text.main_text import read_text

PROSE = [
    "The workshop keeps a small kiln behind the drying shed, and we fire it twice a month if the weather is dry.",
    "Before each firing the shelves are scraped and washed, because old glaze would stick to the new pots.",
    "A slow rise in heat during the first hours drives off the last of the water, so that thick bases stay whole.",
    "When the kiln has cooled for two days we open the door a little, and lift the pots out one after another.",
    "Each is tapped with a knuckle, since a cracked bowl sounds dull, and is then carried across the yard.",
]
CLUTTER = ("Department", "Subscribe", "All rights reserved", "We use cookies")


@pytest.fixture(params=[1, 24], ids=["markup", "model"])
def designed(request):
    """The markup of a page with few classes is taken at its word."""
    return partial(read_framed, request.param)


def read_framed(classes, content, head="", url="http://site.test/kilns/firing"):
    menu = "".join(f"<li class='menu-item item-{n % classes}'><a href=/d{n}>Department {n}</a>" for n in range(24))
    html = (
        f"<html lang=en><title>Firing the kiln</title>{head}<div class=site-header><ul class=menu>{menu}</ul></div>"
        f"<div class=wrap><div class=content>{content}</div></div>"
        "<div class=newsletter><p>Subscribe to our newsletter, and get ten percent off your first order.</div>"
        f"<div class=site-footer><ul class=links>{menu}</ul><p>© 2025 The Pottery. All rights reserved.</div>"
        f"<div class=cookie-banner><p>{'We use cookies to measure your visits. ' * 40}</p><button>Accept</button></div>"
    )
    found = read_text(Page(url, html.encode(), "text/html; charset=utf-8"))
    assert not [word for word in CLUTTER if word in found.text]
    return found


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def missing(wanted, found):
    return [text for text in wanted if text not in found.text]


@pytest.mark.parametrize("prose", [PROSE, [GERMAN, GERMAN[::-1]], [CHINESE, CHINESE[::-1]]], ids=["en", "de", "zh"])
def test_an_article_keeps_its_prose_and_leaves_teasers_and_comments(designed, prose):
    teasers = "".join(
        f"<div class=card><h3><a href=/t{n}>Ten more ways to glaze, part {n}</a></h3></div>" for n in range(5)
    )
    found = designed(
        f"<article><h1>Firing the kiln</h1><div class=entry-content>{paragraphs(prose)}</div></article>"
        f"<div class=related-posts>{teasers}</div>"
        "<div id=comments><ol><li class=comment><p>Thank you for this, it saved my second firing.</ol></div>",
        "<meta property=og:type content=article>",
    )
    assert not missing(prose, found) and "Ten more ways" not in found.text
    assert plain_text(found.comments) == "Thank you for this, it saved my second firing."


@pytest.mark.parametrize("name", ["post", "comment", "message"])
@pytest.mark.parametrize("head", ["", '<script type=application/ld+json>{"@type": "DiscussionForumPosting"}</script>'])
def test_a_thread_keeps_every_post_however_short_or_late(designed, name, head):
    said = [f"{PROSE[n % 5]} That was in week {n}." if n % 3 < 2 else f"Same here, {n} times." for n in range(60)]
    posts = "".join(
        f"<div class={name}><div class={name}-author><a href=/u{n}>potter{n}</a></div>"
        f"<div class={name}-body><p>{text}</p></div><div class=actions><a href=/r{n}>Reply</a></div></div>"
        for n, text in enumerate(said)
    )
    assert not missing(said, designed(f"<h1>Firing the kiln</h1>{posts}", head, "http://site.test/forum/thread/7"))


def test_a_product_keeps_its_facts(designed):
    facts = ["Chamber\t60 litres", "Top heat\t1,300 °C", "Weight\t84 kg", "Power\t3.6 kW"]
    rows = "".join("<tr><th>{}<td>{}".format(*fact.split("\t")) for fact in facts)
    found = designed(
        "<div class=product><h1 class=product-title>Kiln K60</h1><div class=price>$1,499.00</div>"
        f"<button>Add to cart</button><div class=description>{paragraphs(PROSE[:2])}</div>"
        f"<table class=specs>{rows}</table></div>",
        '<script type=application/ld+json>{"@type": "Product", "name": "Kiln K60"}</script>',
        "http://site.test/products/k60",
    )
    assert not missing(["Kiln K60", "$1,499.00", *PROSE[:2], *facts], found)


@pytest.mark.parametrize(
    "detail", ["<div class=price>${n}.50</div>", "<p class=summary>Thrown by hand in week {n}.</p>"]
)
def test_a_listing_keeps_its_entries(designed, detail):
    names = [f"Stoneware bowl number {n} in ash glaze" for n in range(30)]
    cards = "".join(
        f"<li class=card><h3><a href=/p{n}>{name}</a></h3>{detail.format(n=n)}" for n, name in enumerate(names)
    )
    found = designed(f"<h1>Bowls</h1><p>{PROSE[0]}</p><ul class=grid>{cards}</ul>", url="http://site.test/bowls/")
    assert not missing(names, found)


def test_a_blog_s_front_page_keeps_the_titles_of_its_posts(designed):
    titles = [f"Notes from week {n}" for n in range(5)]
    posts = "".join(
        f"<article class='post hentry'><header><h2 class=entry-title><a href=/p{n}>{title}</a></h2></header>"
        f"<div class=entry-content><p>{PROSE[n]}</div><footer>Filed under Kilns</footer></article>"
        for n, title in enumerate(titles)
    )
    assert not missing(titles + PROSE, designed(posts, url="http://site.test/"))


def test_a_guide_keeps_its_code_tables_and_notes_whatever_they_are_called(designed):
    parts = [
        f"<h2>Step {n}</h2><p>{text}</p><div class=code-toolbar><pre>kiln step {n}</pre></div>"
        for n, text in enumerate(PROSE)
    ]
    parts[2] += "<table><tr><th>Cone<th>Heat<tr><td><a href=/c6>6</a><td>1222</table><ul><li>Gloves<li>Tongs</ul>"
    parts[3] += f"<div class='admonition admonition-do-not-share'><p>Warning</p><p>{ENGLISH}</p></div>"
    parts[3] += (
        "<div id=cookies><h2>Cookies</h2><p>A cookie is a slab of clay that stands under a pot to catch runs.</div>"
    )
    found = designed(f"<main><h1>Firing the kiln</h1>{''.join(parts)}</main>")
    wanted = [
        *PROSE,
        *(f"kiln step {n}" for n in range(5)),
        "6\t1222",
        "Tongs",
        "Warning",
        ENGLISH,
        "A cookie is a slab",
    ]
    assert not missing(wanted, found)


@pytest.mark.parametrize("text", ["Page not found", "We are closed until Monday."])
def test_a_short_page_gives_its_few_words(designed, text):
    assert designed(f"<h1>{text}</h1>").text == text


PIECES = [
    "<div class=a>",
    "</div>",
    "<p>",
    "<h1>",
    "<pre>",
    "<table><td>",
    "<td>",
    "<nav>",
    "<a href=/>",
    "<img src=i>",
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "<li>", "<br>", "</a>", "x", "语", "…", ENGLISH]), max_size=20))
def test_any_page_with_words_gives_some_and_in_their_order(pieces):
    classes = "".join(f"<div class=c{n}>w{n}</div>" for n in range(22))
    page = Page("https://site.test", (classes + "".join(pieces)).encode(), "text/html; charset=utf-8")
    letters, remaining = "".join(read_text(page).text.split()), iter(page.document.text)
    assert letters and all(letter in remaining for letter in letters)
