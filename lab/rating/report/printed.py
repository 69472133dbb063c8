"""What `lab packet import` prints."""

from collections.abc import Mapping
from typing import Any

from lab.rating.agreement import CHECKS
from lab.report.numbers import NOTHING, percent
from lab.terminal.console import say, table


def print_agreement(ratings: Mapping[str, Any], new_answers: Mapping[str, int]) -> None:
    """`ratings` is that key of `summary.json`."""

    def shown(found: Mapping[str, float] | None) -> str:
        return (
            "{} ({} to {})".format(*(percent(found[key]) for key in ("estimate", "low", "high"))) if found else NOTHING
        )

    table(
        ("rater", "new answers", "answered"),
        ((r["id"], f"{new_answers[r['id']]:,}", f"{r['answered']:,} of {r['asked']:,}") for r in ratings["raters"]),
    )
    say("")
    table(
        ("agreement (95%)", "between raters", "with the lab"),
        ((check.title, *map(shown, ratings["agreement"][check.name].values())) for check in CHECKS),
    )
