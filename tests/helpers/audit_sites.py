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
