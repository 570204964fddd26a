"""The facts of the current scene."""

from PySide6.QtCore import Qt

from spdda_engine.scene.picture import metres_per_pixel
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use
from spdda_gui.dialogs import plain
from spdda_gui.state.session import Session
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column
from spdda_gui.widgets.table import Table


class Details(Follower):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table("", "")
        self.table.setHeaderHidden(True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.header().setSectionResizeMode(0, self.table.header().ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(1, self.table.header().ResizeMode.Stretch)
        self.setLayout(column(self.table))
        self.setContentsMargins(0, 10, 0, 0)

    def refresh(self) -> None:
        scene = self.session.scene(self.session.current_scene)
        facts = _facts(scene) if scene else {}
        with self.table.filling(list(facts.items())) as items:
            for item, fact in zip(items, facts.values(), strict=True):
                item.setToolTip(1, plain(fact))


def _facts(scene: Scene) -> dict[str, str]:
    grid, wavelengths, size = scene.grid, scene.bands.wavelengths, metres_per_pixel(scene.grid)
    return {
        "File": scene.name,
        "Folder": str(scene.path.parent),
        "Rows × columns": f"{grid.rows:,} × {grid.cols:,}",
        "Bands": f"{len(scene.bands)}, {len(bands_in_use(scene))} in use",
        "Wavelengths": "not known" if wavelengths is None else f"{wavelengths.min():.0f} to {wavelengths.max():.0f} nm",
        "Data type": scene.dtype.name,
        "No data": "not set" if scene.nodata is None else f"{scene.nodata:g}",
        "Pixel size": f"{size:.3g} m" if size else "not known",
        "CRS": grid.crs or "none",
    }
