"""Harvest rate: the crawl gets as many pages as the site's authors file under a topic; what share of them it finds."""

from statistics import mean

from crawls import options, scratch_crawl
from focus._sites import read_tasks, site_named
from measure import check, measure, table

from gossamer.testing import Response, Server

MODELS = {"words": ("none", 0.5), "meaning": ("Xenova/all-MiniLM-L6-v2", 0.6)}


def harvest(task, model, in_flight):
    site = site_named(task.site)
    wanted = site.wanted(task)

    def page(request):
        return Response(body=site.body(request.target)) if request.target in site.paths else Response(404)

    with Server({}, fallback=page) as server, scratch_crawl([server.url(site.first)]) as crawl:
        limits = ("--max-pages", len(wanted), "--delay", 0, "--per-host", in_flight)
        measure(crawl.command("--topic", task.topic, *limits), env={"GOSSAMER_MODEL": model})
        served = [target for target in dict.fromkeys(server.targets) if target in site.paths]
    return len(wanted.intersection(served[: len(wanted)])) / len(wanted)


def main():
    given = options(
        __doc__,
        topics=("held-out", "training or held-out: a table in focus/topics"),
        by=("words,meaning", "without the model, with it, or both"),
        per_host=(4, "requests in flight"),
    )
    ways, rows = given.by.split(","), []
    for task in read_tasks(given.topics):
        rates = {way: harvest(task, MODELS[way][0], given.per_host) for way in ways}
        rows.append({"site": task.site, "topic": task.topic, "pages": len(site_named(task.site).wanted(task))} | rates)
    means = {way: mean(row[way] for row in rows) for way in ways}
    table([*rows, {"site": "", "topic": "mean", "pages": ""} | means])
    check({f"a mean of at least {MODELS[way][1]} by {way}": means[way] >= MODELS[way][1] for way in ways})


if __name__ == "__main__":
    main()
