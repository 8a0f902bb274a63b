"""URLs that give a crawler an error on purpose, and are no fault of the page that names them."""

import re

_PLACEHOLDER = re.compile(r"https?://(?:[^/]*\.)?example\.(?:com|net|org)(?::\d+)?/")  # reserved by RFC 2606
_SERVICES = re.compile(
    r"/cdn-cgi/(?!image)"  # Cloudflare's own: a script rewrites them, they are bait, or only its edge has them
    r"|/(?:xmlrpc|wp-comments-post|wp-trackback)\.php$"  # they take only POST
    r"|[?&]redlink=1(?:&|$)"  # a wiki's invitation to write the page
    r"|[/=]Special:(?:RecentChanges|WhatLinksHere|Contributions)"  # MediaWiki's lists answer 404 while they are empty
)


def fails_by_design(url: str, *, is_outside: bool = False) -> bool:
    return bool(_SERVICES.search(url) or (is_outside and _PLACEHOLDER.match(url)))
