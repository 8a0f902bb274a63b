"""Flags and keyword arguments build a spec: the first of a campaign, or the next version of one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from gossamer.errors import UsageError
from gossamer.spec.fields import fields_of, leaves
from gossamer.spec.model import CrawlSpec, Preference
from gossamer.spec.problems import InvalidSpec, Problem, closest, quoted, suggestion
from gossamer.spec.reading import AnyPart, Reader, is_blank
from gossamer.spec.values import as_list

FIELDS = {field.name: field for field in leaves(CrawlSpec)}
# Python takes every flag, and every setting by its own name.
KEYWORDS = {name: field for name, field in FIELDS.items() if field.place[0] == "crawl_settings"}
KEYWORDS |= {field.keyword: field for field in FIELDS.values() if field.option.help}
PRESETS: Mapping[str, tuple[str, ...]] = {
    "audit": ("check_assets", "sitemaps", "probe_not_found"),
    "archive": ("assets", "sitemaps"),
    "corpus": ("sitemaps", "obey_meta_robots", "documents"),
}


def build_spec(base: CrawlSpec | None, seeds: Sequence[str], options: Mapping[str, Any]) -> CrawlSpec:
    """Add seeds to `base` and replace the options given; None resets one. Returns `base` if nothing changes."""
    spec, reader, field = base or CrawlSpec(), Reader(CrawlSpec), FIELDS["seed_urls"]
    spec = with_field(spec, field.place, tuple(dict.fromkeys((*spec.get_seed_urls(), *reader.read(seeds, field)))))
    problems = [Problem("Seed", problem.message) for problem in reader.problems]
    for name, value in _with_presets(options).items():
        reader, field = Reader(CrawlSpec), KEYWORDS[name]
        expand = field.option.expand
        value = field.default if is_blank(value) else reader.read(expand(value) if expand else value, field)
        problems.extend(_about_option(name, problem) for problem in reader.problems)
        spec = with_field(spec, field.place, value)
    for place, message in () if problems else problems_between_fields(spec):
        is_about_seeds = place == FIELDS["seed_urls"].path
        problems.append(Problem("", message[0].upper() + message[1:]) if is_about_seeds else Problem(place, message))
    if problems:
        raise InvalidSpec(problems, "The command" if len(problems) > 1 else "")
    if base is None:
        return spec.identified()
    if spec.campaign_identifier == base.campaign_identifier:
        return base.revised_as(spec)
    return replace(spec, crawl_specification_identifier=None, previous_specification_identifier=base.id).identified()


def problems_between_fields(spec: CrawlSpec) -> Iterator[Problem]:
    """For a spec that was put together from fields which are each right."""
    for outer in fields_of(CrawlSpec):
        if outer.holds_parts:
            part = getattr(spec, outer.name)
            yield from (Problem(f"{outer.path}.{place}", message) for place, message in part.problems())
    yield from spec.problems()


def _with_presets(options: Mapping[str, Any]) -> dict[str, Any]:
    given, known = dict(options), [*KEYWORDS, "preset"]
    for name in given:
        if name not in known:
            match = closest(name, known)
            remedy = f"Did you mean {match}?" if match else "`gossamer crawl --help` lists the options."
            raise UsageError(f"Unknown option {quoted(name)}. {remedy}")
    for preset in as_list(given.pop("preset", None) or ()):
        if not isinstance(preset, str) or preset not in PRESETS:
            raise UsageError(f"--preset: {quoted(preset)} is not known. {suggestion(str(preset), list(PRESETS))}")
        given = dict.fromkeys(PRESETS[preset], True) | given
    return given


def _about_option(name: str, problem: Problem) -> Problem:
    key = problem.field.partition(".")[2]
    message = problem.message
    if key == "weight":
        message = f"the weight {message} If the value itself ends in =NUMBER, add =1 after it."
    elif key and (not issubclass(KEYWORDS[name].type, Preference) or message.startswith(("is ", "unknown"))):
        message = f"{key}: {message}"
    return Problem("--" + name.replace("_", "-"), message)


def with_field(part: AnyPart, place: Sequence[str], value: Any) -> AnyPart:
    return replace(part, **{place[0]: with_field(getattr(part, place[0]), place[1:], value) if place[1:] else value})
