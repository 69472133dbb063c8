"""Where a try writes when it is given no study."""

import os
from pathlib import Path


def tries_folder() -> Path:
    """One folder for them all, so that the controls are shared and no project is littered."""
    from platformdirs import user_data_path

    return Path(os.environ.get("LAB_TRIES") or user_data_path("prefix-lab") / "tries").absolute()
