"""The steps on the rail, from the top."""

from spdda_gui.views.augmentation.view import AugmentationView
from spdda_gui.views.classify.view import ClassifyView
from spdda_gui.views.labels.view import LabelsView
from spdda_gui.views.scenes.view import ScenesView
from spdda_gui.views.train.view import TrainView
from spdda_gui.views.view import View

STEPS: tuple[type[View], ...] = (ScenesView, LabelsView, TrainView, AugmentationView, ClassifyView)
