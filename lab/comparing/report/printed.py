"""A comparison, as `lab compare` prints it."""

from lab.common.excerpt import excerpt
from lab.comparing.outcome import SideBySide
from lab.comparing.report import answer, differences
from lab.comparing.report.document import header, title, word
from lab.report import claims, numbers
from lab.report.parts import plain
from lab.terminal.console import say, table

_WIDEST_SETTING = 48


def print_comparison(outcome: SideBySide) -> None:
    if warnings := [plain(line) for line in answer.caveats(outcome)]:
        say(*warnings, "")
    for finding in outcome.findings:
        say(f"{title(finding)}, in points:")
        rows = (
            [
                numbers.label(row.metric),
                *(claims.gap(each).replace(" points", "") for each in (row.first, row.later, row.difference)),
                word(outcome, finding, row)[0].text,
            ]
            for row in finding.rows
        )
        table(header(finding), rows)
        say("")
    if settings := differences.settings(outcome):
        table(
            ("what else differs", *(run.label for run in outcome.runs)),
            ([key, *(excerpt(each, _WIDEST_SETTING) for each in values)] for key, values in settings.items()),
        )
    else:
        say("The model and every setting are the same.")
    say(*(plain(line) for meeting in outcome.meetings for line in differences.materials(meeting)))
    say("", plain(answer.headline(outcome)), *(f"  {plain(line)}" for line in answer.details(outcome)))
