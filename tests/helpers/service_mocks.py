"""Mastodon, Hacker News and Wikimedia on loopback, with the paging, limits and quirks of their docs and source."""

import difflib
import json
import operator
import re
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote, urlsplit

from gossamer.testing import Response, Server


def as_json(document, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(status, {"Content-Type": "application/json", **named}, json.dumps(document))


def query_of(request):
    return dict(parse_qsl(urlsplit(request.target).query))


def second_of(id):
    return (int(id) >> 16) // 1000


class Mastodon(Server):
    """While `is_down()` is true its search finds nothing, as when Elasticsearch cannot be reached."""

    def __init__(self, *, token=None, allowance=300, window=300):
        super().__init__(fallback=self.answer)
        self.statuses, self.token, self.refusals = [], token, 0
        self.allowance, self.window, self.used, self.reset = allowance, window, 0, 0
        self.clock, self.is_down = (10**17 >> 16) - 1500, lambda: False  # ids soon cross from 17 digits to 18

    def publish(self, tag, count=1, link=None, apart=300):
        """`apart` is in milliseconds, which an id holds above its lowest 16 bits."""
        for _ in range(count):
            self.clock += apart
            id = str(self.clock << 16)
            anchor = f'<a href="{link}">link</a>' if link else ""
            hashtag = f'<a href="{self.origin}/tags/{tag}" class="mention hashtag" rel="tag">#<span>{tag}</span></a>'
            status = {
                "id": id,
                "uri": f"{self.origin}/statuses/{id}",
                "url": f"{self.origin}/@someone/{id}",
                "created_at": "2031-03-14T10:00:00.000Z",
                "content": f"<p>Status {id} &amp; more</p><p>{hashtag} {anchor}</p>",
                "account": {"acct": "someone"},
                "tags": [{"name": tag.lower()}],
                "language": "en",
                "card": None,
                "reblog": None,
            }
            self.statuses.append(status)

    def answer(self, request):
        if time.time() >= self.reset:
            self.used, self.reset = 0, time.time() + self.window
        self.used += 1
        limits = {
            "X-RateLimit-Limit": str(self.allowance),
            "X-RateLimit-Remaining": str(max(0, self.allowance - self.used)),
            "X-RateLimit-Reset": datetime.fromtimestamp(self.reset, UTC).isoformat().replace("+00:00", "Z"),
        }
        if self.used > self.allowance:
            self.refusals += 1
            return as_json({"error": "Too many requests"}, 429, **limits)
        if self.token and request.headers.get("authorization") != f"Bearer {self.token}":
            return as_json({"error": "This method requires an authenticated user"}, 401)
        path, query = unquote(urlsplit(request.target).path), query_of(request)
        limit = min(40, int(query.get("limit", 20)))
        place = second_of if path == "/api/v2/search" else int
        above, below = place(query.get("min_id", query.get("since_id", 0))), place(query.get("max_id", 10**19))
        found = [status for status in self.statuses if above < place(status["id"]) < below]
        found.sort(key=lambda status: -int(status["id"]))
        if path == "/api/v2/search":
            found = [s for s in found if query["q"] in s["content"]] if self.token and not self.is_down() else []
            page = found[int(query.get("offset", 0)) :][:limit]
            return as_json({"accounts": [], "hashtags": [], "statuses": page}, **limits)
        tag = {"name": path.removeprefix("/api/v1/timelines/tag/").lower()}
        if not any(tag in status["tags"] for status in self.statuses):
            return as_json({"error": "Record not found"}, 404)
        found = [status for status in found if tag in status["tags"]]
        page = found[-limit:] if "min_id" in query else found[:limit]
        if page:
            base = f"{self.origin}{urlsplit(request.target).path}?limit={limit}"
            limits["Link"] = (
                f'<{base}&max_id={page[-1]["id"]}>; rel="next", <{base}&min_id={page[0]["id"]}>; rel="prev"'
            )
        return as_json(page, **limits)


class HackerNews(Server):
    COMPARISONS = (("<=", operator.le), (">=", operator.ge), ("<", operator.lt), (">", operator.gt))

    def __init__(self):
        super().__init__(fallback=self.answer)
        self.items, self.is_down = [], lambda: False

    def publish(self, title, at, **fields):
        self.items.append({"objectID": str(len(self.items)), "title": title, "created_at_i": at, **fields})

    @staticmethod
    def finds(item, query):
        """By the start of any word of any field, and unless that is turned off, despite a typo."""
        words = re.findall(r"[\w+#]+", " ".join(map(str, item.values())).lower())
        is_tolerant = query.get("typoTolerance") != "false"
        return all(
            any(word.startswith(term) for word in words) or (is_tolerant and difflib.get_close_matches(term, words))
            for term in re.findall(r"[\w+#]+", query["query"].lower())
        )

    def answer(self, request):
        assert urlsplit(request.target).path == "/api/v1/search_by_date"
        query = query_of(request)
        hits = [item for item in self.items if self.finds(item, query) and not self.is_down()]
        for sign, bound in re.findall(r"created_at_i([<>]=?)(\d+)", query.get("numericFilters", "")):
            hits = [hit for hit in hits if dict(self.COMPARISONS)[sign](hit["created_at_i"], int(bound))]
        size, page = min(1000, int(query.get("hitsPerPage", 20))), int(query.get("page", 0))
        if page * size >= 1000:
            return as_json({"hits": [], "nbHits": 0, "nbPages": 0, "message": "you can only fetch the 1000 hits"})
        reachable = sorted(hits, key=lambda hit: -hit["created_at_i"])[:1000]
        pages = -(-len(reachable) // size)
        return as_json({"hits": reachable[page * size :][:size], "nbHits": len(hits), "nbPages": pages, "page": page})


class Wikimedia(Server):
    """A wiki that turns away every other request whose User-Agent has no contact."""

    def __init__(self):
        super().__init__(fallback=self.answer)
        self.refusals = 0

    def answer(self, request):
        if len(self.requests) % 2 and not re.search(r"\S@\S|https?://", request.headers["user-agent"]):
            self.refusals += 1
            return Response(429, {"Retry-After": "0"}, "Too many requests")
        if not request.target.startswith("/api.php"):
            return "<title>Tea</title><p>Tea is a drink.</p>"
        return as_json({"query": {"pages": [{"pageid": 1, "title": "Tea", "fullurl": self.url("/wiki/Tea")}]}})
