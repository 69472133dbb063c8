"""A document as one page that needs nothing else, and may load nothing else."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from lab.report.parts import SIGNS, Document, Table, plain, spans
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


def _longest_cells(table: Table) -> list[int]:
    """By column, since on a phone a column of long texts is given more room."""
    return [max(len(plain(cell)) for cell in column) for column in zip(*table.rows, strict=True)]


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
        "longest_cells": _longest_cells,
        "public": without_homes,
        "kind": lambda part: type(part).__name__,
        "base64": lambda text: base64.b64encode(text.encode()).decode(),
    }
    return environment
