"""Reaching a Dask scheduler, and making sure that its workers can do the job before anything is fetched."""

import asyncio
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import Any

from distributed import Client
from distributed.versions import VersionMismatchWarning

from gossamer import __version__
from gossamer.cluster.local import LOCAL, local_cluster
from gossamer.cluster.storage.files import SharedStorage
from gossamer.cluster.task import clear_scratch, other_version
from gossamer.errors import GossamerError, UsageError


@contextmanager
def connected(address: str, workers: int | None) -> Iterator[Client]:
    """`workers` is the size of a cluster that is started here."""
    with local_cluster(workers) if address == LOCAL else _client_of(address) as client:
        yield client


@contextmanager
def _client_of(address: str) -> Iterator[Client]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)  # a table of libraries that mostly do not matter
            client = Client(address, set_as_default=False, name="gossamer")
    except OSError as error:
        raise GossamerError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, or try --cluster local."
        ) from error
    except (ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"Cannot use --cluster {address}: {error}. An address looks like tcp://host:8786.") from error
    try:
        yield client
    except OSError as error:
        if client.status == "running":
            raise
        raise GossamerError(scheduler_lost(address)) from error
    finally:
        client.close()


def scheduler_lost(address: str) -> str:
    return f"Lost the Dask scheduler at {address}. Start it and its workers again, then run the same command."


def threads_of(client: Client, at_least: int, notice: Callable[[str], None]) -> int:
    """The number of tasks that the cluster can run at once, when enough workers have joined."""
    told = False
    while len(workers := client.nthreads()) < at_least:
        if not told:
            notice(f"Waiting for {at_least} Dask worker(s); {len(workers)} have joined.")
        told = True
        time.sleep(0.25)
    return int(sum(workers.values()))


def check_versions(client: Client) -> None:
    # A function of the standard library, since there may be no gossamer to unpickle one of ours with.
    answers = _ask_workers(client, metadata.version, "gossamer")
    versions = {f"worker at {worker}": version for worker, version in answers.items()}
    try:
        versions["Dask scheduler"] = client.run_on_scheduler(metadata.version, "gossamer")
    except metadata.PackageNotFoundError as error:
        versions["Dask scheduler"] = error
    for machine, version in versions.items():
        if isinstance(version, Exception):
            raise GossamerError(f"The {machine} has no gossamer. Install {__version__} there, with its cluster extra.")
        if version != __version__:
            raise GossamerError(other_version(machine, version, __version__))


def check_storage(client: Client, url: str, name: str) -> None:
    for worker, seen in _ask_workers(client, _sees, url, name).items():
        if seen is not True:
            reason = f"It says: {seen}" if seen else "Every worker must find the same storage under that name."
            raise GossamerError(f"The worker at {worker} cannot see {url}. {reason}")


def clear_workers(client: Client, crawl: str) -> None:
    """Free the disk that a crawl's shards took. Dask does that too, but only when a worker ends."""
    with suppress(GossamerError, OSError):
        _ask_workers(client, clear_scratch, crawl, seconds=10)


async def _sees(url: str, name: str) -> bool:
    return await asyncio.to_thread(lambda: SharedStorage(url).read(name)) is not None


def _ask_workers(client: Client, function: Callable[..., Any], *arguments: Any, seconds: float = 120) -> dict[str, Any]:
    async def ask() -> Any:
        return await client.run(function, *arguments, on_error="return")

    try:
        answers = client.sync(ask, callback_timeout=seconds)
    except TimeoutError as error:
        raise GossamerError(f"A Dask worker has not answered in {seconds:g} s. Stop or restart it.") from error
    # A worker that has just left is no obstacle.
    return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}
