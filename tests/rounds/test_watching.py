"""A crawl that keeps refreshing, and tells a webhook."""

import asyncio
import itertools
import json
import subprocess
import time
from datetime import UTC, datetime

import pytest
from archive_sites import article, crawl
from support import GOSSAMER, eventually, run

import gossamer
from gossamer.testing import Response, Server


@pytest.fixture
def site():
    with Server({"/": article("home", "/a"), "/a": article("a")}) as server:
        yield server


def test_every_keeps_refreshing_and_takes_orders_while_it_waits(site, tmp_path):
    watched = crawl(site.url(), tmp_path)
    with subprocess.Popen([*GOSSAMER, "refresh", tmp_path, "--every", "1h", "-q"]) as process:
        try:
            waiting = eventually(lambda: (status := watched.status()).next_round_at and status)
            assert (waiting.state, waiting.round, waiting.complete) == ("waiting", 2, True)
            assert 3000 < waiting.next_round_at - time.time() <= 3600
            assert watched.steer(exclude="*/a") == watched.spec
            assert watched.stop() and process.wait(60) == 0
        finally:
            process.kill()
    assert (watched.status().next_round_at, watched.spec.crawl_settings.refresh_every) == (None, None)


def test_a_spec_asks_for_refreshes_between_its_dates(site, tmp_path):
    today = datetime.now(UTC).date()

    def until_round_3(text):
        if text.startswith("Round 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        crawl(site.url(), tmp_path / "often", refresh_every="0.1s", refresh_budget=1, on_notice=until_round_3)
    assert gossamer.open(tmp_path / "often", round=2).status().revisits == {"same": 1, "deferred": 1}
    assert (
        crawl(site.url(), tmp_path / "ends", refresh_every="3d", end_date=today.fromordinal(today.toordinal() + 1))
        .status()
        .round
        == 1
    )


def test_a_crawl_on_an_event_loop_refreshes_until_it_is_cancelled(site, tmp_path):
    async def main():
        rounds = asyncio.Queue()
        options = {"delay": 0, "refresh_every": 0.1, "on_progress": lambda status: rounds.put_nowait(status.round)}
        task = asyncio.create_task(gossamer.acrawl(site.url(), tmp_path, **options))
        while await asyncio.wait_for(rounds.get(), 60) < 3:
            pass
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert gossamer.open(tmp_path).refresh(refresh_every=None).status().complete


def test_a_webhook_gets_a_round_s_changes_and_is_stored_nowhere(site, tmp_path):
    watched, tries = crawl(site.url(), tmp_path, retries=0), itertools.count()
    with Server({"/hook/s3cret": lambda _: Response(204 if next(tries) else 503)}) as hook:
        watched.refresh(webhook=hook.url("/hook/s3cret"))
        assert hook.requests == []
        site.routes["/a"] = article("an edit")
        run("refresh", tmp_path, "--webhook", hook.url("/hook/s3cret"))
        rows, site.routes["/a"] = list(watched.diff()), Response(500)
        watched.refresh(webhook=hook.url("/hook/s3cret"))
    _, edited, down = (json.loads(request.body) for request in hook.requests)
    assert (edited["round"], edited["changes"], edited["complete"]) == (3, rows, True)
    assert (down["changes"], down["counts"]["not_compared"], down["complete"]) == ([], 1, False)
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_webhook_that_fails_is_an_error_and_the_round_is_kept(site, tmp_path):
    watched = crawl(site.url(), tmp_path)
    site.routes["/a"] = article("an edit")
    with Server({"/s3cret": Response(302, {"Location": "/elsewhere"})}) as hook:
        said = run("refresh", tmp_path, "--webhook", hook.url("/s3cret"), code=1).stderr
    assert "302" in said and "--round 2" in said and "s3cret" not in said
    assert (len(list(watched.diff())), watched.refresh().status().round) == (1, 3)


def test_no_spec_can_name_a_webhook(site, tmp_path):
    with pytest.raises(gossamer.UsageError, match="webhook"):
        gossamer.spec.CrawlSpec.from_dict({"crawlSettings": {"webhook": site.url()}})
