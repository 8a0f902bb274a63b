"""Crawls that could cost more than their size: each at one size and at ten times that, in CPU time."""

import random
from contextlib import contextmanager

from crawls import FULL_SPEED, options, scratch_crawl
from faults import article, prose
from measure import check, measure, table

from gossamer.testing import Response, Server

NAMES = ("--resolve", "*.test:127.0.0.1", "--allow-private")


@contextmanager
def blog(posts, *arguments):
    """Posts with previous and next links, which a sitemap lists in no order."""
    paths = [f"/{prose(number, 2).replace(' ', '-')}" for number in range(posts)]
    routes = {path: article(path, *paths[max(at - 1, 0) : at + 2]) for at, path in enumerate(paths)}
    with Server({"/": article("home", paths[0]), **routes}) as site:
        entries = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in random.Random(0).sample(paths, posts))
        site.routes["/sitemap.xml"] = Response(200, {"Content-Type": "application/xml"}, f"<urlset>{entries}</urlset>")
        yield [site.url()], arguments, posts + 1


@contextmanager
def large_robots(hosts):
    """Each host has 30 kB of rules and 20 pages, and they take turns."""
    rules = "User-agent: *\n" + "".join(f"Disallow: /private/{prose(number, 1)}/*?x\n" for number in range(1000))
    pages = {f"/{name}": article(name) for name in prose(0, 19).split()}
    routes = {"/robots.txt": Response(200, {"Content-Type": "text/plain"}, rules), "/": article("home", *pages)}
    with Server(routes | pages) as site:
        yield [f"http://site{number}.test:{site.port}/" for number in range(hosts)], NAMES, 20 * hosts


@contextmanager
def seed_folders(folders):
    """One page is fetched, so the cost is that of taking in the seeds and judging its links."""
    with Server(fallback=article("home", *(f"/other/{number}" for number in range(2000)))) as site:
        yield [site.url(f"/f{number}/") for number in range(folders)], ("--scope", "path", "--max-pages", 1), 1


def cpu_of(case):
    with case as (seeds, arguments, pages):
        times = []
        for _ in range(3):
            with scratch_crawl(seeds) as crawl:
                times.append(measure(crawl.command(*FULL_SPEED, "--workers", 1, "--shards", 1, *arguments)).cpu)
                assert crawl.status()["pages"] == pages
        return min(times)


def main():
    size = options(__doc__, size=(1.0, "a factor on every size")).size
    cases = {
        "posts": (2000, blog),
        "posts, --sitemaps": (2000, lambda posts: blog(posts, "--sitemaps")),
        "hosts with a large robots.txt": (90, large_robots),
        "seed folders, --scope path": (8000, seed_folders),
    }
    rows = {}
    for name, (count, case) in cases.items():
        small, large = (cpu_of(case(round(count * size * factor))) for factor in (1, 10))
        rows[name] = {"of": name, "count": round(count * size), "CPU s": small, "at ten times": large}
    table(list(rows.values()))
    ratio = max(rows["posts, --sitemaps"][key] / rows["posts"][key] for key in ("CPU s", "at ten times"))
    check(
        {
            f"--sitemaps costs under 1.5 times a plain crawl ({ratio:.2f})": ratio < 1.5,
            "ten times the size costs under 13 times as much": all(
                row["at ten times"] < 13 * row["CPU s"] for row in rows.values()
            ),
        }
    )


if __name__ == "__main__":
    main()
