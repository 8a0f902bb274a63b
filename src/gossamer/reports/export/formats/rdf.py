"""A crawl as Turtle: its specs, and the pages, scores, entities, topics and posts that each of them produced."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal

from gossamer.focus.terms import is_uri, topic_phrase
from gossamer.offline.analyser import Analyser
from gossamer.output.files import whole_file
from gossamer.reports.catalogue.pages import timestamp
from gossamer.reports.catalogue.posts import Posts
from gossamer.reports.downloads import Download, Section
from gossamer.reports.entities.mentions import Mentions
from gossamer.reports.entities.names import Named
from gossamer.reports.export.base import Export, Exported
from gossamer.spec.model import CrawlSpec
from gossamer.spec.rdf.vocabulary import PREFIXES, iri
from gossamer.spec.rdf.writing import turtle_statements
from gossamer.store.reader import PageEntry

_PASSAGES = 3


def write(analyser: Analyser, target: str) -> Exported:
    reader, path, mentions = analyser.reader, Path(target), Mentions(analyser)
    counts: Counter[str] = Counter(specs=0, pages=0, posts=0, mentions=0)
    with whole_file(path) as file:
        file.write(PREFIXES.encode())
        for kind, statements in chain(_blocks(analyser), _mentions(mentions, reader.folder.spec())):
            counts[kind] += 1
            file.write(f"\n{statements}".encode())
    scored = any(reader.folder.spec(number).has_preferences for number in range(1, reader.folder.spec_count + 1))
    notes = [] if scored else ["The crawl has no preferences, so its pages have no scores or topics."]
    notes += mentions.left_out()
    return Exported(str(path), {kind: count for kind, count in counts.items() if kind != "terms"}, notes)


_SECTION = Section("Database", "", [Download("crawl.ttl", "RDF")])
EXPORT = Export("specs, pages and posts as RDF", write, (".ttl",), section=_SECTION)


def _blocks(analyser: Analyser) -> Iterator[tuple[str, str]]:
    reader = analyser.reader
    specs = {number: reader.folder.spec(number) for number in range(1, reader.folder.spec_count + 1)}
    subjects = {number: _subjects(spec) for number, spec in specs.items()}
    for spec in {spec.id: spec for spec in specs.values()}.values():
        yield "specs", turtle_statements(spec)
    terms = {(resource, label) for known in subjects.values() for label, resource in known.items()}
    for resource, label in sorted(terms):
        kind, _, name = label.partition(" ")
        yield "terms", _statements(resource, kind.title(), {"name": _text(name)})
    for campaign in dict.fromkeys(spec.campaign for spec in specs.values()):
        yield "terms", f"{_link(campaign)} a gs:Campaign .\n"
    for page in reader.pages():
        yield "pages", _page(page, specs[page.capture.spec], subjects[page.capture.spec])
    for post in Posts(analyser):
        yield "posts", _post(post)


def _mentions(mentions: Mentions, spec: CrawlSpec) -> Iterator[tuple[str, str]]:
    """The spec's entities keep the resources that their scores have."""
    in_spec, resources = _subjects(spec), dict[Named, str]()
    for page in mentions:
        for named, mentioned in page.names.items():
            if named not in resources:
                own = in_spec[f"entity {named.name}"] if named.is_asked_for else None
                resources[named] = own or _named("entity", named.uri or named.name)
                same = _link(named.uri) if named.uri and _link(named.uri) != resources[named] else None
                about = {"name": _text(named.name), "kind": _text(named.kind), "sameAs": same}
                yield "terms", _statements(resources[named], "Entity", about)
            passages = ", ".join(filter(None, map(_text, page.passages_of(named, _PASSAGES))))
            mention = {"page": _link(page.url), "entity": resources[named], "count": str(mentioned.times)}
            yield "terms", f"{_link(page.url)} gs:mentions {resources[named]} .\n"
            yield "mentions", _statements("[]", "Mention", mention | {"passage": passages})


def _subjects(spec: CrawlSpec) -> dict[str, str]:
    """The resource for each topic and entity, by its label among a score's parts."""
    config = spec.online_analysis_config
    names = [topic.topic_identifier for topic in config.topic_preferences]
    topics = {f"topic {topic_phrase(name)}": _named("topic", name) for name in names}
    entities = {f"entity {e.name}": _named("entity", e.entity_uri or e.name) for e in config.entity_preferences}
    return topics | entities


def _named(kind: str, name: str) -> str:
    return _link(name if is_uri(name) else f"urn:gossamer:{kind}:{quote(name, safe='')}")


def _page(page: PageEntry, spec: CrawlSpec, subjects: Mapping[str, str]) -> str:
    capture = page.capture
    parts: dict[str, float] = json.loads(capture.score_parts or "{}")
    found = [label for label in subjects if parts.get(label)]
    properties = {
        "url": _text(capture.url),
        "spec": _link(spec.id),
        "title": _text(capture.title),
        "fetchedAt": _moment(timestamp(capture.fetched_at)),
        "depth": str(page.row.clicks),
        "sha1": _text(capture.sha1.hex() if capture.sha1 else None),
        "score": None if capture.score is None else _double(capture.score),
        "topic": ", ".join(subjects[label] for label in found if label.startswith("topic")),
        "mentions": ", ".join(subjects[label] for label in found if label.startswith("entity")),
        "scorePart": ",\n    ".join(_part(label, value, subjects.get(label)) for label, value in parts.items()),
    }
    return _statements(_link(capture.url), "Page", properties)


def _part(label: str, value: float, resource: str | None) -> str:
    about = f" gs:about {resource} ;" if resource else ""
    return f"[ gs:name {_text(label)} ;{about} gs:value {_double(value)} ]"


def _post(post: Mapping[str, Any]) -> str:
    properties = {name: _text(post[name]) for name in ("url", "source", "keyword", "text", "author", "language")}
    properties["createdAt"] = _moment(post["created_at"])
    properties["spec"] = _link(post["spec"])
    properties["linksTo"] = ", ".join(map(_link, post["links"]))
    return _statements("[]", "Post", properties)  # its URL may also be a page's, found under another spec


def _statements(subject: str, kind: str, properties: Mapping[str, str | None]) -> str:
    return f"{subject} a gs:{kind}" + "".join(f" ;\n  gs:{k} {v}" for k, v in properties.items() if v) + " .\n"


def _link(uri: str) -> str:
    return f"<{iri(uri)}>"


def _text(text: str | None) -> str | None:
    return str(Literal(text)) if text else None


def _moment(text: str | None) -> str | None:
    return text and f'"{text}"^^xsd:dateTime'


def _double(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".") + "e0"
