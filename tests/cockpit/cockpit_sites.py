"""Sites for the cockpit to crawl."""

from html import escape
from urllib.parse import quote

MARKUP = """"'><img src=x onerror=window.ran=1><script>window.ran=1</script>"""


def page(title, *links, text=""):
    anchors = "".join(f'<li><a href="{escape(href)}">{escape(label)}</a></li>' for href, label in links)
    body = f"<h1>{escape(title)}</h1><p>{escape(text)}</p><ul>{anchors}</ul>"
    return f"<!doctype html><html lang=en><title>{escape(title)}</title><main>{body}</main>"


def marked_up_site():
    """Markup in a title, a text, link texts and URLs, and a script that would run if the page did."""
    odd = "/odd?" + quote(MARKUP)
    links = [(odd, MARKUP), (f"/gone/{MARKUP}", MARKUP), (f"http://[{MARKUP}", MARKUP), (f"/#{MARKUP}", MARKUP)]
    return {
        "/": page(MARKUP, *links, text=f"The teapot is warm and the water is ready {MARKUP}")
        + "<script>ran=1</script>",
        odd: page(f"Odd {MARKUP}", ("/", MARKUP), text="Another teapot stands on the shelf."),
    }
