"""The types of options' values, each with its bounds or its reader."""

import re
from collections.abc import Callable
from datetime import date
from typing import Annotated

from msgspec import Meta

from gossamer.spec.fields import Written
from gossamer.spec.problems import quoted
from gossamer.spec.values import BYTES, COUNTS, HOURS, SECONDS
from gossamer.web.domains import domain_name
from gossamer.web.patterns import UrlPattern
from gossamer.web.patterns import pattern_from_words as pattern_from_words
from gossamer.web.patterns import pattern_in_words as pattern_in_words
from gossamer.web.routes import typed_page_url
from gossamer.web.urls import InvalidUrl, normalise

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


def css_selector(text: str) -> str:
    from turbohtml import Element

    try:
        Element("p").select(text)
    except ValueError as error:
        raise ValueError(f"{text!r} is not a CSS selector: {error}. Write it like main, .post or #text.") from None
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


def is_web_address(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def with_scheme(text: str) -> str:
    """A bare domain gets the scheme that it would as a seed. Whatever is wrong with it is left to the field."""
    try:
        return text if "://" in text else f"{typed_page_url(text).partition(':')[0]}://{text}"
    except InvalidUrl:
        return text


def example_url(text: str) -> str:
    if not is_web_address(text):
        remedy = "A file can be named only on the command line or in Python."
        raise ValueError(f"{quoted(text)} is no http or https URL. {remedy}")
    return _naming(typed_page_url, "https://example.org/")(text)


def _source(text: str) -> str:
    return example_url(text) if is_web_address(text) else text  # in its normal form, a URL holds no login


def _header_value(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError(f"{quoted(text)} cannot be sent in a header. Use printable ASCII on one line.")
    return text


def _contact(text: str) -> str:
    if len(text) > 200 or not re.fullmatch(r"(?=[!-'*-\[\]-~]+$)(https?://\w.*|[^@]+@[^@]+\.\w+)", text):
        raise ValueError(f"{quoted(text)} is no address. Write it like me@example.org or https://example.org/bot.")
    return text


Count = Annotated[int, Meta(ge=0), Written("N", units=COUNTS)]
Positive = Annotated[int, Meta(ge=1), Written("N", units=COUNTS)]
Size = Annotated[int, Meta(ge=1), Written("SIZE", units=BYTES)]
Seconds = Annotated[float, Meta(ge=0, le=1e9), Written("TIME", units=SECONDS)]
Duration = Annotated[float, Meta(gt=0, le=1e9), Written("TIME", units=SECONDS)]
Hours = Annotated[float, Meta(gt=0, le=1e6), Written("HOURS", units=HOURS)]
Weight = Annotated[float, Meta(ge=0, le=1), Written("0..1")]
Start = Annotated[date, Written("DATE")]
End = Annotated[date, Written("DATE", is_end=True)]

Name = Annotated[str, Written("NAME")]
Uri = Annotated[str, Written("URI", _identifier)]
Seed = Annotated[str, Written("URL", _naming(typed_page_url, "https://example.org/"))]
Source = Annotated[str, Written("URL", _source)]
ServiceUrl = Annotated[str, Written("URL", _naming(_service_url, "https://example.org/"))]
Domain = Annotated[str, Written("DOMAIN", _naming(domain_name, "example.org"))]
Pattern = Annotated[str, Written("PATTERN", _pattern)]
Selector = Annotated[str, Written("SELECTOR", css_selector)]
Language = Annotated[str, Written("TAG", _language)]
HeaderValue = Annotated[str, Written(read=_header_value)]
Contact = Annotated[str, Written("EMAIL|URL", _contact)]
Variable = Annotated[str, Written(read=_variable)]
Lower = Annotated[str, Written(read=str.lower)]
