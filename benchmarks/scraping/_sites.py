"""Sites with lists and details: each gives a seed, and the selectors of its entries, its next page and their fields."""

import random
from contextlib import contextmanager
from pathlib import Path

from crawls import GOSSAMER, real_seeds

from gossamer.testing import Server

SCRAPER = Path(__file__).with_name("_scraper.py")
WORDS = "green black oolong leaf garden spring smoky sweet floral malty harvest cup steep mountain".split()  # noqa: SIM905
SHOP_SELECTORS = "h3 a|a.next|td"
_PER_LIST = 20


def command(seed, folder):
    return [GOSSAMER, "scrape", SCRAPER, seed, "-o", folder, "--delay", "0", "--per-host", "8", "-q"]


def shop_server(products):
    """Pages of about 12 kB, with a menu of 60 links."""
    menu = "".join(f'<li class="shelf"><a href="/shelf/{n}">{WORDS[n % len(WORDS)]} {n}</a></li>\n' for n in range(60))

    def answer(request):
        kind, _, number = request.target[1:].partition("/")
        chance, number = random.Random(request.target), int(number or 0)

        def words(count):
            return " ".join(chance.choices(WORDS, k=count))

        if kind == "tea":
            facts = "".join(f"<tr><th>{words(1)}</th><td>{words(2)}</td></tr>" for _ in range(8))
            main = f"<h1>{words(3)}</h1><table>{facts}</table>" + "".join(f"<p>{words(100)}</p>" for _ in range(12))
        else:
            teas = range(number * _PER_LIST, min(products, (number + 1) * _PER_LIST))
            main = "".join(f'<article><h3><a href="/tea/{n}">{words(3)}</a></h3><p>{words(40)}</article>' for n in teas)
            main += f'<a class="next" href="/list/{number + 1}">next</a>' * (teas.stop < products)
        return f"<!doctype html><title>{words(4)}</title><nav><ul>{menu}</ul></nav><main>{main}</main>"

    return Server({"/robots.txt": "User-agent: *\nDisallow: /cart"}, fallback=answer)


@contextmanager
def shop(products):
    with shop_server(products) as site:
        yield site.url(), SHOP_SELECTORS


@contextmanager
def java(_):
    yield real_seeds()[8].replace("index.html", "allclasses-index.html"), ".col-first > a:first-child|a.next|.detail h3"


@contextmanager
def postgres(_):
    yield real_seeds()[1].replace("index.html", "sql-commands.html"), ".refentrytitle a|a.next|dt"


SITES = {"shop": shop, "java": java, "postgres": postgres}
