"""The `crawlSettings` object of a spec: scope, limits and politeness. Field names are the options' names."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Duration = Annotated[float, Meta(gt=0, le=1e9)]


class Part(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """Base of every object in a spec."""


class HostSettings(Part, frozen=True, kw_only=True):
    """Politeness for one host, in place of the crawl's."""

    host: str
    delay: Seconds | None = None
    per_host: Positive | None = None


class ApiSource(Part, frozen=True, kw_only=True):
    """A service that the API crawler searches for the spec's keywords."""

    type: str
    url: str | None = None
    name: str | None = None
    token_variable: str | None = None
    max_posts: Positive = 200  # new posts for one keyword in one round


class CrawlSettings(Part, frozen=True, kw_only=True):
    """Everything gossamer adds to ARCOMEM's fields."""

    scope: Literal["host", "path", "domain", "web"] = "host"
    allow: tuple[str, ...] = ()
    whitelist: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    strip_param: tuple[str, ...] = ()
    not_trap: tuple[str, ...] = ()

    max_pages: Positive | None = None
    max_pages_per_host: Positive | None = None
    max_depth: Count | None = None
    max_time: Duration | None = None
    max_known_urls: Positive | None = None
    max_total_bytes: Positive | None = None
    max_bytes: Positive = 10_000_000
    timeout: Duration = 30.0
    retries: Count = 2

    delay: Seconds = 0.5
    per_host: Positive = 1
    per_address: Positive | None = None
    hosts: tuple[HostSettings, ...] = ()
    user_agent: str | None = None
    ignore_robots: bool = False
    obey_meta_robots: bool = False
    allow_private: bool = False
    insecure: bool = False
    # Names only, such as "auth" or "header:X-Key": the values are given again on every run.
    secrets: tuple[str, ...] = ()

    sitemaps: bool = False
    only_listed: Literal["sitemaps", "feeds"] | None = None
    navigation_first: bool = False
    assets: bool = False
    check_assets: bool = False
    check_external: bool = False
    probe_not_found: bool = False
    render: Literal["never", "auto", "always"] = "never"

    min_score: Annotated[float, Meta(ge=0, le=1)] | None = None
    api_sources: tuple[ApiSource, ...] = ()

    @property
    def reads_listings(self) -> bool:
        return self.sitemaps or self.only_listed is not None
