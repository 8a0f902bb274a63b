"""The crawl specification: ARCOMEM's fields plus `crawlSettings`. A spec never changes once it is made."""

import hashlib
from collections.abc import Iterator
from datetime import date
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from gossamer.spec.fields import Part, Redo, fields_of, option
from gossamer.spec.moments import in_iso, in_own_zone, in_words, timestamp
from gossamer.spec.problems import Problem
from gossamer.spec.reading import read_document
from gossamer.spec.sections import FINER, FOCUS, GATHER, IDENTIFIERS, SCHEDULE, SEARCHES, START
from gossamer.spec.settings import CrawlSettings
from gossamer.spec.text import parse_json
from gossamer.spec.types import End, Hours, Language, Name, Pattern, Seed, Source, Start, Uri, Weight, example_url
from gossamer.spec.values import entities, weighted

SPEC_PREFIX = "urn:gossamer:spec:"
CAMPAIGN_PREFIX = "urn:gossamer:campaign:"
MOST_ALIASES, MOST_TERMS, LONGEST_TERM, MOST_EXAMPLES = 100, 100, 200, 50


class Preference(Part, frozen=True, kw_only=True):
    """Something that makes a page more wanted, and by how much."""

    weight: Weight = option(1.0, label="Weight", example="1", order=1)


class LanguagePreference(Preference, frozen=True, kw_only=True):
    """Weighs pages by HTTP language tag; `*` stands for any other language."""

    language_identifier: Language = option(label="Language code", example="en")


class PatternPreference(Preference, frozen=True, kw_only=True):
    """Weighs pages whose URL matches a glob or a regular expression."""

    pattern: Pattern = option(label="Pattern", example="*/news/*")


class ApplicationScope(Preference, frozen=True, kw_only=True):
    """Weighs pages by kind of site, such as blog or news."""

    application_tag: str = option(label="Kind", example="blog")


class SourceTag(Part, frozen=True, kw_only=True):
    """A kind of site, by its software, its medium or its technology."""

    cms: str | None = option(None, label="Software", example="WordPress", key="CMS")
    media: str | None = option(None, label="Medium")
    technical: str | None = option(None, label="Technology")

    def problems(self) -> Iterator[Problem]:
        if self == SourceTag():
            yield Problem("", "needs at least one of CMS, media and technical.")


class SourceScope(Preference, frozen=True, kw_only=True):
    """One dialect's form of an application scope."""

    source_tag: SourceTag


class EntityPreference(Preference, frozen=True, kw_only=True):
    """Weighs pages that mention an entity, given by name, URI or both."""

    entity_uri: Uri | None = option(None, label="URI, if any", key="entityURI")
    entity_name: str | None = option(None, label="Name", example="Ada Lovelace", order=-1)
    aliases: tuple[str, ...] = option((), label="Other names", example="Ada King | Ada Byron")

    def problems(self) -> Iterator[Problem]:
        if len(self.aliases) > MOST_ALIASES:
            yield Problem("aliases", f"has {len(self.aliases):,} names. Keep at most {MOST_ALIASES}.")
        if not (self.entity_uri or self.entity_name):
            yield Problem("", "names nobody. Give entityName, entityURI or both.")

    @property
    def name(self) -> str:
        """The name to look for: the one given, else the last part of the URI."""
        last = (self.entity_uri or "").rstrip("/").replace("#", "/").rpartition("/")[2]
        return self.entity_name or unquote(last).replace("_", " ")


class TopicPreference(Preference, frozen=True, kw_only=True):
    """Weighs pages on a topic."""

    topic_identifier: str = option(label="Topic", example="climate policy")


