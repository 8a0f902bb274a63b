"""A spec that uses every part, and a strategy for all valid specs."""

from datetime import date

from hypothesis import reject
from hypothesis import strategies as st
from msgspec import NODEFAULT

from gossamer.spec import CrawlSpec, InvalidSpec
from gossamer.spec.fields import fields_of

FULL = {
    "campaignIdentifier": "https://archive.test/campaigns/tea",
    "crawlSpecificationIdentifier": "https://archive.test/campaigns/tea/1",
    "crawlStartDate": "2031-03-14",
    "crawlEndDate": "2031-04-30",
    "apiCrawlSpec": {"crawlPeriod": 1.5, "keywords": ["thé", "oolong", 'say "cha"']},
    "htmlCrawlSpec": {
        "seedURLs": ["https://tea.test/b?x=[1]|2", "https://tea.test/a"],
        "languagePreferences": [
            {"languageIdentifier": "fr", "weight": 1.0},
            {"languageIdentifier": "*", "weight": 0.25},
        ],
    },
    "onlineAnalysisConfig": {
        "urlPatterns": [{"pattern": "*leaf*", "weight": 0.5}, {"pattern": r"re:/\d{4}/", "weight": 1.0}],
        "applicationScopes": [{"applicationTag": "blog", "weight": 0.75}],
        "sourceScopes": [{"sourceTag": {"CMS": "wordpress", "media": "blog"}, "weight": 0.5}],
        "entityPreferences": [
            {
                "entityURI": "http://dbpedia.org/resource/Lu_Yu",
                "entityName": "Lu Yu",
                "aliases": ["Lu Hongjian", "Lù Yü", "陸羽"],
                "weight": 1.0,
            }
        ],
        "topicPreferences": [{"topicIdentifier": "tea", "weight": 1.0}],
    },
    "offlineAnalysisConfig": {"analyses": ["words"]},
    "crawlSettings": {
        "scope": "domain",
        "maxPages": 1200,
        "delay": 2.0,
        "hosts": [{"host": "tea.test", "delay": 0.0}],
        "sitemaps": True,
        "apiSources": [{"type": "mastodon", "url": "https://social.test", "tokenVariable": "SOCIAL_TOKEN"}],
    },
}

AWKWARD = st.sampled_from(
    ['"', "\\", "\\u0041", "<&>", "]]>", "\n", "\t", "  ", "'''", "\u2028", "\x85", "é𝄞", "%", "|"]
)
PIECES = st.lists(AWKWARD | st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=5), max_size=4)
TEXT = PIECES.map(lambda pieces: "".join(pieces) if "".join(pieces).strip() else "x")
WORD = st.text("abcxyz", min_size=1, max_size=4)
URI = st.builds(
    lambda start, rest: start + "".join(rest.split()),
    st.sampled_from(["urn:x:", "http://a.test/", "http://a.test/../", "http://[::1]/#", "gs:", "weight:", "xsd:"]),
    WORD | TEXT,
)
URL = st.builds("http://{}.test/{}".format, WORD, TEXT)
DOMAIN = WORD.map("{}.test".format)
PATTERN = st.sampled_from(["*news*", r"re:\d+\.html$", "glob:/a/*", 'q="<&>"', "é|ü"])
TEXTS = {
    **dict.fromkeys(["campaign_identifier", "crawl_specification_identifier"], URI),
    **dict.fromkeys(["previous_specification_identifier", "entity_uri"], URI),
    **dict.fromkeys(["pattern", "include", "exclude", "not_trap"], PATTERN),
    **dict.fromkeys(["allow", "whitelist", "host"], DOMAIN),
    **dict.fromkeys(["seed_urls", "url", "source"], URL),
    **dict.fromkeys(["user_agent", "token_variable"], WORD),
    "language_identifier": st.sampled_from(["*", "en", "pt-BR", "zh-Hant"]),
}


def _objects(part):
    """Follows the model's own types, so that a new field is covered at once."""
    every = {
        field.path: st.lists(_values(field), min_size=1, max_size=3) if field.many else _values(field)
        for field in fields_of(part)
    }
    required = {field.path for field in fields_of(part) if field.default is NODEFAULT}
    required |= every.keys() & {"htmlCrawlSpec", "seedURLs", "entityName", "media"}
    optional = {key: values for key, values in every.items() if key not in required}
    return st.fixed_dictionaries({key: every[key] for key in sorted(required)}, optional=optional)


def _values(field):
    if field.holds_parts:
        return _objects(field.type)
    if field.type is int:
        return st.integers(field.bounds.ge, 2**63 - 1)
    if field.type is float:
        return st.floats(0, field.bounds.le, exclude_min=field.bounds.gt is not None)
    if field.choices:
        return st.sampled_from(field.choices)
    return {bool: st.booleans(), date: st.dates().map(str)}.get(field.type, TEXTS.get(field.name, TEXT))


@st.composite
def specs(draw, documents=_objects(CrawlSpec)):  # noqa: B008
    try:
        return CrawlSpec.from_dict(draw(documents))
    except InvalidSpec:
        reject()
