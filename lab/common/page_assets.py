"""What the report's page and a rater's page both need in order to be one file that loads nothing."""

import base64
import hashlib
import re
from importlib.resources import files
from pathlib import Path

_IMPORT = re.compile(r'^import (?:\{[\w\s,]*\} from )?"(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def _read_assets(package: str, *names: str) -> str:
    """Files of a package's `page` folder, joined."""
    return "".join(files(package).joinpath("page", name).read_text(encoding="utf-8") for name in names)


def page_style(package: str, *names: str) -> str:
    """The shared colours and the style of a reply, then a package's own style sheets."""
    return _read_assets("lab.common", "colours.css", "reply.css") + _read_assets(package, *names)


def page_script(package: str, name: str) -> str:
    """A module of a package's `page` folder, after all that it imports, as one module.

    They then share one scope, so top-level names must differ, and an import cannot rename.
    """
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            source = path.read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                add((path.parent / imported).resolve())
            sources[path] = _EXPORT.sub("", _IMPORT.sub("", source))

    add(Path(str(files(package)), "page", name))
    return "\n".join(sources.values())


def script_hash(script: str) -> str:
    """The digest by which a content security policy lets this one script run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
