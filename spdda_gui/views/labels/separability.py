"""Whether the classes can be told apart."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QHeaderView

from spdda_engine.explaining import explain
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.samples import Features
from spdda_engine.labels.separability import CONFUSED, DISTINCT, Pair, hints, separability
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.labels.training_samples import Sources
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, label, swatch
from spdda_gui.widgets.notes import Notes
from spdda_gui.widgets.table import LEFT, Table
from spdda_gui.workers.lane import Lane

MOST_PAIRS = 100
FIRST_STEP = "Import labels, or pick a tool above the map and draw. Each class needs regions in several places."


class Separability(Follower):
    """Shows the hints. `table`, which the view places, lists the pairs of classes, the most alike first."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._inputs, self._lane = Watch(), Lane(self)
        self.hints, self.first_step = Notes(), label(FIRST_STEP, "hint")
        self.setLayout(column(self.first_step, self.hints, spacing=0))
        self.table = Table("Class", "Against", "Jeffries-Matusita distance", "Separation")
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.headerItem().setTextAlignment(1, LEFT)
        self.table.headerItem().setToolTip(
            2, f"From 0 to 2. Under {CONFUSED:g} is poor, and over {DISTINCT:g} is good."
        )

    def refresh(self) -> None:
        sources, classes = Sources.of(self.session), self.session.project.classes
        self.first_step.setVisible(not self.session.project.sources)
        if self._inputs.differs(sources, classes):
            self._lane.request(partial(_assess, sources, classes), self._show, self._fail)

    def _show(self, result: tuple[Sequence[Pair], Sequence[str]]) -> None:
        pairs, advice = result[0][:MOST_PAIRS], result[1]
        self.hints.show_notes(advice)
        texts = [(pair.first.title, pair.second.title, f"{pair.distance:.2f}", pair.verdict) for pair in pairs]
        with self.table.filling(texts) as items:
            for item, pair in zip(items, pairs, strict=True):
                item.setIcon(0, swatch(pair.first.colour))
                item.setIcon(1, swatch(pair.second.colour))
                item.setTextAlignment(1, LEFT)

    def _fail(self, error: BaseException) -> None:
        self._show(([], [explain(error)]))


def _assess(sources: Sources, classes: Sequence[LabelClass]) -> tuple[Sequence[Pair], Sequence[str]]:
    samples = sources.samples(Features(sources.scenes)) if sources.scenes else {}
    pairs = separability(classes, samples)
    return pairs, hints(classes, samples, pairs)
