"""One method with one seed, trained on the source and scored on the target."""

from pydantic import BaseModel, ConfigDict

from spdda_engine.assessment.accuracy import assess
from spdda_engine.assessment.realism import Realism
from spdda_engine.assessment.scores import Scores
from spdda_engine.errors import Stopped
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.settings import Settings
from spdda_engine.studies import peers
from spdda_engine.studies.pair import Pair


class Run(BaseModel):
    """Runs that would give the same result are equal."""

    model_config = ConfigDict(frozen=True)

    method: Settings | peers.PeerName
    seed: int

    @classmethod
    def of(cls, method: Settings | peers.PeerName, seed: int) -> "Run":
        if isinstance(method, Settings):
            return cls(method=method.model_copy(update={"seed": seed}), seed=seed)
        return cls(method=method, seed=seed if method == "forest" else 0)


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    run: Run
    scores: Scores
    realism: Realism | None = None  # None without a generator
    notes: tuple[str, ...] = ()


def perform(pair: Pair, run: Run, job: Job = UNWATCHED) -> Result:
    """Depends on its arguments alone, and writes nothing."""
    source, target, realism = pair.source.open(), pair.target.open(), None
    if isinstance(run.method, Settings):
        from spdda_engine.mapping.classify import classify
        from spdda_engine.training.train import train

        model = train(source, pair.source.labels, run.method, meant_for=[target], job=job)
        if model.card.outcome.stopped:
            raise Stopped
        found, realism = (
            assess(classify(model, target, device=run.method.device, job=job), pair.target.labels),
            model.card.realism,
        )
    else:
        peer = peers.fit(run.method, source, pair.source.labels, target, run.seed, job)
        found = assess(peer.predict(pair.target.labels.ids > 0, job), pair.target.labels)
    return Result(run=run, scores=found.scores, realism=realism, notes=found.notes)
