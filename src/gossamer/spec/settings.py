"""The `crawlSettings` object of a spec: scope, limits and politeness. Each field here is an option at every door."""

import re
from collections.abc import Iterator
from typing import Literal

from gossamer.spec import types
from gossamer.spec.fields import Part, Redo, option
from gossamer.spec.problems import Problem
from gossamer.spec.sections import FINER, GATHER, LIMITS, POLITENESS, SCHEDULE, SCOPE, SEARCHES
from gossamer.spec.types import Count, Domain, Duration, Name, Pattern, Positive, Seconds, Size, Weight
from gossamer.spec.values import by_host, sources

_WHO = "Say who you are, in place of gossamer's own name."
ADD_CONTACT = "Some sites, such as Wikimedia's, allow more requests if they can reach you: add --contact EMAIL."


class HostSettings(Part, frozen=True, kw_only=True):
    """Politeness for one host, in place of the crawl's."""

    host: Domain = option(label="Site", example="example.org")
    delay: Seconds | None = option(None, label="Seconds")
    per_host: Positive | None = option(None, label="At once")


class ApiSource(Part, frozen=True, kw_only=True):
    """A service that the API crawler searches for the spec's keywords."""

    type: types.Lower = option(label="Service", example="mastodon")
    url: types.ServiceUrl | None = option(None, label="Address", example="https://mastodon.social")
    name: str | None = option(None, label="Label")
    token_variable: types.Variable | None = option(None, label="Token variable", kept_only=True)
    max_posts: Positive = option(200, label="Most posts", example="200")  # new posts for one keyword in one round

    def problems(self) -> Iterator[Problem]:
        if self.type == "feed" and not re.search(types.SEARCH_TERMS, self.url or ""):
            yield Problem("url", "must be a template like https://example.org/search.rss?q={keyword}.")
        if self.type in ("mastodon", "mastodon-search", "mediawiki") and self.url is None:
            example = "https://en.wikipedia.org/w/api.php" if self.type == "mediawiki" else "https://mastodon.social"
            yield Problem("url", f"is missing. Name the server to search, such as {example}.")


def _listings(settings: "CrawlSettings") -> object:
    return settings.reads_listings and (settings.only_listed or "all")


def _rendering(settings: "CrawlSettings") -> object:
    details = settings.wait_for, settings.click, settings.max_scrolls, settings.screenshots, settings.render_post
    return settings.rendering != "never" and (settings.rendering, details)


