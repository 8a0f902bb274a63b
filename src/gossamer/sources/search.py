"""One source's searches: when a round is due, what to ask next, and what to make of each answer. No I/O."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from gossamer.sources.base import Cursor, Post, Reply, Source, SourceError, TryLater
from gossamer.spec.model import CrawlSpec
from gossamer.store.posts import search_states
from gossamer.store.reader import CrawlReader
from gossamer.web.messages import retry_after
from gossamer.web.urls import host_of

_MOST_REQUESTS = 200  # for one keyword in one round, against paging that never ends
_LONGEST_PAUSE = 86_400.0
_LONGEST_WAIT = 1000.0  # within a round; Mastodon's longest rate window is 15 minutes
_RATE_LIMIT_RETRIES = 5


class Progress(Struct):
    """All that must survive a kill. It commits with the posts, so the two never disagree."""

    name: str = ""
    origin: float | None = None  # rounds fall due at whole periods after the first
    began: float = 0.0  # the latest round
    rounds: int = 0
    answered: bool = False
    found: int = 0  # new posts in the latest round
    searched: list[str] = []  # keywords that the latest round has finished with
    current: str | None = None
    requests: int = 0  # these four are for the current keyword
    is_first: bool = False
    new_posts: int = 0
    failures: int = 0
    quiet_until: float = 0.0
    problems: dict[str, str] = {}  # by keyword, in the latest round
    failed: list[str] = []  # those of them whose search broke off, rather than met a limit
    cursors: dict[str, Cursor] = {}
    max_posts: int = 0
    run: str = ""


class Question(NamedTuple):
    keyword: str
    url: str


class Search:
    def __init__(self, source: Source, spec: CrawlSpec, progress: Progress, tell: Callable[[str], None]) -> None:
        self.source, self.progress = source, progress
        self._keywords = spec.api_crawl_spec.keywords
        self._period = (spec.api_crawl_spec.crawl_period or 0) * 3600
        self._settings = spec.crawl_settings
        self._tell = tell
        progress.name = source.settings.name or source.settings.type

    def resume(self, run: str) -> None:
        """Take account of a new run of the crawl, or a new spec."""
        progress, again = self.progress, []
        if run != progress.run and not self._period:  # no later round would make up for them
            again = progress.failed
        if self.source.settings.max_posts > progress.max_posts:
            again, progress.cursors, progress.current = list(progress.problems), {}, None
        progress.searched = [keyword for keyword in progress.searched if keyword not in again]
        progress.failed = [keyword for keyword in progress.failed if keyword not in again]
        progress.problems = {keyword: text for keyword, text in progress.problems.items() if keyword not in again}
        progress.run, progress.max_posts = run, self.source.settings.max_posts

    @property
    def between_rounds(self) -> bool:
        return not self._waiting_keywords()

    def due(self) -> float | None:
        """When the next request may go; None if there will be no more."""
        progress = self.progress
        if self._waiting_keywords():
            return progress.quiet_until
        if not self._period or progress.origin is None:
            return None
        # Periods that passed while the crawl was stopped give one round, not one each.
        passed = math.floor((progress.began - progress.origin) / self._period + 1e-6)
        return max(progress.origin + (passed + 1) * self._period, progress.quiet_until)

    def ask(self, now: float) -> Question | None:
        """The request that is due; None if the source cannot put it."""
        progress = self.progress
        if progress.origin is None or not self._waiting_keywords():
            progress.origin = now if progress.origin is None else progress.origin
            progress.began, progress.rounds, progress.found = now, progress.rounds + 1, 0
            progress.searched, progress.failed, progress.problems = [], [], {}
        keyword = self._waiting_keywords()[0]
        try:
            if progress.current != keyword:
                progress.current, progress.requests, progress.new_posts, progress.failures = keyword, 0, 0, 0
                progress.is_first = not any(progress.cursors.get(keyword, {}).values())
                progress.cursors[keyword] = self.source.begin(progress.cursors.get(keyword, {}))
            return Question(keyword, self.source.request(keyword, progress.cursors[keyword]))
        except Exception as error:
            self._finish(keyword, _explained(error))
            return None

    def answered(self, question: Question, reply: Reply, keep: Callable[[Sequence[Post]], int]) -> None:
        """`keep` stores posts, and says how many of them were new."""
        progress, keyword, now = self.progress, question.keyword, reply.received_at
        self._pause(now, self._delay(reply.url))
        try:
            asked = retry_after(reply.headers.get("retry-after", ""), now) or 0
            self._pause(now, max(asked, self.source.pause_after(reply)))
            if reply.status == 429:
                raise TryLater("the server limits the rate (HTTP 429)")
            if reply.status >= 500:
                return self.failed(question, f"the server answered HTTP {reply.status}", now)
            batch = self.source.read(reply, progress.cursors[keyword])
            posts = [post for post in batch.posts if self.source.matches(keyword, post)]
        except TryLater as error:
            return self._retry(keyword, str(error), now, _RATE_LIMIT_RETRIES)
        except Exception as error:  # a reply of the wrong shape, or a plug-in's bug, must stop nothing else
            return self._finish(keyword, _explained(error))
        stuck = batch.cursor == progress.cursors[keyword]
        progress.answered = True
        new = keep(posts)
        progress.new_posts, progress.found = progress.new_posts + new, progress.found + new
        progress.cursors[keyword], progress.requests, progress.failures = batch.cursor, progress.requests + 1, 0
        if not batch.more or stuck:
            return self._finish(keyword)
        if progress.new_posts >= self.source.settings.max_posts:
            limit = f"stopped at {progress.new_posts} new posts. Raise the source's maxPosts to take more"
            return self._finish(keyword, limit, failed=False)
        if progress.requests >= _MOST_REQUESTS:
            return self._finish(keyword, f"stopped after {_MOST_REQUESTS} pages of results", failed=False)
        return self._give_up_if_silenced(now)

    def failed(self, question: Question, reason: str, now: float, *, final: bool = False) -> None:
        """The request got no usable answer."""
        self._pause(now, self._delay(question.url))
        self._retry(question.keyword, reason, now, 0 if final else self._settings.retries)

    def _retry(self, keyword: str, reason: str, now: float, retries: int) -> None:
        self.progress.failures += 1
        if self.progress.failures > retries:
            self._finish(keyword, reason)
        else:
            self._pause(now, 2 ** min(self.progress.failures - 1, 6))
        self._give_up_if_silenced(now)

    def _give_up_if_silenced(self, now: float) -> None:
        if (pause := self.progress.quiet_until - now) > _LONGEST_WAIT:
            for keyword in self._waiting_keywords():
                self._finish(keyword, f"the server asks for a pause of {pause / 60:.0f} minutes")

    def _finish(self, keyword: str, problem: str | None = None, *, failed: bool = True) -> None:
        progress = self.progress
        progress.searched.append(keyword)
        if problem and failed and progress.is_first and keyword == progress.current:
            progress.cursors.pop(keyword, None)  # or the next round would take what is older for beyond maxPosts
        progress.current = None
        if problem:
            progress.failed += [keyword] * failed
            progress.problems[keyword] = problem = " ".join(problem.split())[:300].rstrip(".")
            self._tell(f"{progress.name}, searching for {keyword!r}: {problem}.")

    def _waiting_keywords(self) -> list[str]:
        searched = set(self.progress.searched)
        return [keyword for keyword in self._keywords if keyword not in searched]

    def _pause(self, now: float, seconds: float) -> None:
        self.progress.quiet_until = max(self.progress.quiet_until, now + min(seconds, _LONGEST_PAUSE))

    def _delay(self, url: str) -> float:
        own = (entry.delay for entry in self._settings.hosts if entry.host == host_of(url) and entry.delay is not None)
        is_default = self.source.default_url and url.startswith(self.source.default_url)
        return max(next(own, self._settings.delay), self.source.least_delay if is_default else 0)


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, SourceError) else f"the reply could not be understood ({error!r})"


def progress_of_searches(reader: CrawlReader) -> list[Progress]:
    return [msgspec.json.decode(state, type=Progress) for shard in reader.shards for state in search_states(shard)]


def every_search_failed(reader: CrawlReader) -> bool:
    """Whether there were searches, and none of them ever got a usable reply."""
    searches = progress_of_searches(reader)
    return bool(searches) and all(progress.failed and not progress.answered for progress in searches)
