"""What `--out` holds: before a try has its answer, for an unchanged prompt, and at the end."""

from collections.abc import Sequence

from lab.report import summary
from lab.report.addition import Addition
from lab.report.write import FILES, SUMMARY, files_of
from lab.tryout.out_folder import OutFolder
from lab.tryout.outcome import GateResult, TryOutcome
from lab.tryout.report.ablation import TRIMMED
from lab.tryout.report.comment import comment, notice

COMMENT = "comment.md"


def begin(out: OutFolder, ablating: bool = False) -> None:
    """This stays if the try fails, is refused or is killed. It leaves out the reason, which may quote the prompt."""
    _without_a_run(out, "no answer", "The try did not finish, so it has no answer. Its output says why.", None)
    out.check_free((*FILES, TRIMMED) if ablating else FILES)


def unchanged(out: OutFolder) -> None:
    _without_a_run(out, "the gate passes", "The prompt is unchanged, so it is no worse. Nothing was run.", "pass")


def finish(out: OutFolder, outcome: TryOutcome, additions: Sequence[Addition]) -> None:
    """After the report is written."""
    folder = outcome.analysis.run.report_folder
    files = {name: (folder / name).read_bytes() for name in files_of(folder, additions)}
    out.check_free(files)
    out.hold(files | {COMMENT: comment(outcome, additions).encode()})


def _without_a_run(out: OutFolder, title: str, answer: str, gate: GateResult | None) -> None:
    said = summary.without_a_run(answer) | {"complete": gate is not None, "gate": gate}
    out.hold({SUMMARY: summary.to_json(said).encode(), COMMENT: notice(title, answer).encode()})
