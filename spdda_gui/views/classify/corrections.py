"""Painting corrections, and finding the places that need them most."""

from functools import partial

from spdda_engine.labels.regions import rasterise
from spdda_engine.mapping.suggestions import suggest_places
from spdda_engine.project.scenes import SceneEntry
from spdda_gui.actions import Action, ActionButton, refresh_actions
from spdda_gui.painting.bar import PaintingBar
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap, Unpacked
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, label, section
from spdda_gui.widgets.map.furniture import Marker
from spdda_gui.widgets.map.viewport import Viewport
from spdda_gui.workers.lane import Lane

HINT = "Choose a class and a tool, and paint where the map is wrong. It follows each stroke."
CLOSE_UP = 10  # screen pixels to a pixel of the scene


class Corrections(Follower):
    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self.tools = PaintingBar(shown.scene_map, ["correction"])
        self.places: list[tuple[int, int]] = []
        self._shown, self._canvas = shown, shown.scene_map.canvas
        self._suggesting, self._visited = False, 0
        self._inputs, self._lane = Watch(), Lane(self)
        self.state = label(kind="hint")
        suggest = Action(
            self,
            "Suggest places",
            self._toggle,
            key="S",
            icon="map-marker-question-outline",
            tip="Ring the places where a label would help most.",
            blocked_by=shown.why_none,
            checked=self._is_suggesting,
        )
        actions = (
            Action(self, "Go to the next place", self._visit, key="G", icon="crosshairs", blocked_by=self._why_nowhere),
            Action(self, "Remove all corrections", self._clear, icon="trash-can-outline", blocked_by=self._why_none),
        )
        self.setLayout(column(section("Corrections", self.state, ActionButton(suggest), actions=actions)))
        shown.changed.connect(self._refresh_if_visible)
        self.tools.overlay.counted.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        pixels = sum(self.tools.overlay.counts.get("correction", {}).values())
        self.state.setText(f"{pixels:,} pixels are corrected. They never count in the scores." if pixels else HINT)
        entry, shown = self.session.current_scene, self._shown.map
        suggesting = self._suggesting and not self._shown.blind
        if self._shown.blind and self._canvas.tool:
            self.tools.use(None)
        for part in (self, self.tools):
            part.setEnabled(not self._shown.blind)
        if not self._inputs.differs(suggesting, shown and shown.stored):
            return
        if suggesting and entry and shown:
            self._lane.request(partial(_suggest, shown, entry), self._show_places)
        else:
            self._lane.cancel()
            self._show_places([])

    def _show_places(self, places: list[tuple[int, int]]) -> None:
        if places or self.places:
            self._canvas.set_markers([Marker(*place, "#ffffff") for place in places])
        self.places, self._visited = places, 0
        refresh_actions(self)

    def _is_suggesting(self) -> bool:
        return self._suggesting

    def _toggle(self) -> None:
        self._suggesting = not self._suggesting
        self.refresh()

    def _visit(self) -> None:
        row, col = self.places[self._visited % len(self.places)]
        self._visited += 1
        self._canvas.set_viewport(Viewport(col + 0.5, row + 0.5, max(CLOSE_UP, self._canvas.viewport.scale)))

    def _clear(self) -> None:
        entry = self.session.current_scene
        painted = [region for region in (entry.regions if entry else ()) if region.role == "correction"]
        self.tools.editor.change("Remove the corrections", painted, lambda region: None)

    def _why_nowhere(self) -> str | None:
        return None if self.places else "Suggest places first."

    def _why_none(self) -> str | None:
        entry = self.session.current_scene
        return None if entry and entry.class_ids("correction") else "This scene has no corrections."


def _suggest(shown: Unpacked, entry: SceneEntry) -> list[tuple[int, int]]:
    corrected = rasterise(entry.regions, entry.shape, ["correction"])
    return suggest_places(shown.raw.ids, shown.confidence, corrected)
