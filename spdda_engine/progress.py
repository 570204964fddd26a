"""The link between a long job and whoever waits for it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import TypeVar

from spdda_engine.errors import Stopped

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Progress:
    stage: str
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Job:
    """`report` is called in the job's own thread, so blocking in it pauses the job."""

    report: Callable[[Progress], None] = lambda progress: None
    stop: threading.Event = field(default_factory=threading.Event)

    def track(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        """Yield the items, reporting each, and raise `Stopped` once a stop is asked for."""
        for done, item in enumerate(items):
            self.report(Progress(stage, done, len(items)))
            self.check()
            yield item
        self.report(Progress(stage, len(items), len(items)))

    def wait_for(self, work: Callable[[], T]) -> T:
        """For a library call that cannot be interrupted and writes nothing: a stop leaves it to end unheeded."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()  # an executor's thread would hold up the program's end
        while not wait([future], 0.05).done:
            self.check()
        return future.result()

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped


UNWATCHED = Job()
