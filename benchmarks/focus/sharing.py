"""Two entities and a topic on the Debian handbook: what each finds together, and alone with a third of the budget."""

import re

from crawls import options
from focus._sites import Site
from focus.harvest import crawled
from measure import check, table

from gossamer.page.page import Page

# A page is an entity's if it has the last word of the name, and a topic's if it has the pattern five times.
TRIOS = [
    ("Richard Stallman", "Linus Torvalds", "network", "network"),
    ("Raphaël Hertzog", "Ubuntu", "packages", "packag"),
    ("Ian Murdock", "Microsoft", "security", "secur"),
]


def main():
    given = options(__doc__, budget=(36, "pages for the three together"), by=("words", "words or model"))
    site, way, rows = Site("handbook"), {"by_meaning": given.by == "model"}, []
    texts = {target: Page("http://site.test/", site.body(target)).text for target in site.paths}
    for *entities, topic, pattern in TRIOS:
        together = crawled(site, {"entity": entities, "topic": [topic]}, given.budget, **way)
        subjects = [
            *(("entity", name, name.split()[-1], 1) for name in entities),
            ("topic", topic, f"(?i){pattern}", 5),
        ]
        for kind, name, said, least in subjects:
            wanted = {target for target, text in texts.items() if len(re.findall(said, text)) >= least}
            alone = crawled(site, {kind: [name]}, given.budget // 3, **way)
            found = {"alone": len(wanted.intersection(alone)), "together": len(wanted.intersection(together))}
            rows.append({"subject": name, "pages": len(wanted)} | found)
    table(rows)
    check({f"{row['subject']} keeps four fifths": row["together"] >= 0.8 * row["alone"] for row in rows})


if __name__ == "__main__":
    main()
