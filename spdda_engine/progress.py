"""The link between a long job and whoever waits for it."""

import threading
from collections.abc import Callable, Iterator, Sequence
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

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped


UNWATCHED = Job()
