"""Pages that scripts build, and what a crawl's browser made of them."""

from gossamer.testing import Response


def script(source, **headers):
    return Response(200, {"Content-Type": "text/javascript"} | headers, source)


def running(source):
    """A shell that runs this as an async function, and then shows what it returns and a link to itself."""
    show = "then(text => { document.body.innerHTML = `<p>${text}</p><a href=''>again</a>`; })"
    attempt = "const attempt = (...request) => fetch(...request).then(answer => answer.text(), () => 'denied');"
    return f"<!doctype html><body><script>{attempt} (async () => {{ {source} }})().{show}</script>"


def shown(crawl, url):
    return crawl.crawl.body(url).decode().rpartition("<p>")[2].partition("</p>")[0]


def gaps(crawl):
    return {gap.kind: gap.count for gap in crawl.crawl.status().gaps}
