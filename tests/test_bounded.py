"""What keeps memory flat takes no more than it says."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

from gossamer.bounded import batched, submit_ahead


def test_results_come_in_order_and_only_a_few_items_are_taken_ahead():
    endless = count()
    with ThreadPoolExecutor(2) as threads:
        submitted = submit_ahead(threads, lambda number: -number, endless, 3)
        results = [(item, future.result()) for item, future in (next(submitted) for _ in range(5))]
    assert results == [(number, -number) for number in range(5)]
    assert next(endless) == 7


def test_work_that_has_not_begun_is_dropped_with_its_reader():
    begun, release = [], Event()
    with ThreadPoolExecutor(1) as threads:
        submitted = submit_ahead(threads, lambda number: begun.append(number) or release.wait(10), range(9), 4)
        next(submitted)
        submitted.close()
        release.set()
    assert begun in ([], [0])


def test_a_batch_ends_at_its_weight_or_its_count():
    assert list(batched(["aaaa", "b", "c", "d", "e"], len, 4, 3)) == [["aaaa"], ["b", "c", "d"], ["e"]]
