"""Runs batches and returns their results in order: in this process while that is quick, then on every core."""

import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from itertools import chain, islice

from gossamer.bounded import submit_ahead
from gossamer.crawler.memory import tune_memory
from gossamer.errors import GossamerError
from gossamer.offline.batches import Answers, Batch, run_batch
from gossamer.page.analysis import PageFunction

WORTH_A_POOL = 0.4  # seconds of work done here before workers, which take about that long to start, are called in

Done = Iterator[tuple[Batch, Answers]]


def run_batches(batches: Iterable[Batch], workers: int | None, executor: Executor | None) -> Done:
    """With a number of workers or an executor, use those. Otherwise choose."""
    batches = iter(batches)
    if executor:
        yield from _in_order(batches, executor, workers or 16)
        return
    if workers is None:
        deadline = time.monotonic() + WORTH_A_POOL
        while time.monotonic() < deadline and (batch := next(batches, None)):
            yield batch, run_batch(batch)
    ahead = list(islice(batches, 2))
    batches = chain(ahead, batches)
    if len(ahead) > 1 and workers != 1 and _can_travel(ahead[0].functions):
        import loky

        if (workers := workers or loky.cpu_count()) > 1:
            # loky starts fresh interpreters which, unlike multiprocessing's, do not run the caller's script again.
            pool = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
            try:
                yield from _in_order(batches, pool, workers)
            except BaseException:
                pool.shutdown(kill_workers=True)
                raise
            pool.shutdown()
    for batch in batches:
        yield batch, run_batch(batch)


def _in_order(batches: Iterator[Batch], executor: Executor, workers: int) -> Done:
    batch = None
    try:
        for batch, future in submit_ahead(executor, run_batch, batches, 3 * workers):
            yield batch, future.result()
    except BrokenExecutor as error:
        where = f" at or after {batch.pages[0].capture.url}" if batch else ""
        raise GossamerError(
            f"An analysis worker died{where}, perhaps for want of memory. "
            "The work so far is kept: run the command again, with fewer --workers if it has that option."
        ) from error


def _can_travel(functions: Sequence[PageFunction]) -> bool:
    """A function that holds on to something like an open file can only run where it is."""
    import pickle

    import cloudpickle

    try:
        cloudpickle.dumps(functions)
    except (TypeError, pickle.PicklingError):
        return False
    return True


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    tune_memory()
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its workers, so they watch for its end."""
    if os.getppid() == parent:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)
