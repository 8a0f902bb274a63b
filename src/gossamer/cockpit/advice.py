"""What stands in a crawl's way and what to do about it, in plain words."""

from typing import NamedTuple


class Link(NamedTuple):
    label: str
    path: str  # under the campaign's


def _setting(label: str, field: str) -> Link:
    return Link(label, f"edit#crawlSettings.{field}")


LOG_IN = Link("Log in", "edit#login.page")


class Advice(NamedTuple):
    fault: str  # follows a site's name
    remedy: str
    link: Link | None = None


CAUSES = {
    "robots": Advice(
        "forbids crawlers",
        "Its robots.txt asks them to stay out. Ask its owner for permission, and then try again.",
        _setting("It is my site: ignore robots.txt", "ignoreRobots"),
    ),
    "crawl_delay": Advice(
        "asks for very long pauses between requests",
        "Its robots.txt allows too few requests for a crawl. Ask its owner to allow more.",
        _setting("It is my site: ignore robots.txt", "ignoreRobots"),
    ),
    "forbidden": Advice(
        "refuses to show its pages",
        "Open it in your browser. If it is for members, log in. If it only keeps out crawlers, ask its owner.",
        LOG_IN,
    ),
    "login": Advice(
        "asks for a login",
        "If it has a login page, log in here. A password that the browser itself asks for needs the command line.",
        LOG_IN,
    ),
    "wall": Advice(
        "shows a wall in place of its pages",
        "Such walls often lift after a while. A bot check is never solved for you: ask the site's owner.",
        _setting("It is an ordinary page", "notWall"),
    ),
    "not_found": Advice("has no such page", "Check the address for a slip."),
    "rate_limit": Advice(
        "says that it gets too many requests", "Try again later, or more slowly.", _setting("Slow down", "delay")
    ),
    "server_error": Advice("answers with errors of its own", "It may be down or overloaded. Try again later."),
    "dns": Advice(
        "cannot be found by that name", "Check the spelling, and that this computer is connected to the network."
    ),
    "tls": Advice(
        "offers no secure connection that can be trusted",
        "Its certificate may be expired, self-made or for another name, or the address should begin with http://.",
        _setting("I trust it: accept any certificate", "insecure"),
    ),
    "unreachable": Advice("does not answer", "It may be down. If it opens in your browser, try again."),
    "timeout": Advice(
        "takes too long to answer", "It may be overloaded. Try again later.", _setting("Allow more time", "timeout")
    ),
    "private": Advice(
        "is at a private address",
        "Those are fetched only when you name them.",
        _setting("Allow private addresses", "allowPrivate"),
    ),
    "redirects": Advice("redirects without ever reaching a page", "Copy the address at which your browser ends up."),
    "other": Advice("gives no page", "Check the address in your browser."),
}

FAILURES = ("error", "failed", "login", "sitemap", "unchecked", "unread")  # the gaps that a retry may close
# For each kind of gap, the button that closes it, if the workspace has the options for that.
BUTTONS = {
    **dict.fromkeys(("queued", "unfinished", "due"), "Fetch the rest"),
    **dict.fromkeys(("failed", "cut", "wall", "render_failed", "unchecked", "unread", "stale"), "Ask for them again"),
    **dict.fromkeys(("unrendered", "routes", "not_rendered"), "Run them in a browser"),
    **dict.fromkeys(("view", "copy"), "Fetch every view"),
    "deferred": "Lift the limit on requests, and refresh",
    "max_depth": "Crawl to any depth",
    "max_pages_per_host": "Lift the limit for each site",
    "max_bytes": "Allow ten times the size",
    "max_scrolls": "Scroll four times as far",
    "render_timeout": "Allow four times as long",
    "render_post": "Let scripts act with my login",
    "documents": "Read the documents",
    "file": "Store files and images",
    "redirected_seed": "Crawl all of that site",
    "robots": "It is my site: ignore robots.txt",
}
# Where the user has to choose, or can only look.
LINKS = {
    **dict.fromkeys(("view", "copy"), Link("See which", "budget")),
    **dict.fromkeys(("error", "sitemap"), Link("See the audit", "audit")),
    "wall": CAUSES["wall"].link,
    "login": LOG_IN,
    "deferred": Link("Choose a limit", "changes"),
    "max_depth": _setting("Choose a depth", "maxDepth"),
    "max_pages_per_host": _setting("Choose a limit", "maxPagesPerHost"),
    "wait_for": _setting("Change what is waited for", "waitFor"),
    "click": _setting("Change what is clicked", "click"),
    "action": _setting("Follow such links", "followActions"),
    "trap": _setting("Name addresses that are not traps", "notTrap"),
    "out_of_scope": _setting("Go further", "scope"),
    "private": CAUSES["private"].link,
    "filtered": _setting("Change the filters", "exclude"),
}
# By the option that a gap of the audit names.
MORE_CHECKS = {
    "preset": _setting("Turn on more checks", "checkAssets"),
    "check_external": _setting("Check links to other sites", "checkExternal"),
    "allow_private": CAUSES["private"].link,
}
LIMITS = {
    "max_pages": ("its limit of pages", _setting("Raise the limit", "maxPages")),
    "max_total_bytes": ("its download limit", _setting("Raise the limit", "maxTotalBytes")),
    "max_known_urls": ("its limit of known addresses", _setting("Raise the limit", "maxKnownUrls")),
    "end_date": ("its end date", Link("Move the end date", "edit#crawlEndDate")),
}