class ExamplePreference(Preference, frozen=True, kw_only=True):
    """A page that shows a topic, and the terms learnt from it, the most telling first."""

    source: Source = option(label="Address", example="https://example.org/page")
    terms: tuple[str, ...] = option((), label="Words learnt", example="learnt on saving")

    def problems(self) -> Iterator[Problem]:
        if len(self.terms) > MOST_TERMS or any(len(term) > LONGEST_TERM for term in self.terms):
            yield Problem("terms", f"may be at most {MOST_TERMS} words, of at most {LONGEST_TERM} characters.")
        try:
            _ = self.terms or example_url(self.source)
        except ValueError as error:
            yield Problem("source", str(error))


class ApiCrawlSpec(Part, frozen=True, kw_only=True):
    """What the API crawler searches for, and the hours between its runs. With no period it runs once."""

    crawl_period: Hours | None = option(
        None, SEARCHES, "Hours between searches", "Between its searches.", Redo.RANK,
        flag="--period", example="search once", order=1,
    )  # fmt: skip
    keywords: tuple[str, ...] = option(
        (), SEARCHES, "Keywords", "What the API crawler searches for.", Redo.RANK,
        flag="--keyword", hint="One a line.", wide=True,
    )  # fmt: skip


class HtmlCrawlSpec(Part, frozen=True, kw_only=True):
    """Where the crawl starts, and the languages it prefers."""

    seed_urls: tuple[Seed, ...] = option(
        (), START, "Starting addresses", key="seedURLs", hint="One a line.", example="https://example.org/", wide=True
    )
    language_preferences: tuple[LanguagePreference, ...] = option(
        (), FOCUS, "Languages", "A language to prefer; * is any other, and weight 0 excludes.", Redo.RANK,
        flag="--language", metavar="TAG[=WEIGHT]...", expand=weighted("languageIdentifier"),
        hint="* is any other. Weight 0 rules a language out.",
    )  # fmt: skip


class OnlineAnalysisConfig(Part, frozen=True, kw_only=True):
    """The preferences that steer the crawl."""

    url_patterns: tuple[PatternPreference, ...] = option(
        (), FINER, "Address patterns", "URLs to prefer.", Redo.RANK,
        flag="--pattern", metavar="PATTERN[=WEIGHT]...", expand=weighted("pattern"),
        hint="Plain text, with * as a wildcard. A regex begins with re:",
    )  # fmt: skip
    application_scopes: tuple[ApplicationScope, ...] = option(
        (), FINER, "Kinds of site", "blog, news, forum, wiki, shop, docs or social.", Redo.RANK,
        flag="--application", metavar="KIND[=WEIGHT]...", expand=weighted("applicationTag"),
    )  # fmt: skip
    source_scopes: tuple[SourceScope, ...] = option((), FINER, "Sites by software or medium", redo=Redo.RANK)
    entity_preferences: tuple[EntityPreference, ...] = option(
        (), FOCUS, "People, places and organisations", "A name or URI to look for; aliases follow it after |.",
        Redo.RANK, flag="--entity", metavar="VALUE[=WEIGHT]...", expand=entities, order=-1,
    )  # fmt: skip
    topic_preferences: tuple[TopicPreference, ...] = option(
        (), FOCUS, "Topics", "A word, phrase or URI to look for.", Redo.RANK,
        flag="--topic", metavar="VALUE[=WEIGHT]...", expand=weighted("topicIdentifier"),
        hint="A word, a phrase or a URI.", order=-2,
    )  # fmt: skip
    examples: tuple[ExamplePreference, ...] = option(
        (), FOCUS, "Pages like these", "A page or document that shows the topic.", Redo.RANK,
        flag="--like", metavar="URL|FILE[=WEIGHT]...", expand=weighted("source"), order=-2,
        hint="Their key words are learnt on saving. You can edit those, or clear them to learn again.",
    )  # fmt: skip
    counter_examples: tuple[ExamplePreference, ...] = option(
        (), FINER, "But not like these", "One that shows what is not wanted.", Redo.RANK,
        flag="--unlike", metavar="URL|FILE[=WEIGHT]...", expand=weighted("source"), order=-1,
    )  # fmt: skip

    @property
    def unread_examples(self) -> bool:
        """Whether an example's URL is yet to be fetched."""
        return not all(each.terms for each in (*self.examples, *self.counter_examples))

    def problems(self) -> Iterator[Problem]:
        for key, listed in (("examples", self.examples), ("counterExamples", self.counter_examples)):
            if len(listed) > MOST_EXAMPLES:
                yield Problem(key, f"{len(listed):,} examples are too many. Choose at most {MOST_EXAMPLES}.")


