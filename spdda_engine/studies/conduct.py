"""Carrying out a plan on a pair."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from spdda_engine.cluster import Cluster, connected, worker_job
from spdda_engine.mapping.sharing import SharedScene
from spdda_engine.progress import UNWATCHED, Job, Progress
from spdda_engine.studies.findings import Findings, Row
from spdda_engine.studies.folder import Folder
from spdda_engine.studies.pair import Pair, Side
from spdda_engine.studies.plan import Plan, Variant
from spdda_engine.studies.runs import Result, Run, perform

Runner = Callable[[Pair, Sequence[Run], Job], Iterable[Result]]  # gives each result as it comes, in any order


def one_by_one(pair: Pair, runs: Sequence[Run], job: Job) -> Iterator[Result]:
    def numbered(number: int) -> Job:
        def report(progress: Progress) -> None:
            job.report(replace(progress, stage=f"Run {number} of {len(runs)}: {progress.stage}"))

        return Job(report, job.stop)

    return (perform(pair, run, numbered(number)) for number, run in enumerate(runs, 1))


def on_cluster(cluster: Cluster, pair: Pair, runs: Sequence[Run], job: Job) -> Iterator[Result]:
    shared = Pair(*(Side(SharedScene.of(side.open), side.labels) for side in (pair.source, pair.target)))
    return (result for _, result in cluster.map("Runs on the cluster", _perform_on_worker, shared, runs, job))


def conduct(
    pair: Pair,
    plan: Plan,
    out: Path,
    *,
    overwrite: bool = False,
    scheduler: str | None = None,
    job: Job = UNWATCHED,
    runner: Runner = one_by_one,
) -> list[Findings]:
    """Each run is kept in `out` as it ends, and each study's table and plot once its runs are all there.

    A stop raises `Stopped`, and the same call then goes on from the last finished run. With the address of a Dask
    `scheduler`, its cluster takes the runner's place.
    """
    pair.check()
    with connected(scheduler) as cluster:
        return _conduct(pair, plan, out, overwrite, job, partial(on_cluster, cluster) if cluster else runner)


def _conduct(pair: Pair, plan: Plan, out: Path, overwrite: bool, job: Job, runner: Runner) -> list[Findings]:
    inputs = [file for side in (pair.source, pair.target) for file in side.open().files + side.labels.files]
    folder = Folder.claim(out, pair.checksum(job), plan, overwrite=overwrite, inputs=inputs)
    wanted = {study: {variant: _runs(variant, plan) for variant in plan.variants(study)} for study in plan.studies}
    runs = dict.fromkeys(run for variants in wanted.values() for some in variants.values() for run in some)
    results = {run: result for run in runs if (result := folder.recall(run))}
    findings = {}

    def publish_finished() -> None:
        for study, variants in wanted.items():
            if study not in findings and all(run in results for some in variants.values() for run in some):
                rows = [Row(variant, [results[run] for run in some]) for variant, some in variants.items()]
                findings[study] = Findings(study, rows)
                folder.publish(findings[study])

    publish_finished()
    for result in runner(pair, [run for run in runs if run not in results], job):
        folder.remember(result)
        results[result.run] = result
        publish_finished()
    return [findings[study] for study in wanted]


def _runs(variant: Variant, plan: Plan) -> list[Run]:
    return list(dict.fromkeys(Run.of(variant.method, plan.settings.seed + number) for number in range(plan.seeds)))


def _perform_on_worker(pair: Pair, run: Run) -> Result:
    return perform(pair, run, worker_job())
