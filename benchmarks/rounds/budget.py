"""A budget of a tenth on a site whose pages change at very different rates, against visiting them in turn."""

import math
import random
import tempfile

from archive_sites import article, crawl, tagged
from crawls import options
from measure import check, table

from gossamer.testing import Server

# Each gives a page its chance to change in a round. Nothing but its history tells of that: no date, and no place.
SITES = {
    "a tenth daily, the rest rarely": lambda lot: 0.9 if lot.random() < 0.1 else 0.01,
    "three speeds": lambda lot: lot.choices((0.8, 0.1, 0.005), (5, 15, 80))[0],
    "rates from 1 to 1/10,000": lambda lot: -math.expm1(-(10 ** lot.uniform(-4, 0))),
    "rates from 1 to 1/100": lambda lot: -math.expm1(-(10 ** lot.uniform(-2, 0))),
}


def trial(chance, pages, rounds, seed):
    """A change is caught when a visit finds the page edited since the last one."""
    lot = random.Random(seed)
    chances = {f"/{number}": chance(lot) for number in range(pages - 1)}
    paths, budget = ["/", *chances], pages // 10
    versions, seen_in_turn, last_asked = (dict.fromkeys(paths, 0) for _ in range(3))
    informed, known_at = dict.fromkeys(chances, 0), dict.fromkeys(chances, 0)  # by one who is told every rate
    caught = in_turn = at_best = longest = 0
    routes = {path: tagged(article(path)) for path in chances} | {"/": tagged(article("home", *chances))}
    with Server(routes) as site, tempfile.TemporaryDirectory() as folder:
        watched = crawl(site.url(), folder, per_host=8)
        for number in range(1, rounds + 1):
            for path in (path for path, chance in chances.items() if lot.random() < chance):
                versions[path] += 1
                site.routes[path] = tagged(article(f"{path} in its version {versions[path]}"))
            for path in (paths[turn % pages] for turn in range((number - 1) * budget, number * budget)):
                in_turn, seen_in_turn[path] = in_turn + (seen_in_turn[path] != versions[path]), versions[path]
            for path in sorted(chances, key=lambda path: (1 - chances[path]) ** (number - known_at[path]))[:budget]:
                at_best += informed[path] != versions[path]
                informed[path], known_at[path] = versions[path], number
            before = len(site.requests)
            caught += len(list(watched.refresh(budget=budget).diff()))
            asked = [target for target in site.targets[before:] if target != "/robots.txt"]
            assert len(asked) <= budget
            longest = max(longest, number - min(last_asked.values()))
            last_asked |= dict.fromkeys(asked, number)
    return {
        "caught": caught,
        "in turn": in_turn,
        "ratio": caught / in_turn,
        "if told": at_best / in_turn,
        "longest wait": longest,
    }


def main():
    given = options(__doc__, size=(300, "pages"), rounds=(60, "refreshes"), seed=(1, "of the rates and the changes"))
    rows = [{"site": name} | trial(chance, given.size, given.rounds, given.seed) for name, chance in SITES.items()]
    table(rows)
    check({f"{row['site']}: twice the changes": row["ratio"] >= 2 for row in rows})


if __name__ == "__main__":
    main()
