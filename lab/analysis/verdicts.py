"""How a run's verdicts were got, where they are missing, and whether its answer rests on those that were asked for."""

from typing import NamedTuple

from lab.analysis.analyse import Analysis
from lab.analysis.threats import MISSING_SHARE
from lab.scoring.verdict import opening_verdict


class MissingShare(NamedTuple):
    arm: str
    turn: str
    twin: str
    share: float


class Chosen(NamedTuple):
    """Of the replies whose verdict was asked for or forced."""

    replies: int
    cut_off: int
    opening_with_one: int
    """How many begin with a verdict of their own, as a small model's often do."""
    contradicted: int
    """How many of those got the other one."""


class Change(NamedTuple):
    """A hypothesis's outcome, or the word for a prompt, and what it is on read verdicts alone."""

    subject: str
    with_all: str
    read_alone: str


def sources(analysis: Analysis) -> dict[tuple[str, str], dict[str, float]]:
    """By arm and turn, the share of each source. The share of `none` has no verdict."""
    table = analysis.table.assign(verdict_source=analysis.table["verdict_source"].fillna("none"))
    return {
        (str(arm), str(turn)): {str(each): share for each, share in found.value_counts(normalize=True).items()}
        for (arm, turn), found in table.groupby(["prefix", "turn"], sort=False)["verdict_source"]
    }


def many_missing(analysis: Analysis) -> list[MissingShare]:
    """The worst first, and the reference arms last. Pooling would hide a model that changes its mind in words."""
    table = analysis.table
    shares = table.assign(share=table["verdict"].isna()).groupby(["prefix", "turn", "twin"], sort=False)["share"].mean()
    found = map(MissingShare._make, shares[shares > MISSING_SHARE].reset_index().itertuples(index=False))
    return sorted(found, key=lambda each: (each.arm not in analysis.arms, -each.share))


def chosen(analysis: Analysis) -> Chosen:
    design, rows = analysis.study.design, analysis.table[analysis.asked]
    openings = [opening_verdict(text, design.verdict_words) for text in rows["text"]]
    return Chosen(
        replies=len(rows),
        cut_off=int(((rows["finish"] == "forced") & (rows["tokens"] > (design.max_tokens or 0))).sum()),
        opening_with_one=sum(map(bool, openings)),
        contradicted=sum(first not in (None, last) for first, last in zip(openings, rows["verdict"], strict=True)),
    )


def changes_on_read_verdicts(analysis: Analysis) -> list[Change]:
    """What would be decided otherwise if a reply that was asked for its verdict had none."""
    if not analysis.asked.any() or analysis.is_install_check:
        return []
    alone = _decisions(analysis.on_read_verdicts)
    return [Change(key[1], word, alone[key]) for key, word in _decisions(analysis).items() if alone[key] != word]


def _decisions(analysis: Analysis) -> dict[tuple[str, str], str]:
    words = {("arm", arm): analysis.readings[arm].word for arm in analysis.candidates}
    outcomes = {("claim", each.hypothesis.id): each.outcome for each in analysis.judgements if not analysis.partial}
    return {**words, **outcomes}
