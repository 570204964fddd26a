import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from spdda_engine.project import edits
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.spectra import Spectrum
from spdda_gui import theme
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import column
from spdda_gui.widgets.spectrum_plot import SpectrumPlot, spectrum_curve
from tests.project.fields import labelled_project

NAME = "=<b>Wet & dry</b>"


class OnePlot(View):
    title, icon = "Plot", "chart-line"

    def __init__(self, session):
        super().__init__(session)
        self.plot = SpectrumPlot()
        self.setLayout(column(self.plot))
        bands, values = Bands(np.ones(4, bool), np.array([500.0, 400, 600, 700])), np.array([2.0, 1, 4])
        spectrum = Spectrum(bands, np.array([0, 1, 3]), values, (values - 1, values + 1))
        self.plot.show_spectra(bands, [spectrum_curve(NAME, spectrum, "#ff0000")])


@pytest.fixture
def user(start, tmp_path):
    user = start([OnePlot])
    user.window.session.replace_project(labelled_project(tmp_path))
    return user


def save(user, kind, path):
    user.will(path)
    user.action(f"Save as {kind}").trigger()
    return path


def test_a_plot_saves_its_numbers_in_order_and_its_names_as_text(user, tmp_path):
    rows = list(csv.reader(save(user, "CSV", tmp_path / "plot.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["curve", "Wavelength (nm)", "Value", "lower", "upper"]
    assert {row[0] for row in rows[1:]} == {"'" + NAME}
    assert [list(map(float, row[1:])) for row in rows[1:]] == [[400, 1, 0, 2], [500, 2, 1, 3], [700, 4, 3, 5]]


def test_a_plot_never_replaces_imported_labels(user, tmp_path):
    session = user.window.session
    (points := tmp_path / "points.csv").write_text("row,col,class")
    session.update(edits.protect_label_files(session.project, session.current_scene.id, [points]))
    user.will(points, "Yes")
    user.action("Save as CSV").trigger()
    assert (points.read_text(), "never replaced" in user.messages[-1]) == ("row,col,class", True)


def test_a_plot_saves_as_svg(user, tmp_path):
    path = save(user, "SVG", tmp_path / "plot.svg")
    assert NAME in "".join(ElementTree.parse(path).getroot().itertext())
    assert 'stroke="#ff0000"' in path.read_text("utf-8")


def test_a_plot_follows_the_theme_and_saves_as_png(user, tmp_path):
    for colours in (theme.LIGHT, theme.DARK):
        assert (
            QImage(str(save(user, "PNG", tmp_path / f"{colours.panel}.png"))).pixelColor(2, 2).name() == colours.panel
        )
        user.click("Dark theme")
