"""What the pages say: search, words and entities."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Response

from gossamer.cockpit.parameters import Text
from gossamer.cockpit.rendering import HOSTS_OFFERED, View
from gossamer.cockpit.shown import Shown
from gossamer.workspace import reading, watching
from gossamer.workspace.cached_reports import cached_report

routes = APIRouter(prefix="/crawls/{name}")

_LANGUAGES = 1000
_HITS, _WORDS = 20, 25  # on one screen


@routes.get("/search")
def search(view: View, shown: Shown, q: Text = "", host: Text = "", language: Text = "") -> Response:
    values = _text_values(view, q=q, host=host, language=language)
    hits = view.listing("search", *shown.span(_HITS), query=q, host=host, language=language)
    plain = replace(hits, items=[{key: hit[key] for key in hit if key != "matches"} for hit in hits.items])
    return shown.file("search", plain, values["cached"]) or view.render("search.html", results=hits, **values)


@routes.get("/words")
def words(view: View, shown: Shown, host: Text = "", language: Text = "", every: bool = False) -> Response:
    values = _text_values(view, host=host, language=language, every=every)
    options: dict[str, Any] = {"host": host, "language": language}
    options |= {} if every else {"stop_words": True, "min_length": 2}
    found = view.listing("words", *shown.span(_WORDS), **options)
    values["commonest"] = view.listing("words", 0, 1, top=1, **options).items
    return shown.file("words", found, values["cached"]) or view.render("words.html", words=found, **values)


def _text_values(view: View, **chosen: object) -> dict[str, Any]:
    cached, languages = cached_report(view.campaign, "index"), view.listing("languages", 0, _LANGUAGES).items
    hosts = watching.host_names(view.campaign, HOSTS_OFFERED)
    return {"cached": cached, "chosen": chosen, "hosts": hosts, "languages": languages}


@routes.get("/entities")
def entities(view: View, shown: Shown, q: Text = "", kind: Text = "") -> Response:
    cached = cached_report(view.campaign, "mentions")
    with reading.mentions(view.campaign) as index:
        names, kinds = index.names(q.strip(), kind, *shown.span()), index.kinds()
    values = {"cached": cached, "names": names, "kinds": kinds, "q": q, "kind": kind}
    return shown.file("entities", names, cached) or view.render("entities.html", **values)


@routes.get("/entity")
def entity(view: View, shown: Shown, called: Text, uri: Text = "") -> Response:
    cached = cached_report(view.campaign, "mentions")
    with reading.mentions(view.campaign) as index:
        pages = index.pages(called, uri, *shown.span(_HITS))
    values = {"cached": cached, "pages": pages, "called": called, "uri": uri}
    return shown.file("mentions", pages, cached) or view.render("entity.html", **values)
