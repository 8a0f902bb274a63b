import asyncio
import sys

import pytest
from fetching import Client


@pytest.fixture(params=["asyncio"] if sys.platform == "win32" else ["asyncio", "uvloop"])
def client(request):
    """Makes fetchers on each of the event loops that a crawl can run on."""
    factory = __import__(request.param).new_event_loop
    clients, complaints = [], []
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.get_loop().set_exception_handler(lambda loop, context: complaints.append(context))

        def make(*named, **settings):
            clients.append(Client(runner, named, settings))
            return clients[-1]

        yield make
        for made in clients:
            made.fetcher.close()
        runner.run(asyncio.sleep(0))
    assert not complaints
