"""Random edits, noise and outages over several rounds: `diff` lists exactly the edits, and every round stays."""

import os

import pytest
from archive_sites import crawl
from changing_site import EDITS, OUTAGES, ChangingSite

import gossamer
from gossamer.testing import Server

SEEDS = range(int(os.environ.get("GOSSAMER_TEST_SEEDS", 4)))


class Story:
    """Plays a round's events on the site. An edit is owed to the first round that can see it."""

    def __init__(self, site):
        self.site, self.random = site, site.random
        self.owed = {}  # path: change and kinds
        self.unlinked, self.was_down = set(), False

    def owe(self, path, change, kind=None):
        self.owed.setdefault(path, (change, set()))[1].update([kind] if kind else [])

    def articles(self):
        linked = [path for page in self.site.pages.values() for path in page.children if "." in path]
        return [path for path in linked if path not in self.owed and not self.site.pages[path].moved_to]

    def play(self):
        """Returns the rows that the round must give."""
        site, random = self.site, self.random
        site.down = {}
        for path in random.sample(self.articles(), 3):
            for kind in random.sample(EDITS, random.choice((1, 1, 2))):
                self.owe(path, "changed", site.edit(path, kind))
        touched = self.restructure(random.choice(("add", "delete", "unlink", "move", None)))
        is_outage = random.random() < 0.5
        if is_outage:
            linked = ["/", *(path for page in site.pages.values() for path in page.children)]
            paths = [path for path in linked if path not in touched and not site.pages[path].moved_to]
            site.down = {path: random.choice(sorted(OUTAGES)) for path in random.sample(paths, 2)}
        elif random.random() < 0.5 and not self.was_down:
            site.menu += 1
            self.owe("template", "changed", "side")
        self.was_down = is_outage
        rows = {path: self.owed.pop(path) for path in list(self.owed) if path not in site.down}
        if all("." in path for path in site.down):  # no list is down
            rows |= {path: ("removed", set()) for path in self.unlinked}
            self.unlinked.clear()
        return rows

    def restructure(self, event):
        site, path = self.site, self.random.choice(self.articles())
        section = path.rpartition("/")[0] + "/"
        if event is None or section in self.owed:
            return set()
        if event == "move":
            site.pages[path].moved_to = section
            self.owe(path, "changed", "redirect")
            return {path}
        self.owe(section, "changed", "entry")
        if event == "add":
            self.owe(path := site.add(section), "added")
        else:
            site.pages[section].children.remove(path)
            if event == "delete":
                del site.pages[path]
                self.owe(path, "removed")
            else:
                self.unlinked.add(path)
        return {section, path}


def listed(changes, origin):
    rows = {"template" if row["pages"] else row["url"].removeprefix(origin): row for row in changes}
    return {path: (row["change"], set(row["what"]) - {"template"}) for path, row in rows.items()}


def seen(crawl):
    """What must not depend on when, or in how many rounds, the site was crawled."""
    pages = {row["url"]: (row["depth"], row["title"], row["noindex"]) for row in crawl.pages()}
    return pages, sorted(crawl.graph()), {row["url"] for row in crawl.search("kiln", None)} <= pages.keys()


def kept(crawl):
    return (
        list(crawl.pages(all=True)),
        sorted(crawl.graph()),
        crawl.status().gaps,
        [host["pages"] for host in crawl.hosts()],
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_diff_lists_exactly_the_edits(seed, tmp_path):
    site = ChangingSite(seed, articles=5)
    story = Story(site)
    with Server(fallback=site.answer) as server:
        watched = crawl(server.url(), tmp_path / "watched", retries=0, per_host=4, adaptive_delay=False)
        states = [kept(watched)]
        for number in range(2, 7):
            expected, had = story.play(), {row["url"]: row["sha1"] for row in watched.pages()}
            changes = watched.refresh().diff()
            assert listed(changes, server.origin) == expected, f"round {number}, with {site.down}: {list(changes)}"
            assert changes.not_compared == sum(server.url(path) in had for path in site.down)
            now = {row["url"]: row["sha1"] for row in watched.pages()}
            assert all(now.get(server.url(path)) == had.get(server.url(path)) for path in site.down)
            if not site.down:
                assert watched.status().complete
                assert seen(watched) == seen(crawl(server.url(), tmp_path / f"fresh-{number}", per_host=4))
            states.append(kept(watched))
    assert [kept(gossamer.open(watched.path, round=number)) for number in range(1, 7)] == states
    assert watched.verify().ok
