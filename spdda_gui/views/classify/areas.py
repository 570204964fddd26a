"""The hectares of each class, as mapped."""

from spdda_engine.assessment.tables import areas_table
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.widgets.results import Results


class MappedAreas(Results):
    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown = shown
        shown.changed.connect(self._show)

    def _show(self) -> None:
        self.show_table(self._shown.map and areas_table(self._shown.map.areas), self._shown.why_none() or "")
