"""The sections in which options stand, in the form and in the help."""

from typing import NamedTuple


class Section(NamedTuple):
    heading: str  # in the help, where several sections may share one
    title: str = ""  # in the form
    about: str = ""
    unset: str = ""  # what an empty field means


START = Section("What to crawl", "Where to start", "The crawl follows links from these pages.")
FOCUS = Section(
    "Focus",
    "What to look for",
    "Promising links are followed first. A weight runs from 0 to 1, and is 1 if left empty.",
)
FINER = Section(
    "Focus", "Finer preferences", "Give counter-examples, favour addresses or kinds of site, drop weak links."
)
SCHEDULE = Section("Campaign", "Schedule", "Start later, stop on a day, or keep looking for changes.")
SEARCHES = Section(
    "Campaign", "Keyword searches", "Search social media, wikis and feeds, keep the posts, and crawl what they link to."
)
SCOPE = Section(
    "What to crawl",
    "Scope",
    "Widen or narrow what may be fetched. One entry a line: plain text, with * as a wildcard, or re: and a regex.",
)
GATHER = Section(
    "What to gather",
    "What to gather",
    "For an archive, store images and files. For a thorough audit, turn on the checks.",
)
LIMITS = Section("Limits", "Limits", "Sizes and times may carry a unit, as in 5 GB or 2 h.", unset="no limit")
POLITENESS = Section(
    "Politeness and safety", "Politeness and safety", "The defaults are kind to sites. Go faster only on your own."
)
IDENTIFIERS = Section(
    "Campaign", "Identifiers", "For exchanging specs with other systems. Left empty, they are made for you."
)
RUN = Section("This run")
NETWORK = Section("Network and logins")

IN_FORM = (START, FOCUS, FINER, SCHEDULE, SEARCHES, SCOPE, GATHER, LIMITS, POLITENESS, IDENTIFIERS)
HEADINGS = [section.heading for section in (SCOPE, GATHER, LIMITS, POLITENESS, FOCUS, SCHEDULE, RUN, NETWORK)]
