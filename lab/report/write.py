"""Writing `reports/<name>/`. Each file is replaced whole, so a reader never sees half of one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from lab.analysis.analyse import Analysis
from lab.common.files import replacing, write_whole
from lab.report import exports
from lab.report.addition import Addition
from lab.report.document import document
from lab.report.html import to_html
from lab.report.markdown import to_markdown
from lab.report.parts import Document, figures_in
from lab.report.sections.pairs import notable_pairs
from lab.report.sections.transcripts import transcripts
from lab.report.summary import summarise, to_json
from lab.report.transcripts import COMPANION, Bundle, Transcripts, pack_transcripts

PAGE, SUMMARY = "report.html", "summary.json"
FILES = (PAGE, COMPANION, "report.md", "replies.jsonl", "replies.csv", SUMMARY)
MAX_PAGE_BYTES = 10_000_000
_BUNDLE_MARKUP_BYTES = 64
_SAMPLE_NOTICE_BYTES = 1_000


def write_report(analysis: Analysis, additions: Sequence[Addition] = ()) -> Path:
    """Returns the page's path."""
    folder = analysis.run.report_folder
    exports.write_jsonl(folder / "replies.jsonl", analysis.table)
    exports.write_csv(folder / "replies.csv", analysis.table)
    write_whole(folder / SUMMARY, to_json(summarise(analysis, additions)))
    for name, text in (file for each in additions for file in each.files.items()):
        if text is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_whole(folder / name, text)

    packed = pack_transcripts(analysis, notable_pairs(analysis))
    everything = transcripts(packed.bundles, packed.bundles, analysis.study.pairs)
    report = document(analysis, everything, additions)
    _write_figures(folder / "figures", report)
    write_whole(folder / "report.md", to_markdown(report))

    held = _that_fit(report, packed)
    if len(held) < len(packed.bundles):
        companion = replace(report, sections=[everything])
        _write_page(folder / COMPANION, to_html(companion, packed, packed.bundles, back=PAGE))
        sample = transcripts(packed.bundles, held, analysis.study.pairs)
        report = replace(report, sections=[sample if each is everything else each for each in report.sections])
    else:
        (folder / COMPANION).unlink(missing_ok=True)
    _write_page(folder / PAGE, to_html(report, packed, held))
    return folder / PAGE


def files_of(folder: Path, additions: Sequence[Addition] = ()) -> list[str]:
    """What `write_report` has just left in its folder."""
    figures = sorted(f"figures/{path.name}" for path in folder.glob("figures/*.svg"))
    names = (*FILES, *figures, *(name for each in additions for name in each.files))
    return [name for name in names if (folder / name).is_file()]


def _that_fit(report: Document, packed: Transcripts) -> Sequence[Bundle]:
    room = MAX_PAGE_BYTES - _SAMPLE_NOTICE_BYTES - sum(len(piece.encode()) for piece in to_html(report, packed, ()))
    sizes = accumulate(len(bundle.packed) + _BUNDLE_MARKUP_BYTES for bundle in packed.bundles)
    return packed.bundles[: sum(size <= room for size in sizes)]


def _write_figures(folder: Path, report: Document) -> None:
    figures = {
        folder / f"{figure.name}.svg": figure.svg for each in report.sections for figure in figures_in(each.parts)
    }
    folder.mkdir(exist_ok=True)
    for stale in set(folder.glob("*.svg")) - figures.keys():
        stale.unlink(missing_ok=True)
    for path, svg in figures.items():
        write_whole(path, svg)


def _write_page(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
