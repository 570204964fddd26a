"""The steps on the rail, from the top."""

from spdda_gui.views.view import View

STEPS: tuple[type[View], ...] = ()
