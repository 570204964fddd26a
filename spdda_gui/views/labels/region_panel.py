"""The class and the role of regions."""

from dataclasses import replace

from spdda_gui.painting.bar import PaintingBar
from spdda_gui.painting.roles import RoleBox
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, label, row, swatch, tool_button


class RegionPanel(Follower):
    """Sets them for the selected regions or, with none selected, for those drawn next."""

    def __init__(self, tools: PaintingBar) -> None:
        super().__init__(tools.session)
        self._editor, self._listed, self._scene = tools.editor, Watch(), Watch()
        self.heading = label(kind="heading", wrap=False)
        self.class_box, self.role_box = combo_box(), RoleBox(tools.editor.roles)
        self.class_box.activated.connect(self._reassign)
        self.role_box.activated.connect(self._change_role)
        fields = form(("Class", self.class_box), ("Use for", self.role_box))
        self.setLayout(column(row(self.heading, None, tool_button(tools.delete)), fields))
        self._editor.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        session, editor, selection = self.session, self._editor, self._editor.selection
        classes, entry = session.project.classes, session.current_scene
        only_reference = entry and entry.class_ids("reference") and not entry.class_ids("training")
        if entry and self._scene.differs(entry.id, bool(only_reference)):
            editor.role = "reference" if only_reference else "training"
        if self._listed.differs(classes):
            self.class_box.clear()
            for one in classes:
                self.class_box.addItem(swatch(one.colour), one.title, one.id)
        class_ids = {region.class_id for region in selection} or {
            one.id for one in filter(None, [session.current_class])
        }
        roles = {region.role for region in selection} or {editor.role}
        self.class_box.setCurrentIndex(self.class_box.findData(class_ids.pop()) if len(class_ids) == 1 else -1)
        self.role_box.show_role(roles.pop() if len(roles) == 1 else None)
        pixels = sum(len(region.pixels) for region in selection)
        self.heading.setText(f"Selected: {len(selection):,} ({pixels:,} pixels)" if selection else "New regions")

    def _reassign(self) -> None:
        editor, class_id = self._editor, self.class_box.currentData()
        editor.change("Reassign regions", editor.selection, lambda region: replace(region, class_id=class_id))
        self.session.choose_class(class_id)

    def _change_role(self) -> None:
        editor, role = self._editor, self.role_box.role
        if editor.selection:
            editor.change("Change what regions are for", editor.selection, lambda region: replace(region, role=role))
        else:
            editor.role = role
