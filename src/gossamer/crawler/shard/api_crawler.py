"""The API crawler: searches every source for the spec's keywords, once each period, beside the crawl of one shard."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from functools import partial

from gossamer.crawler.activity import Activity
from gossamer.crawler.protocol import Job
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.visit.outcomes import redirect_target
from gossamer.crawler.visit.side_requests import follow
from gossamer.errors import UsageError
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.transport import Request, Send
from gossamer.reasons import Why
from gossamer.sources.base import Post, Reply
from gossamer.sources.catalogue import open_source, token_of
from gossamer.sources.fields import web_links
from gossamer.sources.search import Progress, Question, Search
from gossamer.spec.settings import ApiSource
from gossamer.store.posts import SEARCH_STATE, PostRow, add_post
from gossamer.store.rows import Found
from gossamer.web.urls import InvalidUrl, normalise, origin_of

_LOOK_EVERY = 0.25  # the wall clock is read afresh, since a sleeping machine stops the loop's own
_MOST_REDIRECTS = 5
_LEAST_BYTES = 10_000_000  # a low --max-bytes is meant for pages, and a cut reply is of no use
_YEAR_3000 = 32_503_680_000
_ACCEPT = "application/json, application/atom+xml, application/rss+xml, */*;q=0.5"


async def crawl_apis(state: ShardState, job: Job, send: Send, activity: Activity, held: Callable[[], bool]) -> None:
    """Search under the present spec until no round is left. No request starts while `held()` is true."""
    tasks = []
    for source in state.spec.crawl_settings.api_sources:
        try:
            tasks.append(asyncio.create_task(_Searcher(source, state, job, send, activity).run(held)))
        except UsageError as error:  # such as a token that only the process that steered the crawl has
            activity.notice(str(error))
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


class _Searcher:
    """One source, asked one thing at a time. A reply, its posts, their links and the cursor commit together."""

    def __init__(self, settings: ApiSource, state: ShardState, job: Job, send: Send, activity: Activity) -> None:
        self._settings, self._state, self._send, self._activity = settings, state, send, activity
        self._ends_at = None if job.ignore_dates else state.spec.ends_at
        self._key = f"{SEARCH_STATE}{settings.type} {settings.url or ''}"
        self._token = token_of(settings, job.tokens)
        self._progress = state.store.get(self._key, Progress, Progress())
        self._search = Search(open_source(settings), state.spec, self._progress, activity.notice)
        self._is_new_run = self._progress.run != job.run  # and not just a cluster's next slice
        self._search.resume(job.run)

    async def run(self, held: Callable[[], bool]) -> None:
        try:
            await self._keep_searching(held)
        finally:
            self._activity.searches_due.pop(self, None)

    async def _keep_searching(self, held: Callable[[], bool]) -> None:
        if self._is_new_run and self._search.between_rounds and self._due() is not None:
            self._state.store.put(self._key, self._progress)
            self._activity.notice(f"{self._progress.name}: {self._outlook()}")
        # A run that waited for the next search would never end, and so no refresh would.
        waits = self._state.store.round == 1 and not self._state.spec.crawl_settings.refresh_every
        while (due := self._due()) is not None and (waits or due <= self._now() or not self._search.between_rounds):
            self._activity.searches_due[self] = due + self._state.skew
            if held() or self._now() < due:
                await asyncio.sleep(_LOOK_EVERY if held() else min(_LOOK_EVERY, due - self._now()))
                continue
            if question := self._search.ask(self._now()):
                await self._put(question)
            self._state.store.put(self._key, self._progress)
            if self._search.between_rounds:
                self._report_round()

    def _now(self) -> float:
        return time.time() - self._state.skew

    def _due(self) -> float | None:
        due, end = self._search.due(), self._ends_at
        return None if due is not None and end is not None and due >= end else due

    async def _put(self, question: Question) -> None:
        try:
            reply = await self._fetch(normalise(question.url))
        except InvalidUrl as error:
            reply = Failure(FailureKind.REFUSED, Why.OTHER(f"a request or redirect cannot be followed: {error}"))
        if isinstance(reply, Failure):
            self._search.failed(question, str(reply.reason), self._now(), final=reply.kind is FailureKind.REFUSED)
        else:
            self._search.answered(question, reply, partial(self._keep, question.keyword))

    async def _fetch(self, url: str) -> Reply | Failure:
        response = await follow(partial(self._ask, origin_of(url)), url, _MOST_REDIRECTS)
        if isinstance(response, Failure):
            return response
        if redirect_target(response):
            return Failure(FailureKind.REFUSED, Why.MAX_REDIRECTS(_MOST_REDIRECTS))
        if response.status == 200 and (response.truncated or response.undecodable):
            return Failure(FailureKind.PROTOCOL, Why.CUT_BODY(f"the reply is incomplete: {response.problem}"))
        return Reply(response.url, response.status, response.headers, response.body, self._now())

    async def _ask(self, home: str, url: str) -> Response | Failure:
        login = {"Authorization": f"Bearer {self._token}"} if self._token and origin_of(url) == home else {}
        limit = max(self._state.spec.crawl_settings.max_bytes, _LEAST_BYTES)
        response = await self._send(Request(url, headers={"Accept": _ACCEPT, **login}, max_bytes=limit))
        if isinstance(response, Response):
            self._state.writer.archive(response)
            self._activity.answered(response.status, url, self._state.spec.crawl_settings)
        return response

    def _keep(self, keyword: str, posts: Sequence[Post]) -> int:
        state, new = self._state, 0
        for post in posts:
            links = web_links(post.links)
            row = PostRow(
                key=_storable(f"{self._settings.type} {post.id}"),
                source=self._progress.name,
                keyword=keyword,
                url=post.url and _storable(post.url),
                text=_storable(post.text),
                links=json.dumps(links),
                author=_storable(post.author) if post.author else None,
                language=_storable(post.language) if post.language else None,
                created_at=post.created_at if 0 < (post.created_at or 0) < _YEAR_3000 else None,
                found_at=self._now(),
                spec=state.spec_number,
            )
            if add_post(state.store, row):
                new += 1
                for link in links:
                    state.frontier.url_table.discover(link, Found.POSTED, 0)
        return new

    def _report_round(self) -> None:
        progress, count = self._progress, self._progress.found
        if len(progress.failed) < len(progress.searched) or self._due() is not None:
            found = f"{count:,} new post{'s' * (count != 1)} in round {progress.rounds}"
            self._activity.notice(f"{progress.name}: {found}; {self._outlook()}")

    def _outlook(self) -> str:
        if (due := self._due()) is None:
            return "no more rounds are due."
        return time.strftime("the next round is at %Y-%m-%d %H:%M:%S UTC.", time.gmtime(max(due, self._now())))


def _storable(text: object) -> str:
    """JSON can carry half a surrogate pair, which SQLite cannot."""
    return str(text).encode(errors="replace").decode()
