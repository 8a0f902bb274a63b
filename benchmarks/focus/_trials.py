"""A focused crawl of a served site, in this process, so that a model is loaded once for all trials."""

import os
import tempfile

import gossamer
from gossamer.testing import Response, Server


def harvest(site, wanted, model, extra=0, **preferences):
    """The share of the wanted pages that a crawl of as many pages, and some extra, finds."""
    os.environ["GOSSAMER_MODEL"] = model

    def page(request):
        return Response(body=site.body(request.target)) if request.target in site.paths else Response(404)

    with Server({}, fallback=page) as server, tempfile.TemporaryDirectory() as scratch:
        limits = {"max_pages": len(wanted) + extra, "delay": 0, "workers": 1}
        gossamer.crawl(server.url(site.first), f"{scratch}/crawl", **limits, **preferences)
        return len(wanted.intersection(server.targets)) / len(wanted)