class OfflineAnalysisConfig(Part, frozen=True, kw_only=True):
    """The analyses to run when the crawl ends."""

    analyses: tuple[Name, ...] = option(
        (), GATHER, "Analyses to run at the end", "An offline analysis to run when the crawl ends.", Redo.RANK,
        flag="--analysis", hint="One a line: audit, index, text.", order=1,
    )  # fmt: skip


class CrawlSpec(Part, frozen=True, kw_only=True):
    """One version of a campaign's crawl specification."""

    campaign_identifier: Uri | None = option(
        None, IDENTIFIERS, "Campaign", "The campaign that the spec belongs to.", Redo.RANK,
        flag="--campaign", hint="A URI.",
    )  # fmt: skip
    crawl_specification_identifier: Uri | None = option(None, IDENTIFIERS, "This spec", redo=Redo.RANK, hint="A URI.")
    previous_specification_identifier: Uri | None = option(
        None, IDENTIFIERS, "The spec before it", redo=Redo.RANK, hint="A URI."
    )
    crawl_start_date: Start | None = option(
        None, SCHEDULE, "First day", "Wait for this day (UTC), or a time such as '2031-03-14 09:30'.", Redo.RANK,
        flag="--start-date", expand=in_own_zone, hint="The campaign waits until then.",
    )  # fmt: skip
    crawl_end_date: End | None = option(
        None, SCHEDULE, "Last day", "Stop at the end of this day (UTC), or at such a time.", Redo.RANK,
        flag="--end-date", expand=in_own_zone, hint="Without a time, until that day is over.",
    )  # fmt: skip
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
        """The start time, or the first moment of the start date in UTC, in seconds since the epoch."""
        return timestamp(self.crawl_start_date, is_end=False) if self.crawl_start_date else None

    @property
    def ends_at(self) -> float | None:
        """The end time, or the moment when the end date is over in UTC, in seconds since the epoch."""
        return timestamp(self.crawl_end_date, is_end=True) if self.crawl_end_date else None

    def problems(self) -> Iterator[Problem]:
        if self.starts_at is not None and self.ends_at is not None and self.ends_at <= self.starts_at:
            start, end = in_words(self.crawl_start_date), in_words(self.crawl_end_date)
            order = "also" if start == end else "before"
            yield Problem("crawlEndDate", f"{end} is {order} the start date, {start}. Change one of them.")
        if not (self.html_crawl_spec.seed_urls or self.api_crawl_spec.keywords):
            yield Problem("htmlCrawlSpec.seedURLs", "there is nothing to crawl. Give a seed URL or a keyword.")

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
        return read_document(cls, document).identified()

    @classmethod
    def from_json(cls, data: bytes | str) -> "CrawlSpec":
        """Read JSON in any of the known dialects. Raises a `ValueError` that names each bad field and its fix."""
        return cls.from_dict(parse_json(data))

    def _digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.to_dict(), order="sorted")).hexdigest()[:20]


def plain(value: Any) -> Any:
    """A part of a spec as JSON data."""
    # msgspec omits a default only if it is the same object, and equal specs must give equal hashes.
    if isinstance(value, Part):
        pairs = ((about, getattr(value, about.name)) for about in fields_of(type(value)))
        document = {about.path: plain(item) for about, item in pairs if item != about.default}
        if isinstance(value, Preference):
            document.pop("weight", None)
            document["weight"] = value.weight
        return document
    if isinstance(value, tuple):
        return [item if isinstance(item, str) else plain(item) for item in value]
    return in_iso(value) if isinstance(value, date) else value
