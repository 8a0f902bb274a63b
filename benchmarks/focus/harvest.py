"""Harvest rate: the crawl gets as many pages as the site's authors file under a topic; what share of them it finds."""

from statistics import mean

from crawls import options, scratch_crawl
from focus._baselines import breadth_first, by_keywords, most_reachable
from focus._simulator import IN_FLIGHT, Simulation, by_site
from focus._sites import MODEL, read_tasks
from measure import check, measure, table

from gossamer.testing import Response, Server

TARGETS, LEAST = {"words": 0.73, "model": 0.78}, 0.35


def crawled(site, preferences, budget, *, by_meaning=False):
    """The pages that a real crawl asks for, in order."""

    def page(request):
        return Response(body=site.body(request.target)) if request.target in site.paths else Response(404)

    focus = [part for kind, values in preferences.items() for value in values for part in (f"--{kind}", value)]
    with Server({}, fallback=page) as server, scratch_crawl([server.url(site.first)]) as crawl:
        limits = ("--max-pages", budget, "--delay", 0, "--per-host", IN_FLIGHT)
        measure(crawl.command(*focus, *limits), env={"GOSSAMER_MODEL": MODEL if by_meaning else "none"})
        return [target for target in dict.fromkeys(server.targets) if target in site.paths][:budget]


def simulated(site, preferences, budget, *, by_meaning):
    return Simulation(site, preferences, by_meaning=by_meaning).pages(budget)


def main():
    given = options(
        __doc__,
        topics=("held-out", "training or held-out: a table in focus/topics"),
        sites=("", "only these, separated by commas"),
        by=("words,model", "without the model, with it, or both"),
        crawls=("real", "real or simulated; the baselines are always simulated"),
    )
    ways, crawl, rows = given.by.split(","), {"real": crawled, "simulated": simulated}[given.crawls], []
    for site, task in by_site(read_tasks(given.topics, given.sites)):
        budget = len(wanted := site.wanted(task))
        orders = {"breadth-first": breadth_first(site, budget), "keywords": by_keywords(site, task.topic, budget)}
        orders |= {way: crawl(site, task.preference, budget, by_meaning=way == "model") for way in ways}
        rates = {name: len(wanted.intersection(order)) / budget for name, order in orders.items()}
        rates["at most"] = most_reachable(site, wanted) / budget
        rows.append({"site": task.site, "topic": task.topic, "pages": budget} | rates)
    means = {name: mean(row[name] for row in rows) for name in rates}
    table([*rows, {"site": "", "topic": "mean", "pages": ""} | means])
    claims = {f"a mean of at least {TARGETS[way]} by {way}": means[way] >= TARGETS[way] for way in ways}
    check(claims | {f"no topic under {LEAST} by {way}": min(row[way] for row in rows) >= LEAST for way in ways})


if __name__ == "__main__":
    main()
