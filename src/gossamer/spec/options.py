"""Flags and keyword arguments build a spec: the first of a campaign, or the next version of one."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from gossamer.errors import UsageError
from gossamer.spec.checks import problem_with
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec, Problem, closest, quoted, suggestion
from gossamer.spec.reading import Reader, is_blank, shape_of
from gossamer.spec.settings import CrawlSettings, Part

AnyPart = TypeVar("AnyPart", bound=Part)

PRESETS: Mapping[str, tuple[str, ...]] = {
    "audit": ("check_assets", "sitemaps", "probe_not_found"),
    "archive": ("assets", "sitemaps"),
    "corpus": ("sitemaps", "obey_meta_robots"),
}

# Where each option goes in the spec.
_PLACES: Mapping[str, tuple[str, ...]] = {
    **{name: ("crawl_settings", name) for name in CrawlSettings.__struct_fields__},
    "topic": ("online_analysis_config", "topic_preferences"),
    "entity": ("online_analysis_config", "entity_preferences"),
    "pattern": ("online_analysis_config", "url_patterns"),
    "application": ("online_analysis_config", "application_scopes"),
    "language": ("html_crawl_spec", "language_preferences"),
    "keyword": ("api_crawl_spec", "keywords"),
    "period": ("api_crawl_spec", "crawl_period"),
    "source": ("crawl_settings", "api_sources"),
    "analysis": ("offline_analysis_config", "analyses"),
    "start_date": ("crawl_start_date",),
    "end_date": ("crawl_end_date",),
    "campaign": ("campaign_identifier",),
}
OPTION_NAMES = (*_PLACES, "preset")

_PREFERENCES: Mapping[str, Callable[[str], dict[str, Any]]] = {
    "topic": lambda text: {"topicIdentifier": text},
    "entity": lambda text: {"entityURI" if re.match(r"https?://|urn:", text) else "entityName": text},
    "pattern": lambda text: {"pattern": text},
    "application": lambda text: {"applicationTag": text},
    "language": lambda text: {"languageIdentifier": text},
}


def build_spec(base: CrawlSpec | None, seeds: Sequence[str], options: Mapping[str, Any]) -> CrawlSpec:
    """Add seeds to `base` and replace the options given; None resets one. Returns `base` if nothing changes."""
    reader = Reader()
    spec = base or CrawlSpec()
    place = ("html_crawl_spec", "seed_urls")
    added = reader.read(seeds, _field(place).type, "seed_urls", "")
    problems = [Problem("Seed", problem.message) for problem in reader.problems]
    spec = _with(spec, place, tuple(dict.fromkeys((*spec.html_crawl_spec.seed_urls, *added))))
    for name, value in _with_presets(options).items():
        reader, field = Reader(), _field(_PLACES[name])
        value = field.default if is_blank(value) else reader.read(_spelled_out(name, value), field.type, field.name, "")
        problems.extend(_about_option(name, problem) for problem in reader.problems)
        spec = _with(spec, _PLACES[name], value)
    if not problems and (problem := problem_with(spec.crawl_settings) or problem_with(spec)):
        problems.append(
            Problem("", problem.message[0].upper() + problem.message[1:]) if "." in problem.field else problem
        )
    if problems:
        raise InvalidSpec(problems, "The command" if len(problems) > 1 else "")
    if base is None:
        return spec.identified()
    if spec.campaign_identifier == base.campaign_identifier:
        return base.revised_as(spec)
    return replace(spec, crawl_specification_identifier=None, previous_specification_identifier=base.id).identified()


def _with_presets(options: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(options)
    for name in given:
        if name not in OPTION_NAMES:
            match = closest(name, OPTION_NAMES)
            remedy = f"Did you mean {match}?" if match else "`gossamer crawl --help` lists the options."
            raise UsageError(f"Unknown option {quoted(name)}. {remedy}")
    for preset in _as_list(given.pop("preset", None) or ()):
        if not isinstance(preset, str) or preset not in PRESETS:
            raise UsageError(f"--preset: {quoted(preset)} is not known. {suggestion(str(preset), list(PRESETS))}")
        given = dict.fromkeys(PRESETS[preset], True) | given
    return given


def _spelled_out(name: str, value: Any) -> Any:
    """An option's short forms, as the JSON that they stand for."""
    if name in ("source", "api_sources"):
        return [_source(item) if isinstance(item, str) else item for item in _as_list(value)]
    if name == "hosts" and isinstance(value, Mapping) and all(isinstance(item, Mapping) for item in value.values()):
        return [{"host": host, **settings} for host, settings in value.items()]
    if name in _PREFERENCES:
        return [entry for item in _as_list(value) for entry in _preferences(name, item)]
    return value


def _preferences(name: str, item: Any) -> list[Any]:
    entry = _PREFERENCES[name]
    if isinstance(item, str):
        weighted = re.fullmatch(r"(.+)=\s*([+-]?[\d.,]+)\s*", item, re.DOTALL)
        return [entry(weighted[1]) | {"weight": weighted[2]} if weighted else entry(item)]
    if isinstance(item, Mapping) and "weight" not in item and all(isinstance(w, int | float) for w in item.values()):
        return [entry(str(text)) | {"weight": weight} for text, weight in item.items()]
    return [item]


def _source(text: str) -> dict[str, str]:
    kind, _, url = text.partition("=")
    return {"type": "feed", "url": text} if "://" in kind else {"type": kind, "url": url}


def _about_option(name: str, problem: Problem) -> Problem:
    key = problem.field.partition(".")[2]
    message = problem.message
    if key == "weight":
        message = f"the weight {message} If the value itself ends in =NUMBER, add =1 after it."
    elif key and (name not in _PREFERENCES or message.startswith(("is ", "unknown"))):
        message = f"{key}: {message}"
    return Problem("--" + name.replace("_", "-"), message)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def _field(place: Sequence[str]) -> Any:
    shape: Any = shape_of()
    for name in place:
        field = next(field for field in shape.fields if field.name == name)
        shape = field.type
    return field


def _with(part: AnyPart, place: Sequence[str], value: Any) -> AnyPart:
    return replace(part, **{place[0]: _with(getattr(part, place[0]), place[1:], value) if place[1:] else value})
