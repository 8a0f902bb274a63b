"""What a spec's values must mean, beyond their types. Each check returns the normal form or raises ValueError."""

import re
from collections.abc import Callable, Mapping

from gossamer.spec import values
from gossamer.spec.model import CrawlSpec, EntityPreference, SourceTag
from gossamer.spec.problems import Problem, quoted
from gossamer.spec.settings import ApiSource, CrawlSettings
from gossamer.web.domains import domain_name
from gossamer.web.patterns import UrlPattern
from gossamer.web.urls import InvalidUrl, normalise, seed_url

SEARCH_TERMS = r"\{(?:keyword|query|searchTerms)\}"


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:\S+", text):
        raise ValueError(f"{quoted(text)} is not a URI. Write it like https://example.org/name or urn:example:name.")
    return text


def _naming(check: Callable[[str], str], example: str) -> Callable[[str], str]:
    def checked(text: str) -> str:
        try:
            return check(text)
        except InvalidUrl as error:
            raise ValueError(f"{quoted(text)}: {error}. Write it like {example}.") from None

    return checked


def _pattern(text: str) -> str:
    UrlPattern(text)
    return text


def _language(text: str) -> str:
    if not re.fullmatch(r"\*|[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*", text):
        raise ValueError(f"{quoted(text)} is not a language tag. Write it like en or pt-BR, or * for any other.")
    return text.replace("_", "-")


def _variable(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
        raise ValueError("must be the name of an environment variable, such as MASTODON_TOKEN, and not the token.")
    return text


def _service_url(text: str) -> str:
    if re.match(r"[^/]*//[^/?#]*@", text):
        raise ValueError("holds a login, and a spec keeps no secrets. Name a tokenVariable instead.")
    normalise(re.sub(SEARCH_TERMS, "x", text))
    return text


def _header_value(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError(f"{quoted(text)} cannot be sent in a header. Use printable ASCII on one line.")
    return text


_domain = _naming(domain_name, "example.org")

TEXT_CHECKS: dict[str, Callable[[str], str]] = {
    "campaign_identifier": _identifier,
    "crawl_specification_identifier": _identifier,
    "previous_specification_identifier": _identifier,
    "entity_uri": _identifier,
    "seed_urls": _naming(seed_url, "https://example.org/"),
    "language_identifier": _language,
    "pattern": _pattern,
    "include": _pattern,
    "exclude": _pattern,
    "not_trap": _pattern,
    "allow": _domain,
    "whitelist": _domain,
    "host": _domain,
    "user_agent": _header_value,
    "token_variable": _variable,
    "url": _naming(_service_url, "https://example.org/"),
    "type": str.lower,
}


def units_of(name: str, whole: bool) -> Mapping[str, float]:
    """The units that the number in a field may be written with."""
    if name.endswith("bytes"):
        return values.BYTES
    if name.endswith(("time", "timeout", "delay", "interval")):
        return values.SECONDS
    return values.HOURS if name == "crawl_period" else values.COUNTS if whole else {}


def problem_with(part: object) -> Problem | None:
    """What is wrong with an object whose fields are each right."""
    match part:
        case EntityPreference(entity_uri=None, entity_name=None):
            return Problem("", "needs an entityName, an entityURI or both.")
        case SourceTag(cms=None, media=None, technical=None):
            return Problem("", "needs at least one of CMS, media and technical.")
        case ApiSource(type="feed") if not re.search(SEARCH_TERMS, part.url or ""):
            return Problem("url", "must be a template like https://example.org/search.rss?q={keyword}.")
        case ApiSource(type="mastodon" | "mastodon-search" | "mediawiki", url=None):
            example = "https://en.wikipedia.org/w/api.php" if part.type == "mediawiki" else "https://mastodon.social"
            return Problem("url", f"is missing. Name the server to search, such as {example}.")
        case CrawlSettings() if len({entry.host for entry in part.hosts}) < len(part.hosts):
            return Problem("hosts", "names one host twice. Merge the two entries.")
        case CrawlSettings() if len({(source.type, source.url) for source in part.api_sources}) < len(part.api_sources):
            return Problem("apiSources", "names one service twice. Keep one of the entries.")
        case CrawlSpec(crawl_start_date=start, crawl_end_date=end) if start and end and end < start:
            return Problem("crawlEndDate", f"{end} is before the start date, {start}. Change one of them.")
        case CrawlSpec() if not (part.html_crawl_spec.seed_urls or part.api_crawl_spec.keywords):
            return Problem("htmlCrawlSpec.seedURLs", "there is nothing to crawl. Give a seed URL or a keyword.")
    return None
