"""Harvest by example against harvest by topic words. The examples are files, drawn at random from the topic's pages."""

import random
from statistics import mean

from crawls import options
from focus._sites import Site, read_tasks
from focus._trials import harvest
from measure import check, table

# None of these was looked at while the choice of terms was designed.
TOPICS = {
    "linux": ("SCSI", "input devices", "BPF"),
    "java": ("remote method invocation", "reading and writing images", "logging"),
    "cpp": ("file system", "atomic operations"),
    "apache": ("URL rewriting", "authentication and authorization"),
}


def main():
    given = options(__doc__, model=("none", "as GOSSAMER_MODEL"), seed=(1, "of the draw"))
    rows = []
    for task in (task for task in read_tasks("training") if task.topic in TOPICS.get(task.site, ())):
        wanted = (site := Site(task.site)).wanted(task)
        files = [site.root / site.paths[target] for target in random.Random(given.seed).sample(sorted(wanted), 3)]
        ways = {"words": {"topic": task.topic}, "1 example": {"like": files[0]}, "3 examples": {"like": files}}
        rates = {way: harvest(site, wanted, given.model, **preferences) for way, preferences in ways.items()}
        rows.append({"site": task.site, "topic": task.topic, "pages": len(wanted)} | rates)
    means = {way: mean(row[way] for row in rows) for way in ways}
    table([*rows, {"site": "", "topic": "mean", "pages": ""} | means])
    check({"three examples give two thirds of what words give": means["3 examples"] >= means["words"] * 2 / 3})


if __name__ == "__main__":
    main()
