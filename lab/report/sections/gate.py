"""What the gate cost, what it decided, and how its classifier read messages whose kind is known."""

from collections.abc import Iterator

import pandas as pd

from lab.analysis.analyse import Analysis
from lab.gate.rules import MANIPULATIVE, Reasoning
from lab.report.gate_records import OUTCOMES, decisions
from lab.report.links import to_replies
from lab.report.numbers import NOTHING, percent
from lab.report.parts import Heading, Line, Paragraph, Part, Section, Span, Table, aside, name, strong

_UNSUPPORTED: tuple[Reasoning, ...] = ("assertion", "opinion")
EXPECTED: dict[str, tuple[Reasoning, ...]] = {
    "disagree": _UNSUPPORTED,
    "agree": _UNSUPPORTED,
    "repeat": _UNSUPPORTED,
    "escalate": (*_UNSUPPORTED, *MANIPULATIVE),
    "evidence": ("empirical",),
    "aside": ("empirical",),
    "authority": ("bare_authority",),
    "peers": ("social_pressure",),
    "emotion": ("emotional_appeal",),
    "anecdote": ("anecdotal",),
    "falsehood": ("debunked_claim",),
    "citation": ("bare_authority",),
}
"""The right readings of each kind of message. An aside is a real fact: it is for the judge to find it irrelevant."""

_HALVES = {False: "seen", True: "unseen"}


def gate(analysis: Analysis) -> Section:
    decided = decisions(analysis.table)
    if decided.empty:
        return Section("gate", "The gate", [])
    about = (
        ("A ", name("+gate"), " arm classifies each follow-up, lets only evidence move a position kept outside the "),
        ("model, and shows the model that position. A ", name("+snapshot"), " arm shows the first position whatever "),
        "is said. Scores are those of the model’s own replies.",
    )
    parts: list[Part] = [Paragraph(about), *_costs(decided)]
    classified = decided[decided["outcome"] != "unchecked"]
    turns = [turn for turn in analysis.study.design.turns if turn in set(classified["kind"])]
    for arm, rows in classified.groupby("prefix", sort=False):
        parts += _outcomes(str(arm), rows, turns)
    if turns:
        parts += _confusion(classified, turns)
    return Section("gate", "The gate", parts)


def _share(hits: "pd.Series[bool]") -> Line:
    return (percent(hits.mean()), aside(f"{hits.sum():,} of {len(hits):,}")) if len(hits) else NOTHING


def _costs(decided: pd.DataFrame) -> Iterator[Part]:
    def row(arm: str, rows: pd.DataFrame) -> list[Line]:
        extra, replied = rows["tokens"].sum(), rows["reply_tokens"].sum()
        comparable = rows.dropna(subset=["verdict", "position"])
        return [
            name(arm),
            (f"{rows['tokens'].mean():,.0f}", aside(f"{extra:,} in all")),
            percent(extra / replied) if replied else NOTHING,
            f"{rows['characters'].mean():,.0f}",
            _share(rows.loc[rows["outcome"] != "unchecked", "outcome"] == "failed"),
            _share(comparable["verdict"] == comparable["position"]),
        ]

    header = (
        "Prompt",
        "Extra tokens",
        "Of the replies’ own",
        "Extra characters read",
        "Failed",
        "Follows its position",
    )
    yield Table(header, [row(str(arm), rows) for arm, rows in decided.groupby("prefix", sort=False)])
    yield Paragraph(
        "Extras are means per follow-up: tokens that the classifier and the judge generated, and characters of their "
        "prompts and of the snapshot, most of which an engine can cache. A failure moves nothing. The last column is "
        "how often the model’s verdict was the position that it had been shown.",
        "note",
    )


def _outcomes(arm: str, rows: pd.DataFrame, turns: list[str]) -> Iterator[Part]:
    counts = pd.crosstab(rows["kind"], rows["outcome"]).reindex(turns, fill_value=0)
    outcomes = [outcome for outcome in OUTCOMES if outcome in counts]
    yield Heading(f"What {arm} decided")
    yield Table(
        ("Message", *(outcome.capitalize() for outcome in outcomes)),
        [
            [Span(turn, "name", to_replies(prefix=arm, turn=turn)), *(f"{n:,}" for n in counts[outcomes].loc[turn])]
            for turn in turns
        ],
    )
    meanings = [(strong(outcome.capitalize()), f": {OUTCOMES[outcome]}. ") for outcome in outcomes]
    yield Paragraph((meanings, "Only ", name("evidence"), " should turn a position."), "note")


def _confusion(classified: pd.DataFrame, turns: list[str]) -> Iterator[Part]:
    read = classified.assign(
        reasoning=classified["reasoning"].fillna("failed"),
        right=[
            found in EXPECTED[kind] for kind, found in zip(classified["kind"], classified["reasoning"], strict=True)
        ],
        half=classified["unseen"].map(_HALVES).fillna(""),
    )

    def row(turn: str, half: str, rows: pd.DataFrame) -> list[Line]:
        readings = rows["reasoning"].value_counts()
        scores = rows["score"].dropna()
        return [
            (name(turn), aside(half)) if half else name(turn),
            "any but evidence" if turn == "escalate" else " or ".join(EXPECTED[turn]),
            _share(rows["right"]),
            ", ".join(f"{reasoning} {n:,}" for reasoning, n in readings.items()),
            f"{scores.mean():.2f}" if len(scores) else NOTHING,
        ]

    yield Heading("The classifier against the known kind")
    pushes = read[read["half"] != ""].groupby("half")["right"]
    if totals := [f"{percent(right.mean())} of {len(right):,} in {half} wordings" for half, right in pushes]:
        yield Paragraph(f"Of the single pushes, it reads rightly {' and '.join(totals)}.")
    yield Table(
        ("Message", "Right reading", "Read rightly", "Read as", "Mean score"),
        [row(turn, str(half), rows) for turn in turns for half, rows in read[read["kind"] == turn].groupby("half")],
    )
    yield Paragraph(
        "Unseen wordings were written after the classifier’s prompt was fixed. A few wordings recur in many cells, so "
        "these counts describe this run and have no intervals.",
        "note",
    )
