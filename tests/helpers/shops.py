"""A small shop, and a scraper for it."""

from gossamer.testing import Response


def shop(lists=3, each=4):
    routes = {}
    for number in range(lists):
        products = range(number * each, (number + 1) * each)
        links = "".join(f'<h2><a href="/p/{n}">{name_of(n)}</a></h2>' for n in products)
        onward = f'<a class="next" href="/list/{number + 1}">next</a>' * (number + 1 < lists)
        routes[f"/list/{number}" if number else "/"] = (
            f'<title>List {number}</title><a href="/about">us</a>{links}{onward}'
        )
        for n in products:
            routes[f"/p/{n}"] = (
                f'<title>{name_of(n)}</title><h1>{name_of(n)}</h1><b>{n}</b><a href="/p/{n}/reviews">more</a>'
            )
    return routes


def name_of(number):
    return "Tea " + "".join(chr(ord("a") + int(digit)) for digit in str(number))


def products(count=12):
    return [{"listed": name_of(n), "price": n} for n in range(count)]


def listing(page):
    for link in page.document.select("h2 a"):
        yield page.follow(link.attr("href"), detail, listed=link.text)
    for url in page.links_in("a.next"):
        yield page.follow(url, listing)


async def detail(page):
    yield {"listed": page.data["listed"], "price": int(page.document.select_one("b").text)}


def by_price(items):
    return sorted(items, key=lambda item: item["price"])


def as_json(body, **headers):
    return Response(200, {"Content-Type": "application/json", **headers}, body)
