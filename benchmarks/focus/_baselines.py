"""What a focused crawl is compared with: two simple orders, and one that knows the whole site."""

import re
from collections import Counter

from focus._simulator import Queue
from focus._stored import ORIGIN


def _in_order_of(priority, site, budget):
    queue = Queue()
    for target in queue.crawl(site.first, budget):
        outline, depth = site.outline(target), queue.depths[target] + 1
        rank = priority(outline)
        for block in outline.blocks:
            for url, (anchor, _) in block.links.items():
                if (link := url.removeprefix(ORIGIN)) in site.paths:
                    known = queue.depths[link] = min(queue.depths.get(link, depth), depth)
                    queue.put(link, max(queue.priorities.get(link, 0), rank(anchor) + 0.001 / (1 + known)))
        yield target


def breadth_first(site, budget):
    return _in_order_of(lambda outline: lambda anchor: 0, site, budget)


def by_keywords(site, topic, budget):
    """Best first, by the share of the topic's words in the anchor, and half that in the linking page."""
    stems = [word[:6].rstrip("s") for word in re.findall(r"\w+", topic.lower()) if word not in ("and", "in", "of")]

    def share(text):
        return sum(map(text.lower().__contains__, stems)) / len(stems)

    def priority(outline):
        own = share(f"{outline.title} {outline.text}") / 2
        return lambda anchor: share(anchor) + own

    return _in_order_of(priority, site, budget)


def most_reachable(site, wanted):
    """How many wanted pages no order can exceed, in as many fetches as there are wanted pages.

    A crawl that ends with n of them has crossed at most len(wanted) - n others. So this is the largest n for which
    n wanted pages lie behind so few crossings. It is a bound: the paths to different pages may cross different ones.
    """
    crossings, level, depth = {}, [site.first], int(site.first not in wanted)
    while level:
        beyond = []
        crossings |= dict.fromkeys(level, depth)
        for target in level:  # wanted pages cost nothing, so they join the level
            for link in site.links(target):
                if link not in crossings:
                    crossings[link] = depth + (link not in wanted)
                    (level if link in wanted else beyond).append(link)
        level, depth = beyond, depth + 1
    behind = Counter(crossings[target] for target in wanted if target in crossings)
    within = ((limit, sum(count for cost, count in behind.items() if cost <= limit)) for limit in behind)
    return max((min(count, len(wanted) - limit) for limit, count in within), default=0)
