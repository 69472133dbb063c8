"""What `lab packet import` and `lab packet exclude` print."""

from collections.abc import Mapping
from typing import Any

from lab.rating.agreement import CHECKS
from lab.report.numbers import NOTHING, percent
from lab.terminal.console import say, table


def print_ratings(ratings: Mapping[str, Any], new_answers: Mapping[str, int]) -> None:
    """`ratings` is that key of `summary.json`."""
    table(
        ("rater", "new answers", "answered", "agrees with the others", ""),
        (
            (
                rater["name"],
                f"{new_answers.get(rater['id'], 0):,}",
                f"{rater['answered']:,} of {rater['asked']:,}",
                _share(rater["with_others"]),
                "left out" if rater["excluded"] else "stands apart: see the report" if rater["stands_apart"] else "",
            )
            for rater in ratings["raters"]
        ),
    )
    say("")
    table(
        ("agreement (95%)", "between raters", "with the lab"),
        ((check.title, *map(_share, ratings["agreement"][check.name].values())) for check in CHECKS),
    )
    say("", ratings["answer"])


def _share(found: Mapping[str, float | None] | None) -> str:
    ends = [percent(number) for key in ("estimate", "low", "high") if found and (number := found[key]) is not None]
    return "{} ({} to {})".format(*ends) if ends else NOTHING
