"""The project's clean-up. The map follows each change."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QSpinBox

from spdda_engine.mapping.cleanup import WIDEST_MAJORITY, Cleanup
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, label, row

HINT = (
    "The steps apply in this order to every map of the project: on the screen, in scores and areas, and in exports. "
    "The raw map is kept, as the layer “Classes before clean-up”."
)
LARGEST_UNIT = 10**6


class Cleaning(Follower):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._filled = Watch()
        self.confidence, self.percent = QSlider(Qt.Orientation.Horizontal), label(wrap=False)
        self.confidence.setMaximum(100)
        self.confidence.setToolTip("Pixels below it are left unclassified")
        self.percent.setMinimumWidth(40)
        self.majority = QSpinBox(minimum=1, maximum=WIDEST_MAJORITY, singleStep=2, suffix=" pixels wide")
        self.majority.setSpecialValueText("Off")
        self.majority.setToolTip("Each pixel takes the commonest class in a square around it")
        self.smallest, self.unit = QDoubleSpinBox(maximum=LARGEST_UNIT, decimals=0), combo_box()
        self.smallest.setSpecialValueText("Off")
        self.smallest.setToolTip("Smaller patches join their largest neighbour")
        self.unit.addItems(["pixels", "hectares"])
        for box in (self.majority, self.smallest):
            box.setKeyboardTracking(False)
        for signal in (self.confidence.valueChanged, self.majority.valueChanged, self.smallest.valueChanged):
            signal.connect(self._take)
        self.unit.activated.connect(self._take)
        reset = Action(self, "No clean-up", self._reset, icon="restore", blocked_by=self._why_no_reset)
        fields = form(
            ("Least confidence", row(self.confidence, self.percent)),
            ("Majority filter", self.majority),
            ("Minimum mapping unit", row(self.smallest, self.unit)),
        )
        beside = column(label(HINT, "hint"), row(ActionButton(reset), None), None, spacing=10)
        layout = row(column(fields, None), beside, margin=12, spacing=28)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        cleanup = self.session.project.cleanup
        if not self._filled.differs(cleanup, self.unit.currentIndex()):
            return
        if cleanup.min_hectares or cleanup.min_pixels > 1:
            self.unit.setCurrentIndex(bool(cleanup.min_hectares))
        with QSignalBlocker(self.confidence), QSignalBlocker(self.majority), QSignalBlocker(self.smallest):
            self.confidence.setValue(cleanup.min_confidence)
            self.majority.setValue(cleanup.majority)
            self.smallest.setDecimals(2 * self.unit.currentIndex())
            self.smallest.setMinimum(1 - self.unit.currentIndex())
            self.smallest.setValue(cleanup.min_hectares if self.unit.currentIndex() else cleanup.min_pixels)
        self.percent.setText(f"{cleanup.min_confidence}%" if cleanup.min_confidence else "Off")

    def _take(self) -> None:
        in_hectares = self.unit.currentIndex() == 1
        size = self.smallest.value() if self.smallest.value() > self.smallest.minimum() else 0
        self._set(
            Cleanup(
                min_confidence=self.confidence.value(),
                majority=self.majority.value() | 1,
                min_pixels=1 if in_hectares else max(round(size), 1),
                min_hectares=size if in_hectares else 0,
            )
        )

    def _reset(self) -> None:
        self._set(Cleanup())

    def _set(self, cleanup: Cleanup) -> None:
        self._filled = Watch()  # an even side is rounded up, perhaps to what it was
        self.session.update(replace(self.session.project, cleanup=cleanup))

    def _why_no_reset(self) -> str | None:
        return "There is no clean-up." if self.session.project.cleanup == Cleanup() else None
