"""The folder where SPDDA keeps a user's preferences, log and unsaved work."""

import os
from pathlib import Path

import platformdirs


def folder() -> Path:
    return Path(os.environ.get("SPDDA_HOME") or platformdirs.user_data_path("SPDDA", appauthor=False))


def log_file() -> Path:
    return folder() / "spdda.log"
