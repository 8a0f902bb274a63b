"""Two entities and a topic on the Debian handbook: what each finds together, and alone with a third of the budget."""

import random
import re

from crawls import options
from focus._stored import StoredSite
from focus.harvest import crawled, simulated
from measure import check, table

from gossamer.page.page import Page

# A page is an entity's if it has the pattern, and a topic's if it has it five times.
PEOPLE = ("Richard Stallman", "Ian Murdock", "Raphaël Hertzog", "Linus Torvalds", "Roland Mas")
ENTITIES = {name: rf"\b{name.split()[-1]}\b" for name in PEOPLE}
ENTITIES |= {name: name for name in ("Ubuntu", "Microsoft", "Red Hat", "Free Software Foundation")}
TOPICS = {"network services": "(?i)network", "security": "(?i)secur", "packages": "(?i)packag"}
TOPICS |= {"virtualization": "(?i)virtual", "desktop": "(?i)desktop", "kernel": "(?i)kernel"}


def main():
    given = options(
        __doc__,
        trios=(30, "drawn at random, each with a budget of 30, 45 or 60"),
        seed=(2, "of the draw"),
        by=("words", "words or model"),
        crawls=("real", "real or simulated"),
    )
    site, chance, rows = StoredSite("handbook"), random.Random(given.seed), []
    texts = {target: Page("http://site.test/", site.body(target)).text for target in site.paths}

    def crawl(budget, **preferences):
        way = {"real": crawled, "simulated": simulated}[given.crawls]
        return set(way(site, preferences, budget, by_meaning=given.by == "model"))

    for _ in range(given.trios):
        entities, topic = chance.sample(list(ENTITIES), 2), chance.choice(list(TOPICS))
        together = crawl(budget := chance.choice([30, 45, 60]), entity=entities, topic=[topic])
        subjects = [*(("entity", name, ENTITIES[name], 1) for name in entities), ("topic", topic, TOPICS[topic], 5)]
        for kind, name, said, least in subjects:
            wanted = {target for target, text in texts.items() if len(re.findall(said, text)) >= least}
            found = {"alone": len(wanted & crawl(budget // 3, **{kind: [name]})), "together": len(wanted & together)}
            rows.append({"subject": name, "budget": budget, "pages": len(wanted)} | found)
    short = [row for row in rows if row["together"] < 0.8 * row["alone"]]
    totals = {name: sum(row[name] for row in rows) for name in ("pages", "alone", "together")}
    table([*short, {"subject": f"all {len(rows)}", "budget": ""} | totals])
    check({"each subject keeps four fifths": not short})


if __name__ == "__main__":
    main()
