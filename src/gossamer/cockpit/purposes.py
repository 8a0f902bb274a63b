"""What people come to do: each purpose picks a crawl's options, and the view that has its answer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gossamer.spec.lists import addresses_in
from gossamer.spec.types import is_web_address

INTERVALS = {"1 h": "every hour", "1 day": "every day", "1 week": "every week"}
TOPIC_PAGES = 1000


class Purpose(NamedTuple):
    label: str
    about: str
    answer: str  # under the campaign's address
    options: Mapping[str, Any]


PURPOSES = {
    "": Purpose("Just crawl it", "Fetch its pages, and decide later.", "", {}),
    "check": Purpose("Check a site", "Broken links and images, titles, sitemaps.", "/audit", {"preset": "audit"}),
    "text": Purpose(
        "Collect its text", "Pages and documents, to read or download.", "/downloads#text-corpus", {"preset": "corpus"}
    ),
    "archive": Purpose(
        "Archive it", "With its images, styles and files.", "/downloads#web-archive", {"preset": "archive"}
    ),
    "watch": Purpose("Watch it for changes", "Look again and again, and compare.", "/changes", {"sitemaps": True}),
    "topic": Purpose(
        "Follow a topic",
        f"The likeliest pages first, up to {TOPIC_PAGES:,}.",
        "/pages?sort=score",
        {"max_pages": TOPIC_PAGES},
    ),
}


def options_for(purpose: str, every: str, topic: str, *, anywhere: bool) -> dict[str, Any]:
    """A topic may be the address of a page that shows it."""
    options = dict(PURPOSES[purpose].options)
    if purpose == "watch":
        options["refresh_every"] = every
    if purpose == "topic":
        options["scope"] = "web" if anywhere else None
        if is_web_address(topic):
            options["like"] = [{"source": url} for url in addresses_in(topic)]
        else:
            options["topic"] = [{"topicIdentifier": each} for each in topic.split(";") if each.strip()]
    return options
