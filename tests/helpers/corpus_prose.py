"""Paragraphs for the corpus tests."""

import random

ENGLISH = (
    "The river rises in the hills above the town, and in spring it carries so much water that the lower meadows "
    "stay flooded for weeks, which the farmers have long since learnt to accept."
)
GERMAN = (
    "Der Fluss entspringt in den Hügeln oberhalb der Stadt und führt im Frühling so viel Wasser, dass die unteren "
    "Wiesen wochenlang überschwemmt bleiben, womit sich die Bauern längst abgefunden haben."
)
FRENCH = (
    "La rivière prend sa source dans les collines qui dominent la ville, et au printemps elle charrie tant d'eau que "
    "les prairies basses restent inondées pendant des semaines."
)
CHINESE = "我们在北京大学学习中文。这条河流经过城市，春天的时候河水很多，农民已经习惯了。"
_NOUNS = "harbour lantern orchard meadow bridge kettle ladder window garden market valley forest cellar tower".split()  # noqa: SIM905
_VERBS = ("faces", "hides", "follows", "shelters", "overlooks", "borders", "outlasts", "resembles")


def paragraph(seed, sentences=3):
    """English that differs for every seed."""
    pick = random.Random(seed).choice
    return " ".join(
        f"The {pick(_NOUNS)} {pick(_VERBS)} the {pick(_NOUNS)}, and a {pick(_NOUNS)} {pick(_VERBS)} a {pick(_NOUNS)}."
        for _ in range(sentences)
    )


NOTICE = "This site is run by volunteers, who cannot answer every letter that they receive from its readers."
PRODUCT = """<script type="application/ld+json">{"@graph": [{"@type": ["Thing", "schema:Product"], "name": "Pot",
    "offers": [{"@type": "Offer", "price": 9.5}, {"@type": "Offer", "price": 12}]}]}</script>"""


def page(title, *paragraphs, head="", tail=""):
    """The notice is template that no markup gives away."""
    body = "".join(f"<div>{text}</div>" for text in paragraphs)
    return f"<title>{title}</title>{head}<nav><a href=/>Home</a></nav><h1>{title}</h1>{body}<div>{NOTICE}</div>{tail}"


def routes():
    long = [paragraph(number) for number in range(100, 115)]
    pages = {f"/plain{number}": page(f"Plain {number}", paragraph(number)) for number in range(6)}
    pages |= {
        "/long": page("Long", *long),
        "/long-edited": page("Long", *long, "Edited."),
        "/plain0-alias": pages["/plain0"],
        "/mixed": page("Der Fluss und die Stadt", GERMAN, ENGLISH, "Über die Straße fährt niemand mehr."),
        "/quoting": page("Quoting", paragraph(7), ENGLISH, "<pre>pour(tea)</pre>"),
        "/chinese": page("河流", CHINESE),
        "/teapot": page(
            "Teapot",
            "A teapot is for brewing. Warm the teapot first, as they do in a café.",
            "<span class=price>9 <b>euros</b></span> <a class=more href=plain1 rel=next>one</a> <a class=more>two</a>",
            head=PRODUCT + "<meta name=author content='A. Potter'><meta name=date content=2020-02-03>",
            tail="<div class=comments><p>Lovely glaze, thank you.</p></div>",
        ),
        "/mention": page("=cmd()", paragraph(8, 12), "Somebody left a teapot here. &lt;script&gt; \x1b[31m"),
        "/empty": "",
    }
    return pages | {"/": "<nav>" + "".join(f"<a href={path}>{path}</a> " for path in pages) + "</nav>"}