class CrawlSettings(Part, frozen=True, kw_only=True):
    """Everything gossamer adds to ARCOMEM's fields."""

    scope: Literal["host", "path", "domain", "web"] = option(
        "host", SCOPE, "How far to go", "The seeds' hosts (default), folders, registered domains, or anywhere.",
        prominent=True,
        choices={
            "host": "Stay on these sites",
            "path": "Stay in these folders",
            "domain": "Include their subdomains",
            "web": "Anywhere on the web",
        },
    )  # fmt: skip
    allow: tuple[Domain, ...] = option(
        (), SCOPE, "Further domains", "A further domain in scope.", example="example.net"
    )
    whitelist: tuple[Domain, ...] = option(
        (), SCOPE, "Only these domains", "The scope is these domains and their subdomains, and no others.",
        metavar="FILE", hint="With their subdomains, and no others.",
    )  # fmt: skip
    include: tuple[Pattern, ...] = option(
        (), SCOPE, "Only addresses that match", "Crawl only matching URLs (re:..., glob:...).", example="*/news/*"
    )
    exclude: tuple[Pattern, ...] = option(
        (), SCOPE, "Never addresses that match", "Never request matching URLs.", example="?page="
    )
    strip_param: tuple[Name, ...] = option(
        (), SCOPE, "Parameters to drop from addresses", "Drop this query parameter from URLs.", example="utm_*"
    )
    not_trap: tuple[Pattern, ...] = option(
        (), SCOPE, "Addresses that are not traps", "Never cut matching URLs as a trap.",
        hint="Calendars and the like are otherwise cut short.",
    )  # fmt: skip

    not_wall: tuple[Pattern, ...] = option(
        (), SCOPE, "Addresses that are not walls", "Never take a matching URL's answer for a wall.",
        hint="Bot checks, consent pages and login forms in a page's place are otherwise not kept.",
    )  # fmt: skip
    all_views: bool = option(
        False, SCOPE, "Fetch every view of a page",
        "Also fetch revisions, sort orders, print views and other spellings of known pages.",
        hint="Old revisions, sort orders, print views and so on.",
    )  # fmt: skip
    follow_actions: bool = option(
        False, SCOPE, "Follow links that act", "Also request links that log out, edit, delete, vote or fill a basket.",
        hint="They log out, edit, delete, vote or fill a basket.",
    )  # fmt: skip
    max_pages: Positive | None = option(
        None, LIMITS, "Stop after this many pages", "Pages in the whole folder.", Redo.RANK, prominent=True
    )
    max_pages_per_host: Positive | None = option(None, LIMITS, "Pages from one site", "Pages from one host.")
    max_depth: Count | None = option(None, LIMITS, "Links from the start", "Links from a seed, which has depth 0.")
    max_time: Duration | None = option(
        None, LIMITS, "Length of one run", "Length of one run, such as 90s or 2h.", Redo.RANK
    )
    refresh_every: Duration | None = option(
        None, SCHEDULE, "Refresh every", "After the crawl, keep refreshing it so often, until --end-date.", Redo.RANK,
        example="1 day", hint="Until the last day. Left empty, the sites are crawled once.",
    )  # fmt: skip
    refresh_budget: Positive | None = option(
        None, SCHEDULE, "Requests in a refresh", "The --budget of a refresh that names none.", Redo.RANK,
        hint="They go where change is likely. Left empty, every page is asked for.",
    )  # fmt: skip
    max_known_urls: Positive | None = option(None, LIMITS, "Known addresses", "Stop when so many URLs are known.")
    max_total_bytes: Size | None = option(
        None, LIMITS, "Total download", "Stop when so much is downloaded, such as 5GB.", Redo.RANK
    )
    max_bytes: Size = option(
        10_000_000, LIMITS, "Size of one response", "A longer body is cut and marked. Default: 10MB.", example="10 MB"
    )
    timeout: Duration = option(30.0, LIMITS, "Seconds for one response", "For one whole response. Default: 30s.")
    retries: Count = option(
        2, LIMITS, "Further attempts after a fault", "Further attempts after a fault that may pass. Default: 2."
    )

    delay: Seconds = option(
        0.5, POLITENESS, "Seconds between requests to a site", "Least time between requests to one host. Default: 0.5s."
    )
    adaptive_delay: bool = option(
        True, POLITENESS, "Rest a site that has become slow",
        "Rest a host whose answers have become slow. Default: on.", Redo.RANK, after="user_agent",
    )  # fmt: skip
    per_host: Positive = option(
        1, POLITENESS, "Requests at once to a site", "Requests in flight to one host. Default: 1."
    )
    per_address: Positive | None = option(
        None, POLITENESS, "Connections to one IP address", "Each shard's connections to one IP address. Default: 16.",
        example="16",
    )  # fmt: skip
    hosts: tuple[HostSettings, ...] = option(
        (), POLITENESS, "Exceptions for single sites", expand=by_host, after="user_agent"
    )
    user_agent: types.HeaderValue | None = option(None, POLITENESS, "User agent", _WHO, hint=_WHO)
    contact: types.Contact | None = option(
        None, POLITENESS, "How to reach you", "Added to the User-Agent. Some sites throttle a crawler without it.",
        Redo.RANK, hint="Every site is told. Some throttle a crawler without it.", example="me@example.org",
    )  # fmt: skip
    ignore_robots: bool = option(
        False, POLITENESS, "Ignore robots.txt", "Do not read robots.txt.", after="obey_meta_robots"
    )
    obey_meta_robots: bool = option(
        False, POLITENESS, "Obey nofollow", "Follow no link of a page whose meta tag or X-Robots-Tag says nofollow."
    )
    allow_private: bool = option(
        False, POLITENESS, "Follow links to private addresses",
        "Fetch private addresses of hosts that you did not name.",
    )  # fmt: skip
    insecure: bool = option(False, POLITENESS, "Accept any TLS certificate", "Accept any TLS certificate.")
    http2: bool = option(
        False, POLITENESS, "Prefer HTTP/2",
        "Use HTTP/2 wherever TLS offers it. Default: only where a server refuses HTTP/1.1.",
    )  # fmt: skip
    # Names only, such as "auth" or "header:X-Key": the values are given again on every run.
    secrets: tuple[str, ...] = option((), POLITENESS, "Other logins", hint="Set on the command line.", kept_only=True)

    sitemaps: bool = option(
        False, GATHER, "Also fetch what sitemaps and feeds list", "Also queue what sitemaps and feeds list.", Redo.READ,
        turns_on=_listings, after="assets",
    )  # fmt: skip
    only_listed: Literal["sitemaps", "feeds"] | None = option(
        None, GATHER, "Which pages", "Crawl only what these list, and follow no links.", Redo.READ,
        turns_on=_listings,
        choices={"": "All that links lead to", "sitemaps": "Only those in sitemaps", "feeds": "Only those in feeds"},
        after="navigation_first",
    )  # fmt: skip
    navigation_first: bool = option(
        False, GATHER, "Visit archives and categories first",
        "Visit archives, categories and pagination before other pages.",
        after="probe_not_found",
    )  # fmt: skip
    assets: bool = option(
        False, GATHER, "Store images, styles, scripts and files", "Also store images, CSS, scripts and linked files.",
        Redo.READ,
    )  # fmt: skip
    documents: bool = option(
        False, GATHER, "Read PDFs and other documents",
        "Also read PDF, DOCX, Markdown and plain text, and follow their links.",
    )  # fmt: skip
    check_assets: bool = option(
        False, GATHER, "Check that images and scripts exist",
        "Check that images, CSS and scripts exist, without storing them.", Redo.READ,
        turns_on=lambda settings: settings.assets or settings.check_assets,
    )  # fmt: skip
    check_external: bool = option(
        False, GATHER, "Check links to other sites", "Check links that leave the scope.", Redo.READ
    )
    probe_not_found: bool = option(
        False, GATHER, "Learn each site's not-found page",
        "Ask each site for a made-up URL, to recognise its soft 404s.", Redo.READ,
    )  # fmt: skip
    render: Literal["never", "auto", "always"] = option(
        "never", GATHER, "Run pages in a browser", "Run pages in a browser. Default: never.", Redo.RENDER,
        choices={"never": "Never", "auto": "When the content is missing without it", "always": "Always"},
        turns_on=_rendering,
    )  # fmt: skip
    wait_for: tuple[types.Selector, ...] = option(
        (), GATHER, "In the browser, wait for", "In the browser, wait until this CSS selector matches.", Redo.RENDER,
        turns_on=_rendering, hint="CSS selectors.", example=".results",
    )  # fmt: skip
    click: tuple[types.Selector, ...] = option(
        (), GATHER, "In the browser, click", "In the browser, click this for as long as it brings more.", Redo.RENDER,
        turns_on=_rendering, hint='CSS selectors, such as that of a "load more" button.', example="button.more",
    )  # fmt: skip
    max_scrolls: Positive = option(
        100, LIMITS, "Scrolls and clicks in the browser",
        "Times that scrolling or clicking may add to one page. Default: 100.", Redo.RENDER,
        turns_on=_rendering, example="100",
    )  # fmt: skip
    screenshots: bool = option(
        False, GATHER, "Keep a picture of each page", "Render every page, and keep a picture of it.", Redo.RENDER,
        turns_on=_rendering,
    )  # fmt: skip
    render_post: bool = option(
        False, GATHER, "Let scripts POST with the login", "Send the POST requests of pages' scripts despite a login.",
        Redo.RENDER, turns_on=_rendering, hint="They could act in your name.",
    )  # fmt: skip

    min_score: Weight | None = option(
        None, FINER, "Skip links that promise less than", "Skip links that promise less.", Redo.RANK,
        hint="From 0 to 1.", example="skip none",
    )  # fmt: skip
    api_sources: tuple[ApiSource, ...] = option(
        (), SEARCHES, "Where to search", "Where it searches: mastodon, hackernews, mediawiki or feed.",
        flag="--source", metavar="TYPE[=URL]...", expand=sources,
        hint="Mastodon and MediaWiki need an address; a feed, one with {keyword} in it. "
        "mastodon-search needs a token, which is never stored.",
    )  # fmt: skip

    @property
    def rendering(self) -> Literal["never", "auto", "always"]:
        """The mode in force: the options for the browser turn it on."""
        is_implied = self.render == "never" and (self.wait_for or self.click)
        return "always" if self.screenshots or is_implied else self.render

    @property
    def contact_advice(self) -> str | None:
        """What to suggest after HTTP 429."""
        return None if self.contact or re.search("@|://", self.user_agent or "") else ADD_CONTACT

    @property
    def reads_listings(self) -> bool:
        return self.sitemaps or self.only_listed is not None

    def problems(self) -> Iterator[Problem]:
        if len({entry.host for entry in self.hosts}) < len(self.hosts):
            yield Problem("hosts", "names one host twice. Merge the two entries.")
        if len({(source.type, source.url) for source in self.api_sources}) < len(self.api_sources):
            yield Problem("apiSources", "names one service twice. Keep one of the entries.")
