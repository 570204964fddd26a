"""The row of painting tools."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from spdda_engine.labels.regions import Role
from spdda_gui.actions import Action, refresh_actions
from spdda_gui.painting.drawing import BrushTool, PolygonTool, RectangleTool, WandTool
from spdda_gui.painting.editor import RegionEditor
from spdda_gui.painting.overlay import RegionOverlay
from spdda_gui.painting.selecting import SelectTool
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import row, tool_button
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.widgets.map.tool import Tool


class PaintingBar(Follower):
    """Puts the tools into a map's toolbar and the regions onto its canvas: `PaintingBar(scene_map, ["correction"])`.

    Only regions of those roles are shown and edited, and new ones get the first. Digits choose the class.
    """

    def __init__(self, scene_map: SceneMap, roles: Sequence[Role]) -> None:
        super().__init__(scene_map.session)
        self.canvas = scene_map.canvas
        self.editor = editor = RegionEditor(self.session, roles, self)
        self.overlay = RegionOverlay(scene_map, roles)
        self._select, self._wand = SelectTool(editor, self.canvas), WandTool(editor)
        tools: tuple[tuple[str, str, str, Tool | None, str], ...] = (
            ("Pan", "H", "hand-back-right-outline", None, "Drag to pan."),
            (
                "Select",
                "V",
                "cursor-default-outline",
                self._select,
                "Click or drag a box; then drag to move or reshape.",
            ),
            ("Polygon", "P", "vector-polygon", PolygonTool(editor), "Click the corners, then press Enter."),
            ("Rectangle", "R", "vector-rectangle", RectangleTool(editor), "Drag from corner to corner."),
            ("Brush", "B", "brush", BrushTool(editor), "[ and ] change its width."),
            ("Eraser", "E", "eraser", BrushTool(editor, erases=True), "Hidden classes are not erased."),
            ("Wand", "W", "auto-fix", self._wand, "Click to take the connected pixels of like spectrum."),
        )
        choices = [
            Action(self, title, partial(self.use, tool), key=key, icon=icon, tip=tip, checked=partial(self.uses, tool))
            for title, key, icon, tool, tip in tools
        ]
        self.width_box = QSpinBox(minimum=1, maximum=499, singleStep=2, suffix=" px", value=editor.brush_width)
        self.width_box.setToolTip("The width of the brush and the eraser")
        self.angle_box = QDoubleSpinBox(minimum=0.1, maximum=45, singleStep=0.5, decimals=1, suffix="°")
        self.angle_box.setValue(editor.wand_degrees)
        self.angle_box.setToolTip("The largest spectral angle from the pixel that you click")
        for box in (self.width_box, self.angle_box):
            box.valueChanged.connect(self._take_settings)
            box.editingFinished.connect(self.canvas.setFocus)
        self.setLayout(row(*map(tool_button, choices), self.width_box, self.angle_box, spacing=2))
        scene_map.toolbar.insertSeparator(scene_map.toolbar_end)
        scene_map.toolbar.insertWidget(scene_map.toolbar_end, self)

        Action(self, "Narrower brush", self.width_box.stepDown, key="[")
        Action(self, "Wider brush", self.width_box.stepUp, key="]")
        Action(self, "Select all visible regions", self._select_all, key="Ctrl+A")
        self.delete = Action(
            self,
            "Delete the selected regions",
            editor.delete_selection,
            key="Del; Backspace",
            icon="trash-can-outline",
            blocked_by=editor.why_no_selection,
        )
        for position in range(9):
            QShortcut(QKeySequence(Qt.Key.Key_1 + position), self, partial(self._choose_class, position))
        editor.changed.connect(self._show_state)
        self._show_state()

    def use(self, tool: Tool | None) -> None:
        self.canvas.set_tool(tool)
        self.canvas.setFocus()
        self._show_state()

    def uses(self, tool: Tool | None) -> bool:
        return self.canvas.tool is tool

    def refresh(self) -> None:
        self.overlay.refresh()
        self._select.follow_selection()

    def _show_state(self) -> None:
        self.width_box.setVisible(isinstance(self.canvas.tool, BrushTool))
        self.angle_box.setVisible(self.uses(self._wand))
        self._select.follow_selection()
        refresh_actions(self)

    def _select_all(self) -> None:
        self.use(self._select)
        self.editor.select(self.editor.regions)

    def _take_settings(self) -> None:
        self.editor.brush_width, self.editor.wand_degrees = self.width_box.value(), self.angle_box.value()
        self.canvas.update()

    def _choose_class(self, position: int) -> None:
        for entry in self.session.project.classes[position : position + 1]:
            self.session.choose_class(entry.id)
