"""What the report's page and a rater's page both need in order to be one file that loads nothing."""

import base64
import hashlib
from importlib.resources import files


def read_assets(package: str, *names: str) -> str:
    """Files of a package's `page` folder, joined."""
    return "".join(files(package).joinpath("page", name).read_text(encoding="utf-8") for name in names)


def script_hash(script: str) -> str:
    """The digest by which a content security policy lets this one script run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
