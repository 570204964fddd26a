"""Results go to standard output; progress, notes and errors to standard error. Users' text is never markup."""

import json
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.table import Table

from spdda_engine.progress import Job, Progress
from spdda_engine.tables import Table as Results

WIDEST_TABLE = 10**5  # a narrow terminal may wrap a table's lines, but must never cut a figure short


def console(*, stderr: bool = False, width: int | None = None) -> Console:
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False, soft_wrap=True)


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        console(stderr=True).print(note)


def answer(result: dict[str, Any], as_json: bool, *shown: str | Table) -> None:
    if as_json:
        print(json.dumps(result, allow_nan=False))
    else:
        for part in shown:
            console(width=WIDEST_TABLE).print(part)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    grid = Table(*header, box=None, pad_edge=False)
    for column in grid.columns[1:]:
        column.justify = "right"
    for row in rows:
        grid.add_row(*map(str, row))
    return grid


def shown(tables: Iterable[Results]) -> Iterator[str | Table]:
    for one in tables:
        yield one.title
        yield table(one.header, one.shown())
        yield f"{one.note}\n" if one.note else ""


@contextmanager
def watched() -> Iterator[Job]:
    """A job under a progress bar, which Ctrl+C stops in good order."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    errors = console(stderr=True)
    with Bars(*columns, console=errors, transient=True, refresh_per_second=4, disable=not errors.is_terminal) as bars:
        bar = bars.add_task("Starting", total=None)

        def show(progress: Progress) -> None:
            if progress.stage != bars.tasks[bar].description:
                bars.reset(bar, description=progress.stage)
            bars.update(bar, completed=progress.done, total=progress.total)

        job = Job(show)
        before = signal.signal(signal.SIGINT, lambda *_: job.stop.set())
        try:
            yield job
        finally:
            signal.signal(signal.SIGINT, before)
