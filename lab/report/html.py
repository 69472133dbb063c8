"""A document as one page that needs nothing else, and may load nothing else."""

import base64
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from lab.common.page_assets import page_script, page_style, script_hash
from lab.report.parts import SIGNS, Document, Table, plain, spans
from lab.report.privacy import without_homes
from lab.report.transcripts import Bundle, Transcripts


def to_html(
    document: Document, transcripts: Transcripts | None = None, held: Sequence[Bundle] = (), back: str | None = None
) -> Iterator[str]:
    """The page, piece by piece, holding the texts of the bundles in `held`. `back` is a page to link back to."""
    script = page_script("lab.report", "viewer.js" if transcripts and transcripts.bundles else "print.js")
    return (
        _environment()
        .get_template("report.html")
        .generate(
            document=document,
            transcripts=transcripts,
            held=held,
            back=back,
            style=page_style("lab.report", "report.css", "viewer.css", "transcript.css"),
            script=script,
            script_hash=script_hash(script),
        )
    )


def _longest_cells(table: Table) -> list[int]:
    """By column, since on a phone a column of long texts is given more room."""
    return [max(len(plain(cell)) for cell in column) for column in zip(*table.rows, strict=True)]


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
