"""What the campaign form calls each field of a spec. Types and defaults come from the spec's model."""

from typing import NamedTuple

from gossamer.page.applications import KINDS
from gossamer.sources.catalogue import BUILT_IN


class Field(NamedTuple):
    path: str
    label: str
    hint: str = ""
    example: str = ""


class Section(NamedTuple):
    title: str
    about: str
    fields: list[Field]


def _setting(name: str, label: str, hint: str = "", example: str = "") -> Field:
    return Field(f"crawlSettings.{name}", label, hint, example)


IDENTIFIERS = Section(
    "Identifiers",
    "For exchanging specs with other systems. Left empty, they are made for you.",
    [
        Field("campaignIdentifier", "Campaign", "A URI."),
        Field("crawlSpecificationIdentifier", "This spec", "A URI."),
        Field("previousSpecificationIdentifier", "The spec before it", "A URI."),
    ],
)
SECTIONS = [
    Section(
        "Where to start",
        "The crawl follows links from these pages.",
        [
            Field("htmlCrawlSpec.seedURLs", "Starting addresses", "One a line.", "https://example.org/"),
            _setting("scope", "How far to go"),
            _setting("maxPages", "Stop after this many pages", example="no limit"),
        ],
    ),
    Section(
        "What to look for",
        "Promising links are followed first. A weight runs from 0 to 1, and is 1 if left empty.",
        [
            Field("onlineAnalysisConfig.topicPreferences", "Topics", "A word, a phrase or a URI."),
            Field("onlineAnalysisConfig.entityPreferences", "People, places and organisations"),
            Field("htmlCrawlSpec.languagePreferences", "Languages", "* is any other. Weight 0 rules a language out."),
        ],
    ),
    Section(
        "Finer preferences",
        "Favour some addresses or kinds of site, and drop weak links.",
        [
            Field("onlineAnalysisConfig.urlPatterns", "Address patterns", "With * as a wildcard, or re: and a regex."),
            Field("onlineAnalysisConfig.applicationScopes", "Kinds of site"),
            Field("onlineAnalysisConfig.sourceScopes", "Sites by software or medium"),
            _setting("minScore", "Skip links that promise less than", "From 0 to 1.", "skip none"),
        ],
    ),
    Section(
        "Schedule",
        "A campaign waits for its first day, and stops after its last. Days are in UTC.",
        [Field("crawlStartDate", "First day"), Field("crawlEndDate", "Last day")],
    ),
    Section(
        "Keyword searches",
        "Search social media, wikis and feeds, keep the posts, and crawl what they link to.",
        [
            Field("apiCrawlSpec.keywords", "Keywords", "One a line."),
            _setting(
                "apiSources",
                "Where to search",
                "Mastodon and MediaWiki need an address; a feed, one with {keyword} in it.",
            ),
            Field("apiCrawlSpec.crawlPeriod", "Hours between searches", example="search once"),
        ],
    ),
    Section(
        "Scope",
        "Widen or narrow what may be fetched. One entry a line; a pattern has * as a wildcard, or is a regex.",
        [
            _setting("allow", "Further domains", example="example.net"),
            _setting("whitelist", "Only these domains", "With their subdomains, and no others."),
            _setting("include", "Only addresses that match", example="*/news/*"),
            _setting("exclude", "Never addresses that match", example="*.pdf"),
            _setting("stripParam", "Parameters to drop from addresses", example="utm_*"),
            _setting("notTrap", "Addresses that are not traps", "Calendars and the like are otherwise cut short."),
        ],
    ),
    Section(
        "What to gather",
        "For an archive, store images and files. For a thorough audit, turn on the checks.",
        [
            _setting("assets", "Store images, styles, scripts and files"),
            _setting("sitemaps", "Also fetch what sitemaps and feeds list"),
            _setting("checkAssets", "Check that images and scripts exist"),
            _setting("checkExternal", "Check links to other sites"),
            _setting("probeNotFound", "Learn each site's not-found page"),
            _setting("navigationFirst", "Visit archives and categories first"),
            _setting("onlyListed", "Which pages"),
            _setting("render", "Run pages in a browser"),
            Field("offlineAnalysisConfig.analyses", "Analyses to run at the end", "One a line: audit, index, text."),
        ],
    ),
    Section(
        "Limits",
        "Sizes and times may carry a unit, as in 5 GB or 2 h.",
        [
            _setting("maxPagesPerHost", "Pages from one site", example="no limit"),
            _setting("maxDepth", "Links from the start", example="no limit"),
            _setting("maxTime", "Length of one run", example="no limit"),
            _setting("maxKnownUrls", "Known addresses", example="no limit"),
            _setting("maxTotalBytes", "Total download", example="no limit"),
            _setting("maxBytes", "Size of one response", example="10 MB"),
            _setting("timeout", "Seconds for one response"),
            _setting("retries", "Further attempts after a fault"),
        ],
    ),
    Section(
        "Politeness and safety",
        "The defaults are kind to sites. Go faster only on your own.",
        [
            _setting("delay", "Seconds between requests to a site"),
            _setting("perHost", "Requests at once to a site"),
            _setting("perAddress", "Connections to one IP address", example="16"),
            _setting("userAgent", "User agent", "Say who you are, and how to reach you."),
            _setting("hosts", "Exceptions for single sites"),
            _setting("obeyMetaRobots", "Obey nofollow and noindex"),
            _setting("ignoreRobots", "Ignore robots.txt"),
            _setting("allowPrivate", "Follow links to private addresses"),
            _setting("insecure", "Accept any TLS certificate"),
            _setting("secrets", "Logins", "Set on the command line."),
        ],
    ),
    IDENTIFIERS,
]
ALWAYS_OPEN = 2
# A spec from the network may not set these, so they are shown only when they hold something.
KEPT_ONLY = ("crawlSettings.secrets", "tokenVariable")

# The columns of lists, each with an example.
COLUMNS = {
    "topicIdentifier": ("Topic", "climate policy"),
    "entityName": ("Name", "Ada Lovelace"),
    "entityURI": ("URI, if any", ""),
    "languageIdentifier": ("Language code", "en"),
    "pattern": ("Pattern", "*/news/*"),
    "applicationTag": ("Kind", "blog"),
    "sourceTag.CMS": ("Software", "WordPress"),
    "sourceTag.media": ("Medium", ""),
    "sourceTag.technical": ("Technology", ""),
    "type": ("Service", "mastodon"),
    "url": ("Address", "https://mastodon.social"),
    "name": ("Label", ""),
    "tokenVariable": ("Token variable", ""),
    "maxPosts": ("Most posts", "200"),
    "host": ("Site", "example.org"),
    "delay": ("Seconds", ""),
    "perHost": ("At once", ""),
    "weight": ("Weight", "1"),
}
SUGGESTIONS = {"applicationTag": KINDS, "type": tuple(BUILT_IN)}
CHOICES = {
    "crawlSettings.scope": {
        "host": "Stay on these sites",
        "path": "Stay in these folders",
        "domain": "Include their subdomains",
        "web": "Anywhere on the web",
    },
    "crawlSettings.onlyListed": {
        "": "All that links lead to",
        "sitemaps": "Only those in sitemaps",
        "feeds": "Only those in feeds",
    },
    "crawlSettings.render": {"never": "Never", "auto": "When a page is empty without it", "always": "Always"},
}
LABELS = {field.path: field.label for section in SECTIONS for field in section.fields}
