"""Pages for the audit's tests."""

import random

from gossamer.testing import Response


def page(body, title="A page", head=""):
    """The body starts on line 2."""
    return f"<!doctype html><title>{title}</title>{head}\n{body}"


def links(*paths):
    return "\n".join(f'<a href="{path}">to {path}</a>' for path in paths)


def moved(target, status=301):
    return Response(status, {"Location": target})


def prose(seed, words=150):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(3, 8))) for _ in range(words))


def paths(crawl, kind, site, field="url"):
    """One field of each finding of a kind, without the site's origin."""
    return sorted(row[field].removeprefix(site.origin) for row in crawl.audit(kind))


def sound(name, body="", head="", *, title=None, description=None, words=120):
    """A page that no check blames, unless the arguments give it a fault."""
    description = description or f"All that there is to say about {name}, at a length that suits a search result."
    head = f'<meta name=viewport content="width=device-width"><meta name=description content="{description}">{head}'
    start = f"<!doctype html><html lang=en><title>{title or f'The page called {name}'}</title>{head}"
    return f"{start}\n<h1>About {name}</h1><p>{prose(name, words)}</p>\n{body}"


def site_of(serve, routes):
    """A sound home page links to them all."""
    return serve({"/": sound("home", links(*routes))} | routes)


def found(rows, site, *fields):
    """These fields of each row, without the site's origin; one field comes bare."""
    picked = [tuple(row[name] and row[name].removeprefix(site.origin) for name in fields) for row in rows]
    return sorted(picked if fields[1:] else [value for (value,) in picked])
