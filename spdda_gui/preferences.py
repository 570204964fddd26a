"""What the window remembers from one start to the next."""

from PySide6.QtCore import QSettings

from spdda_engine import home


def preferences() -> QSettings:
    return QSettings(str(home.folder() / "preferences.ini"), QSettings.Format.IniFormat)
