"""Running functions on a Dask cluster, which schedules them and repeats the work of a worker that dies."""

import asyncio
import copy
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import TYPE_CHECKING, TypeVar

from spdda_engine.errors import SpddaError
from spdda_engine.progress import Job, Progress

if TYPE_CHECKING:
    from distributed import Client

Common = TypeVar("Common")
Item = TypeVar("Item")
Result = TypeVar("Result")

PATIENCE, GLANCE = 5, 0.1  # seconds: for a scheduler or a first worker to answer, and between looks at the stop flag


@dataclass(frozen=True, slots=True)
class Cluster:
    client: "Client"

    def map(
        self, stage: str, function: Callable[[Common, Item], Result], common: Common, items: Sequence[Item], job: Job
    ) -> Generator[tuple[Item, Result], None, None]:
        """Each item with `function(common, item)`, as they come. Closing it, or a stop, cancels the rest."""
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        executor = self.client.get_executor(pure=False)
        try:
            sent = self.client.submit(copy.copy, common, pure=False)  # unlike scattered data, it survives its worker
            pending = {executor.submit(function, sent, item): item for item in items}
            for _ in job.track(stage, items):
                while not (done := wait(pending, GLANCE, FIRST_COMPLETED).done):
                    job.check()
                future = done.pop()
                yield pending.pop(future), future.result()
        except KilledWorker as error:
            raise SpddaError("Worker after worker died on the same task. Give the workers more memory.") from error
        except (CancelledError, ClosedClientError) as error:
            raise SpddaError("The cluster's scheduler was lost. Start it, and give the same command again.") from error
        finally:
            executor.shutdown(wait=False)


@contextmanager
def connected(address: str | None) -> Iterator[Cluster | None]:
    """None without an address."""
    if not address:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise SpddaError('A cluster needs Dask. Install it with: pip install "dask[distributed]"') from error
    try:
        with ThreadPoolExecutor(1) as apart:  # this thread may have an event loop already, as in a notebook
            apart.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except Exception as error:  # whatever else listens there causes all kinds of error
        raise SpddaError(
            f"No Dask scheduler answers at {address}. Give the address that it printed, such as tcp://HOST:8786."
        ) from error
    with client:
        _check_workers(client, address)
        yield Cluster(client)


@contextmanager
def shared_files() -> Iterator[None]:
    """On a worker, around the opening of files that the client could open."""
    try:
        yield
    except SpddaError as error:
        raise SpddaError(
            f"A worker of the cluster cannot use the files: {error} "
            "Every worker must see the same files, under the same paths, as this machine."
        ) from error


def worker_job() -> Job:
    """For a long task. Dask cannot interrupt one, so it stops itself once it is cancelled or its client is gone."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def heed(progress: Progress) -> None:
        if task.state == "cancelled":
            job.stop.set()

    job = Job(heed)
    return job


async def _greet(address: str) -> None:
    """A client would wait for ever at a port that takes the call and says nothing."""
    from distributed import Security, rpc

    async with (
        asyncio.timeout(PATIENCE),
        rpc(address, connection_args=Security().get_connection_args("client")) as peer,
    ):
        if (await peer.identity())["type"] != "Scheduler":
            raise ConnectionError(address)


def _check_workers(client: "Client", address: str) -> None:
    try:
        client.wait_for_workers(1, PATIENCE)
    except TimeoutError as error:
        raise SpddaError(f"The cluster at {address} has no workers. Start one with: dask worker {address}") from error
    release = metadata.version("spdda")
    for worker, found in client.run(metadata.version, "spdda", on_error="return").items():
        if found != release:
            raise SpddaError(f"The worker at {worker} does not have SPDDA {release}. Install this release there.")
