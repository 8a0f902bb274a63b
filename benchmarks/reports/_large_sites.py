"""Sites that are large in one way each: by one page, by a sitemap, or by many pages with the same fault."""

import gzip

from blogs import robots, typed, urlset

# A start, a piece that is repeated with a number, and an end.
PAGES = {
    "table": ("<table>", "<tr><td>{n}<td>a<td>b<td>c<td>d", "</table>"),
    "one row": ("<table><tr>", "<td>{n}", "</table>"),
    "wide cells": ("<table>", "<tr><td colspan=1000 rowspan=9>{n}<td>b", "</table>"),
    "small tables": ("", "<table><tr><td>{n}<td>a<tr><td>b<td>c</table>", ""),
    "paragraphs": ("", "<p>The garden number w{n} was quiet, and we walked down to the river.</p>\n", ""),
    "one paragraph": ("<p>", "word{n} <b>and</b> ", ""),
    "one word": ("<p>", "x{n}", ""),
    "code": ("<pre>", "<span class=k>let</span> x{n} = 1;\n", "</pre>"),
    "headings": ("", "<h2 id=h{n}>Part {n}</h2><p>Some text.", ""),
    "links": ("<ul>", "<li><a href=#p{n} id=p{n}>Part {n}</a>", "</ul>"),
    "distinct links": ("", "<p><a href=/closed/{n}>Part {n}</a>" + " of the garden" * 12, ""),
    "hidden links": ("", "<div style='display:none'><a rel=nofollow href=#p>casino {n}</a></div>", ""),
    "menus": ("", "<nav><a href=/>Home {n}</a></nav><p>Text {n}.", ""),
    "pictures": ("", "<img src=data:image/png;base64,{n} alt=a>", ""),
    "nesting": ("", "<div>level {n} ", ""),
    "open formatting": ("", "<p><b><i><font color=c{n}>text", ""),
    "faults": ("", "<p id=a x=1 x=2>&bad{n}; <</i>", ""),
    "head": ("", "<meta name=m{n} content=c><link rel=next href=#{n}>", ""),
    "style sheet": ("<style>", ".c{n}{{display:none;background:url(#b)}}", "</style><p>Text."),
}
_PROSE = " ".join(f"The garden w{n} was quiet." for n in range(60))
CROWDS = {
    "copies": f"<title>Same</title><p>{_PROSE}",
    "near copies": f"<title>Same</title><p>{_PROSE} Number w{{n}}x.",
    "broken anchors": "<title>{n}</title><p>Page w{n}. <a href=/#no{n}>a</a> <a href=/gone>b</a> "
    "<a href=/p/x{next}.html>c</a>",
}
SHAPES = [*PAGES, "sitemap", *CROWDS]
_BYTES_A_PAGE = 2000


def large_site(shape, size):
    """Routes for a `Server`. robots.txt forbids /closed, so URLs there are only noted."""
    routes = {"/robots.txt": robots("User-agent: *", "Disallow: /closed")}
    if shape in PAGES:
        return routes | {"/": typed("text/html", large_page(shape, size))}
    if shape == "sitemap":
        listed = urlset(*(f"/closed/{n:065}" for n in range(size // 100))).body.encode()
        return routes | {"/": "<p>The garden.", "/sitemap.xml.gz": typed("application/gzip", gzip.compress(listed))}
    crowd = {f"/p/x{n}.html": CROWDS[shape].format(n=n, next=n + 1) for n in range(size // _BYTES_A_PAGE)}
    return routes | crowd | {"/": "".join(f"<a href={path}>on</a>" for path in crowd)}


def large_page(shape, size):
    start, piece, end = PAGES[shape]
    pieces, length = [f"<!doctype html><meta charset=utf-8><title>{shape}</title>{start}"], 0
    while length < size:
        pieces.append(piece.format(n=len(pieces)))
        length += len(pieces[-1])
    return "".join([*pieces, end]).encode()
