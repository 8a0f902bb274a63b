"""The crawl specification: ARCOMEM's fields plus `crawlSettings`. A spec never changes once it is made."""

import hashlib
from datetime import UTC, date, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field
from msgspec.structs import replace

from gossamer.spec.settings import CrawlSettings, Part

Weight = Annotated[float, Meta(ge=0, le=1)]
SPEC_PREFIX = "urn:gossamer:spec:"
CAMPAIGN_PREFIX = "urn:gossamer:campaign:"
_DAY = 86_400


class Preference(Part, frozen=True, kw_only=True):
    """Something that makes a page more wanted, and by how much."""

    weight: Weight = 1.0


class LanguagePreference(Preference, frozen=True, kw_only=True):
    """Weighs pages by HTTP language tag; `*` stands for any other language."""

    language_identifier: str


class PatternPreference(Preference, frozen=True, kw_only=True):
    """Weighs pages whose URL matches a glob or a regular expression."""

    pattern: str


class ApplicationScope(Preference, frozen=True, kw_only=True):
    """Weighs pages by kind of site, such as blog or news."""

    application_tag: str


class SourceTag(Part, frozen=True, kw_only=True):
    """A kind of site, by its software, its medium or its technology."""

    cms: str | None = field(default=None, name="CMS")
    media: str | None = None
    technical: str | None = None


class SourceScope(Preference, frozen=True, kw_only=True):
    """One dialect's form of an application scope."""

    source_tag: SourceTag


class EntityPreference(Preference, frozen=True, kw_only=True):
    """Weighs pages that mention an entity, given by name, URI or both."""

    entity_uri: str | None = field(default=None, name="entityURI")
    entity_name: str | None = None

    @property
    def name(self) -> str:
        """The name to look for: the one given, else the last part of the URI."""
        from urllib.parse import unquote

        last = (self.entity_uri or "").rstrip("/").replace("#", "/").rpartition("/")[2]
        return self.entity_name or unquote(last).replace("_", " ")


class TopicPreference(Preference, frozen=True, kw_only=True):
    """Weighs pages on a topic."""

    topic_identifier: str


class ApiCrawlSpec(Part, frozen=True, kw_only=True):
    """What the API crawler searches for, and the hours between its runs. With no period it runs once."""

    crawl_period: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    keywords: tuple[str, ...] = ()


class HtmlCrawlSpec(Part, frozen=True, kw_only=True):
    """Where the crawl starts, and the languages it prefers."""

    seed_urls: tuple[str, ...] = field(default=(), name="seedURLs")
    language_preferences: tuple[LanguagePreference, ...] = ()


class OnlineAnalysisConfig(Part, frozen=True, kw_only=True):
    """The preferences that steer the crawl."""

    url_patterns: tuple[PatternPreference, ...] = ()
    application_scopes: tuple[ApplicationScope, ...] = ()
    source_scopes: tuple[SourceScope, ...] = ()
    entity_preferences: tuple[EntityPreference, ...] = ()
    topic_preferences: tuple[TopicPreference, ...] = ()


class OfflineAnalysisConfig(Part, frozen=True, kw_only=True):
    """The analyses to run when the crawl ends."""

    analyses: tuple[str, ...] = ()


class CrawlSpec(Part, frozen=True, kw_only=True):
    """One version of a campaign's crawl specification."""

    campaign_identifier: str | None = None
    crawl_specification_identifier: str | None = None
    previous_specification_identifier: str | None = None
    crawl_start_date: date | None = None
    crawl_end_date: date | None = None
    api_crawl_spec: ApiCrawlSpec = ApiCrawlSpec()
    html_crawl_spec: HtmlCrawlSpec = HtmlCrawlSpec()
    online_analysis_config: OnlineAnalysisConfig = OnlineAnalysisConfig()
    offline_analysis_config: OfflineAnalysisConfig = OfflineAnalysisConfig()
    crawl_settings: CrawlSettings = CrawlSettings()

    @property
    def id(self) -> str:
        """The identifier that the spec was given, else a hash of its content."""
        return self.crawl_specification_identifier or self.identified().id

    @property
    def campaign(self) -> str:
        """The identifier of the campaign that the spec belongs to."""
        return self.campaign_identifier or self.identified().campaign

    @property
    def has_preferences(self) -> bool:
        """Whether some pages are wanted more than others."""
        return bool(self.html_crawl_spec.language_preferences) or self.online_analysis_config != OnlineAnalysisConfig()

    @property
    def starts_at(self) -> float | None:
        """The first moment of the start date in UTC, in seconds since the epoch."""
        return _midnight(self.crawl_start_date) if self.crawl_start_date else None

    @property
    def ends_at(self) -> float | None:
        """The moment when the end date is over in UTC, in seconds since the epoch."""
        return _midnight(self.crawl_end_date) + _DAY if self.crawl_end_date else None

    def get_seed_urls(self) -> list[str]:
        """The URLs that the crawl starts from."""
        return list(self.html_crawl_spec.seed_urls)

    def identified(self) -> "CrawlSpec":
        """This spec, with absent identifiers made up from its content."""
        spec = self
        if not spec.campaign_identifier:
            spec = replace(spec, campaign_identifier=CAMPAIGN_PREFIX + spec._digest())
        if not spec.crawl_specification_identifier:
            spec = replace(spec, crawl_specification_identifier=SPEC_PREFIX + spec._digest())
        return spec

    def revised_as(self, edited: "CrawlSpec") -> "CrawlSpec":
        """The next version in this campaign, with the content of `edited`; this spec if the content is the same."""
        edited = replace(
            edited,
            campaign_identifier=self.campaign_identifier,
            crawl_specification_identifier=self.crawl_specification_identifier,
            previous_specification_identifier=self.previous_specification_identifier,
        )
        if edited == self:
            return self
        return replace(
            edited,
            campaign_identifier=self.campaign,
            crawl_specification_identifier=None,
            previous_specification_identifier=self.id,
        ).identified()

    def to_dict(self) -> dict[str, Any]:
        """The spec as JSON data, without the fields that have their default value."""
        document: dict[str, Any] = plain(self)
        return document

    def to_json(self) -> str:
        """The spec as indented JSON."""
        return msgspec.json.format(msgspec.json.encode(self.to_dict())).decode() + "\n"

    @classmethod
    def from_dict(cls, document: object) -> "CrawlSpec":
        """Check and normalise JSON data. Raises a `ValueError` that names each bad field and its fix."""
        from gossamer.spec.reading import read_document

        return read_document(document)

    @classmethod
    def from_json(cls, data: bytes | str) -> "CrawlSpec":
        """Read JSON in any of the known dialects. Raises a `ValueError` that names each bad field and its fix."""
        from gossamer.spec.text import parse_json

        return cls.from_dict(parse_json(data))

    def _digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.to_dict(), order="sorted")).hexdigest()[:20]


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


def plain(value: Any) -> Any:
    """A part of a spec as JSON data."""
    # msgspec omits a default only if it is the same object, and equal specs must give equal hashes.
    if isinstance(value, Part):
        pairs = ((about, getattr(value, about.name)) for about in msgspec.structs.fields(value))
        document = {about.encode_name: plain(item) for about, item in pairs if item != about.default}
        if isinstance(value, Preference):
            document.pop("weight", None)
            document["weight"] = value.weight
        return document
    if isinstance(value, tuple):
        return [item if isinstance(item, str) else plain(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value
