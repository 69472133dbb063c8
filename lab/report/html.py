"""A document as one page that needs nothing else, and may load nothing else."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from lab.report.parts import SIGNS, Document, spans
from lab.report.privacy import without_homes
from lab.report.transcripts import Bundle, Transcripts

_SCRIPTS = ("data.js", "comparison.js", "viewer.js")


def to_html(document: Document, transcripts: Transcripts, held: Sequence[Bundle]) -> Iterator[str]:
    """The page, piece by piece, holding the texts of the bundles in `held`."""
    script = "".join(map(_asset, _SCRIPTS))
    return (
        _environment()
        .get_template("report.html")
        .generate(
            document=document,
            transcripts=transcripts,
            held=held,
            style=_asset("report.css") + _asset("viewer.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _asset(name: str) -> str:
    return files("lab.report").joinpath("page", name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lab.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["SIGNS"] = SIGNS
    environment.filters |= {
        "spans": spans,
        "public": without_homes,
        "kind": lambda part: type(part).__name__,
        "base64": lambda text: base64.b64encode(text.encode()).decode(),
    }
    return environment
