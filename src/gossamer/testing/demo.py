"""A small site about tea, with one of each common finding planted in it."""

import re

from gossamer.testing.messages import Request, Response
from gossamer.testing.server import NOT_FOUND, Server

# Path: title and text. [Words](target) is a link, and a line that starts with "# " is a heading with an anchor.
PAGES = {
    "/": (
        "The Tea Almanac",
        """<img src="/cup.svg" alt="A cup of tea" width="96" height="96">
        Every true tea comes from the leaves of one plant, Camellia sinensis. What happens in the hours after picking
        decides whether those leaves become [green](/teas/green), [oolong](/teas/oolong) or [black](/teas/black).

        Start with the [guide to brewing](/brewing), read a [short history](/history), or see what is on in the
        [tasting calendar](/calendar?year=2025). Members can open the [cellar book](/members/cellar).""",
    ),
    "/teas/": (
        "Kinds of tea",
        """Teas are sorted by how far the leaf is allowed to oxidise. From the lightest to the darkest they are
        [white](/teas/white), [green](/teas/green), [oolong](/teas/oolong) and [black](/teas/black).

        [Pu-erh](/teas/pu-erh) stands apart, because microbes go on changing it for years. Infusions of other plants
        are [tisanes](/teas/tisanes).""",
    ),
    "/teas/white": (
        "White tea",
        """White tea is handled least. Young buds wither in the open air for a few days and are then dried, with no
        rolling at all. The silver down on the buds gives the tea its name.

        The cup is pale and sweet, with a scent of hay and melon. It forgives a [long steep](/brewing#time).""",
    ),
    "/teas/green": (
        "Green tea",
        """Heat keeps green tea green. Soon after picking, the leaves are steamed, as in Japan, or tossed in a hot pan,
        as in China, which stops the enzymes that would turn them brown.

        Boiling water makes it bitter, so mind the [temperature](/brewing#temperature). Ground to a powder, shaded
        leaves become [matcha](/teas/matcha).""",
    ),
    "/teas/matcha": (
        "Matcha",
        """Bushes grown for matcha spend their last weeks under shade. The dried leaf is stripped of its veins and
        milled between stones into a very fine powder.

        You drink the whole leaf, beaten into a froth with a bamboo whisk. It fades faster than any other
        [green tea](/teas/green), so [store it well](/storage).""",
    ),
    "/teas/oolong": (
        "Oolong tea",
        """Oolong lies between [green](/teas/green) and [black](/teas/black). The maker shakes the leaves to bruise
        their edges, lets them darken a little, and fires them when the scent is right.

        Light ones smell of flowers and dark ones of toast. Both give many infusions from a
        [small clay pot](/brewing#teapots).""",
    ),
    "/teas/black": (
        "Black tea",
        """For black tea the leaves are withered, rolled and left to oxidise fully before drying. Assam is malty and
        takes milk well; Darjeeling is lighter and is best drunk plain.

        It keeps its flavour on long voyages, which explains much of its [history](/history). Use
        [water at a full boil](/brewing#temperature).""",
    ),
    "/teas/pu-erh": (
        "Pu-erh tea",
        """Pu-erh comes from Yunnan, where sun-dried leaves are steamed and pressed into cakes. The raw kind mellows
        over decades; the ripe kind is fermented in damp heaps for some weeks.

        Rinse the leaves once before [brewing](/how-to-brew), and give the cake a little air in [storage](/storage).""",
    ),
    "/brewing": (
        "How to brew tea",
        """Use fresh water and about two grams of leaf for each cup. Give the leaves room to open.

        # Temperature

        [Green tea](/teas/green) likes water at 70 to 80 degrees, [oolong](/teas/oolong) about 90, and
        [black tea](/teas/black) a full boil.

        # Time

        Begin with two minutes and taste. For a stronger cup add leaf, not time. Keep a
        [copy for printing](/brewing?print=1) by the kettle.""",
    ),
    "/history": (
        "A short history of tea",
        """Tea was a medicine in China long before it was a daily drink. Monks carried it to Japan, caravans to Tibet
        and Russia, and Dutch ships to Europe in the seventeenth century.

        Plantations in India and Ceylon later made [black tea](/teas/black) cheap enough for every kitchen.""",
    ),
    "/storage": (
        "Storing tea",
        """Light, heat, damp and strong smells all spoil tea. Keep it in a closed tin, away from the stove and the
        spice rack, and buy no more than you will drink in a year. Only [pu-erh](/teas/pu-erh) wants to breathe.""",
    ),
    "/glossary": (
        "Words for tasting",
        """A brisk tea is lively on the tongue, and a flat one is not. The liquor is the drink itself, a flush is one
        season of new growth, and tippy leaf has many golden buds. Only the sitemap leads to this page.""",
    ),
}
CUP = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#2f6f4f" stroke-width="1.5">'
    '<path d="M4 10h13v4a6 6 0 0 1-13 0zM17 11h2a2 2 0 0 1 0 5h-3M8 3v4M13 3v4"/></svg>'
)
STYLE = "body{font:18px/1.6 Georgia,serif;max-width:38em;margin:2em auto;padding:0 1em;color:#223}a{color:#2f6f4f}"


def _block(text: str) -> str:
    if text.startswith("# "):
        return f'<h2 id="{text[2:].lower()}">{text[2:]}</h2>'
    return "<p>" + re.sub(r"\[(.+?)\]\((.+?)\)", r'<a href="\2">\1</a>', text) + "</p>"


def _page(title: str, text: str) -> str:
    blocks = "\n".join(_block(" ".join(block.split())) for block in text.split("\n\n"))
    return (
        f'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f'<meta name="description" content="{title}, for people who drink it.">\n'
        '<link rel="stylesheet" href="/style.css">\n</head>\n<body>\n'
        '<nav><a href="/">Home</a> · <a href="/teas/">Teas</a> · <a href="/brewing">Brewing</a></nav>\n'
        f"<main>\n<h1>{title}</h1>\n{blocks}\n</main>\n</body>\n</html>\n"
    )


def _calendar(request: Request) -> str | Response:
    if not (match := re.fullmatch(r"/calendar\?year=(-?\d{1,9})", request.target)):
        return NOT_FOUND
    year = int(match[1])
    links = f"[Earlier](/calendar?year={year - 1}) or [later](/calendar?year={year + 1})."
    return _page(f"Tastings in {year}", f"Nothing is planned for {year}. {links}")


def demo_site(port: int = 0) -> Server:
    """The site that `gossamer demo` crawls. Use it as `with demo_site() as site`."""
    site = Server({path: _page(*page) for path, page in PAGES.items()}, fallback=_calendar, port=port)
    entries = "".join(f"<url><loc>{site.url(path)}</loc></url>\n" for path in PAGES)
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>\n'
    robots = f"User-agent: *\nDisallow: /members/\n\nSitemap: {site.url('/sitemap.xml')}\n"
    site.routes |= {
        "/brewing?print=1": site.routes["/brewing"],
        "/how-to-brew": Response(301, {"Location": "/brewing"}),
        "/members/cellar": _page("The cellar book", "Crawlers are asked to stay out of this page."),
        "/cup.svg": Response(200, {"Content-Type": "image/svg+xml"}, CUP),
        "/style.css": Response(200, {"Content-Type": "text/css"}, STYLE),
        "/robots.txt": Response(200, {"Content-Type": "text/plain"}, robots),
        "/sitemap.xml": Response(200, {"Content-Type": "application/xml"}, sitemap),
    }
    return site
