"""The score of one page against a spec."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.focus.languages import accept_language
from gossamer.focus.outline import Outline
from gossamer.focus.scoring import Scorer
from gossamer.spec import CrawlSpec
from gossamer.spec.options import build_spec
from gossamer.web.html import read_page

URL = "https://site.test/page"
ENGLISH = "The committee met on Tuesday and agreed that the old bridge should be repaired before the winter comes. "
GERMAN = "Der Ausschuss hat am Dienstag beschlossen, dass die alte Brücke noch vor dem Winter repariert werden soll. "


def score_page(spec, url, body, content_type="text/html"):
    scorer, page = Scorer(spec), read_page(body, url, content_type)
    scorer.subjects.load_model(lambda _: None, download=True)
    return scorer.score(url, page, Outline(page), {})


def spec(**options):
    return build_spec(None, [URL], {name: [v] if isinstance(v, str) else v for name, v in options.items()})


def scored(html, url=URL, **options):
    return score_page(spec(**options), url, html.encode(), "text/html; charset=utf-8")


def score(html, url=URL, **options):
    return scored(html, url, **options).score


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("locking", "It locks the table."),
        ("MIDI", "Use getMidiDevice here."),
        ("XML", "An XMLReader reads."),
        ("cryptography", "Some cryptographic keys."),
        ("cryptography", "See javax.crypto for more."),
        ("filesystems", "Mount the file system."),
        ("file system", "Mount the filesystem."),
        ("vacuum", "The autovacuum daemon."),
        ("cafe", "Un CAFÉ, s’il vous plaît."),
        ("Straße", "Die STRASSE ist lang."),
        ("C++", "Written in C++."),
        ("天文学", "这是关于天文学的文章"),
        ("астрономия", "Астрономия изучает звёзды."),
        ("संगीत", "भारतीय संगीत की परंपरा"),
        ("http://dbpedia.org/resource/Category:Health_care", "The cost of health care."),
        ("https://vocabulary.test/terms#RenewableEnergy", "Renewable energy is cheap."),
    ],
)
def test_a_topic_is_found_in_its_other_forms(topic, text):
    assert score(f"<p>{text}", topic=topic) > 0.4


@pytest.mark.parametrize(
    ("topic", "html"),
    [
        ("tea", "<p>The team will teach instead."),
        ("art", "<p>Start the article at the party."),
        ("MIDI", "<p>Humidity in the middle."),
        ("C++", "<p>Written in C, of course."),
        ("1984", "<p>Part 219840"),
        ("tea", "<script>tea()</script><style>.tea{}</style><p>Coffee"),
        ("tea", "<nav>tea</nav><p>Coffee</p><footer>tea</footer>"),
    ],
)
def test_a_topic_is_not_found_in_lookalikes_or_furniture(topic, html):
    assert score(html, topic=topic) == 0


def test_place_density_and_coverage_order_pages():
    filler = ENGLISH * 10
    pages = [
        f"<title>Random numbers</title><p>{filler} random numbers, random numbers",
        f"<p>{filler} random numbers, random numbers",
        f"<p>{filler} random numbers",
        f"<p>{filler} numbers",
        f"<p>{filler}",
    ]
    scores = [score(page, topic="random numbers") for page in pages]
    assert scores == sorted(set(scores), reverse=True)


def test_the_score_is_the_product_of_its_parts():
    html = f"<meta name=generator content='WordPress 6'><title>Bridges</title><p>{ENGLISH} Ada Lovelace came."
    page = scored(
        html,
        topic="bridge=0.8",
        entity="Ada Lovelace=0.5",
        language="en=0.9",
        pattern="*page*=0.7",
        application="blog=0.6",
    )
    parts = page.parts
    subject = 1 - (1 - 0.8 * parts["topic bridge"]) * (1 - 0.5 * parts["entity Ada Lovelace"])
    assert parts["subject"] == pytest.approx(subject, abs=1e-3)
    assert page.score == pytest.approx(subject * 0.9 * 0.7 * 0.6, abs=1e-3)
    assert page.score > 0.2


def test_a_topic_of_weight_zero_excludes_pages_about_it():
    topics = ["python", "snakes=0"]
    assert score("<title>The python and other snakes</title>", topic=topics) == 0
    assert score("<title>Programming in Python</title>", topic=topics) > 0.5


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("Kurt Gödel", "KURT GODEL proved it", True),
        ("Kurt Godel", "Kurt\u00a0Go\u0308del’s theorem", True),
        ("Ada Lovelace", "Lovelace, Ada (1815)", True),
        ("Lech Wałęsa", "Lech Walesa spoke", True),
        ("Ada Lovelace", "Canada Lovelaces", False),
        ("Ada Lovelace", "Lovelace wrote the notes", False),
        ("Ada", "Adam went to Canada", False),
        ("東京", "私は東京に住む", True),
    ],
)
def test_entities_are_whole_words_across_case_and_accents(name, text, found):
    assert (score(f"<p>{text}", entity=name) > 0) == found


@pytest.mark.parametrize(
    ("name", "short", "lookalike"),
    [("Tim Cook", "Cook", "cook"), ("World Health Organization", "WHO", "Who")],
)
def test_short_forms_count_only_after_a_full_mention(name, short, lookalike):
    def after(before, rest):
        return score(f"<p>{before:20} {name} spoke. {rest:20}.", entity=name)

    assert after("", short) > after("", "") + 0.02
    assert after(short, "") == pytest.approx(after("", ""), abs=0.005)
    assert after("", lookalike) == pytest.approx(after("", ""), abs=0.005)


@pytest.mark.parametrize("link", ["https://dbpedia.org/page/Ada_Lovelace", "//en.wikipedia.org/wiki/Ada_Lovelace#Life"])
def test_a_link_to_the_entity_counts(link):
    entity = [{"entityURI": "http://dbpedia.org/resource/Ada_Lovelace", "entityName": "Ada Lovelace"}]
    assert score(f"<a href={link}>her</a>", entity=entity) == 0.6


@pytest.mark.parametrize(
    ("html", "languages", "expected"),
    [
        (f"<html lang=en><p>{GERMAN}", ["de=0.8", "en=0.3"], 0.8),
        ("<html lang=de><p>42", ["de=0.8", "en=0.3"], 0.8),
        ("<html lang=de><p>Home Login Download", ["de=0.8", "en=0.3"], 0.8),
        (f"<html lang=en-GB><p>{ENGLISH}", ["en"], 1),
        (f"<html lang=en-GB><p>{ENGLISH}", ["en=0.5", "en-GB=0.9"], 0.9),
        (f"<p>{GERMAN}", ["en", "*=0.2"], 0.2),
        (f"<p>{GERMAN}", ["en"], 0.1),
        (f"<p>{GERMAN}", ["de=0"], 0),
        (f"<p>{ENGLISH}", ["de=0"], 1),
    ],
)
def test_language_comes_from_the_text_and_then_the_markup(html, languages, expected):
    assert score(html, language=languages) == pytest.approx(expected)


def test_accept_language():
    assert accept_language(spec(topic="tea")) is None
    assert accept_language(spec(language=["fr=0", "pt-BR", "*=0.25"])) == "pt-BR, pt;q=0.9, *;q=0.25, fr;q=0"


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["*news*=0.7"], 0.7),
        ([r"re:/\d{4}/=0.5", "*news*=0.7"], 0.7),
        (["*news*", "*2024*=0"], 0),
        (["*sport*"], 0.2),
        (["*sport*=0.1"], 1),
    ],
)
def test_url_patterns(patterns, expected):
    assert score("<p>x", "https://site.test/news/2024/a", pattern=patterns) == expected


def json_ld(kind):
    return f'<script type="application/ld+json">{{"@graph": [{{"@type": ["{kind}"]}}]}}</script>'


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<meta name=Generator content='WordPress 6.1'>", "blog"),
        ("<meta name=generator content='WordPress 6.1'>" + json_ld("NewsArticle"), "news"),
        ("<meta name=generator content=WordPress><meta name=generator content='WooCommerce 8'>", "shop"),
        ("<meta name=generator content='Discourse 3.2 - https://discourse.test'>", "forum"),
        ("<meta name=generator content='mkdocs-1.5'>", "docs"),
        ("<div itemscope itemtype=https://schema.org/Product>", "shop"),
        (json_ld("SocialMediaPosting"), "social"),
        ("<div id=mw-content-text>", "wiki"),
        ("<div class='post postbody'>", "forum"),
        ("<p>A wiki, a shop and a blog about the news", None),
    ],
)
def test_applications(html, kind):
    application = scored(html, application="blog").application
    assert (application and application.kind) == kind


def test_source_scopes_match_by_software_or_medium():
    scopes = [{"sourceTag": {"CMS": "WordPress"}, "weight": 0.9}, {"sourceTag": {"media": "forum"}, "weight": 0.5}]
    dialect = CrawlSpec.from_dict(
        {"htmlCrawlSpec": {"seedURLs": [URL]}, "onlineAnalysisConfig": {"sourceScopes": scopes}}
    )
    scores = [
        score_page(dialect, URL, f"<meta name=generator content={name}>".encode()).score
        for name in ("WordPress", "phpBB", "Ghost")
    ]
    assert scores == [0.9, 0.5, 0.2]


@given(st.text(min_size=1, max_size=12).filter(lambda name: name.strip() and "=" not in name), st.text(max_size=60))
def test_any_name_and_text_give_a_score_in_range(name, text):
    preferences = {"topicPreferences": [{"topicIdentifier": name}], "entityPreferences": [{"entityName": name}]}
    try:
        odd = CrawlSpec.from_dict({"htmlCrawlSpec": {"seedURLs": [URL]}, "onlineAnalysisConfig": preferences})
    except ValueError:
        return
    page = score_page(odd, URL, f"<title>{text}{name}</title><a href=x>{name}</a> {text}".encode(errors="replace"))
    assert all(0 <= value <= 1 for value in (page.score, *page.parts.values()))
