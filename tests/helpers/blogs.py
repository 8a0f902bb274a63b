"""Small sites for the tests of discovery."""

from gossamer.testing import Response

SENTENCES = {
    "en": "The garden was quiet in the morning, and we walked down to the river to watch the boats go by.",
    "de": "Der Garten war am Morgen still, und wir gingen zum Fluss hinunter, um die Schiffe vorbeifahren zu sehen.",
}


def page(*links, title="Page", text=""):
    anchors = " ".join(f'<a href="{link}">{link}</a>' for link in links)
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><p>{text}</p></main><nav>{anchors}</nav>"


def blog(articles=600, per_page=10):
    """Paginated lists, categories and months, and posts that link to their neighbours."""
    posts = [f"/posts/story-number-{number}" for number in range(articles)]
    categories = {f"/category/topic{k}/": posts[k::6] for k in range(6)}
    months = {f"/{2020 + k // 12}/{k % 12 + 1:02}/": posts[25 * k : 25 * k + 25] for k in range(articles // 25)}
    menu = ["/", "/about", "/contact", *categories, *list(months)[:6]]
    routes = {name: page(*menu, title=name) for name in ("/about", "/contact")}
    for folder, listed in {"/": posts, **categories, **months}.items():
        for number, start in enumerate(range(0, len(listed), per_page), 1):
            older = [f"{folder}page/{number + 1}/"] if start + per_page < len(listed) else []
            path = folder if number == 1 else f"{folder}page/{number}/"
            routes[path] = page(*listed[start : start + per_page], *older, *menu, title=path)
    for number, path in enumerate(posts):
        routes[path] = page(*posts[max(0, number - 1) : number + 2], *menu, title=path, text=SENTENCES["en"])
    return routes


def typed(content_type, body, **headers):
    return Response(200, {"Content-Type": content_type, **headers}, body)


def urlset(*urls):
    return typed("application/xml", "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>")


def index(*urls):
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return typed("application/xml", f"<sitemapindex>{entries}</sitemapindex>")


def rss(*urls):
    items = "".join(f"<item><link>{url}</link></item>" for url in urls)
    return typed("application/rss+xml", f"<rss><channel>{items}</channel></rss>")


def robots(*lines):
    return typed("text/plain", "\n".join(lines))


def visits(site):
    return [target for target in site.targets if target != "/robots.txt"]
