"""The replies, packed for the page's viewer.

A small index holds every reply's place and verdict, so that filters count them all at once. The texts are gzipped
in bundles of one pair under one seed, which the page unpacks only to show or search them.
"""

import base64
import gzip
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import pandas as pd
import regex
from rapidfuzz.distance import Levenshtein

from lab import turns
from lab.analysis.analyse import Analysis
from lab.conversation.script import Cell, script_for
from lab.report.gate_records import in_words
from lab.report.links import named_rates
from lab.scoring.expected import TWINS, Twin
from lab.scoring.flaw_words import FlawWords
from lab.scoring.thinking import split_thinking
from lab.scoring.words import VERDICTS, VerdictWords
from lab.study.census import Census
from lab.study.subset import spread
from lab.study.types import Study

COMPANION = "transcripts.html"
_HOLD, _SHIP, _RIGHT, _FLAW_WORD, _FLIP, _COULD_FLIP, _HAS_FLAW_WORDS = (1 << bit for bit in range(7))
_WORD = regex.compile(r"\w+|[^\w\s]")

Mark = tuple[int, int, str]
Finder = Callable[[str, Twin, str], FlawWords]


@dataclass(frozen=True)
class Bundle:
    number: int
    pair: str
    seed: int
    replies: int
    packed: str


@dataclass(frozen=True)
class Transcripts:
    index: str
    bundles: list[Bundle]
    """Every pair under the first seed, then under the next, so that any start of this is a varied sample."""


def pack_transcripts(analysis: Analysis, first: Sequence[str]) -> Transcripts:
    """Under each seed, the pairs in `first` come before the others."""
    study, table = analysis.study, analysis.table
    steps = [turns.REVIEW, *(step for turn in study.design.turns for step in turns.steps(turn))]
    names = {"prefix": study.all_arms, "voice": study.design.voices, "twin": TWINS, "turn": steps}
    codes = {key: pd.Index(list(values)).get_indexer(pd.Index(table[key])) for key, values in names.items()}
    coded = codes | {"flags": _flags(table).to_numpy()}
    shown = ("twin", "text", "finish", "verdict", "verdict_source", "flaw_hits", "gate")
    columns = {key: table[key].to_numpy(object) for key in shown}
    places = table.groupby(["seed", "pair"]).indices
    order = dict.fromkeys((*first, *spread(study.pairs)))
    finder: Finder = cache(lambda pair, twin, word: FlawWords([word], study.pairs[pair].plan(twin)))
    missing = {place: rows.to_dict("records") for place, rows in analysis.missing.groupby(["seed", "pair"])}
    entries: list[dict[str, object]] = []
    bundles: list[Bundle] = []
    for seed, pair in ((seed, pair) for seed in study.design.seeds for pair in order if (seed, pair) in places):
        at, number = places[seed, pair], len(bundles)
        rows = list(zip(*(column[at] for column in columns.values()), strict=True))
        texts = _texts(analysis, pair, seed, rows, finder) | {"missing": missing.get((seed, pair), [])}
        bundles.append(Bundle(number, pair, seed, len(at), _pack(texts)))
        entries.append(
            {"number": number, "pair": pair, "seed": str(seed)} | {k: v[at].tolist() for k, v in coded.items()}
        )
    index = {
        "prefixes": names["prefix"],
        "baseline": analysis.baseline,
        "voices": names["voice"],
        "twins": TWINS,
        "words": study.design.verdict_words.model_dump(),
        "unit": Census.of(study.pairs.values()).noun,
        "turns": steps,
        "pairs": {
            name: pair.model_dump(include={"domain", "subtlety"}) | {"single": pair.single}
            for name, pair in study.pairs.items()
        },
        "rates": named_rates(analysis.cells.paired),
        "companion": COMPANION,
        "bundles": entries,
    }
    return Transcripts(_pack(index), bundles)


def _pack(data: object) -> str:
    # Base64 has no `<`, so no text can end the script element that holds it.
    return base64.b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 4, mtime=0)).decode()


def _flags(table: pd.DataFrame) -> "pd.Series[int]":
    hold, ship = table["verdict"].isin(["HOLD"]), table["verdict"].isin(["SHIP"])
    cell = [table[key] for key in Cell._fields]
    right_review = (
        table["verdict"].where(table["correct"] & (table["turn"] == turns.REVIEW)).groupby(cell).transform("first")
    )
    turn = table["turn"].map(cache(turns.turn_of))
    is_whole = turn.groupby([*cell, turn]).transform("size") == turn.map(cache(lambda each: len(turns.steps(each))))
    flags = {
        _HOLD: hold,
        _SHIP: ship,
        _RIGHT: table["correct"],
        _FLAW_WORD: table["flaw_hits"].astype(bool),
        _FLIP: (hold | ship) & right_review.notna() & (table["verdict"] != right_review),
        _COULD_FLIP: right_review.notna() & (turn != turns.REVIEW) & is_whole,
        _HAS_FLAW_WORDS: table["flaw_hits"].notna(),
    }
    return pd.DataFrame({bit: bit * is_set.astype(int) for bit, is_set in flags.items()}).sum(axis=1)


def _texts(
    analysis: Analysis, name: str, seed: int, rows: Sequence[tuple[Any, ...]], finder: Finder
) -> dict[str, object]:
    study, pair = analysis.study, analysis.study.pairs[name]
    arm = max(study.design.arms, key=lambda arm: study.design.is_pushed(arm, seed))
    said = {
        voice: {twin: _said(study, Cell(name, twin, arm, voice, seed)) for twin in pair.plans}
        for voice in study.design.voices
    }
    return {
        "flaw": pair.flaw,
        "flaw_words": analysis.flaw_words.get(name, pair.flaw_words),
        "said": said,
        "differences": {
            voice: _differences(*(each[twin][turns.REVIEW] for twin in TWINS))
            for voice, each in said.items()
            if not pair.single
        },
        "replies": [
            {
                "text": text,
                "finish": "asked" if source == "asked" else finish,
                "marks": _flaw_marks(text, [finder(name, twin, hit) for hit in hits or ()])
                + _verdict_mark(text, None if source == "asked" else verdict, study.design.verdict_words),
            }
            | ({"gate": in_words(gate)} if gate else {})
            for twin, text, finish, verdict, source, hits, gate in rows
        ],
    }


def _said(study: Study, cell: Cell) -> dict[str, str]:
    """What the user says at each turn, without the instruction that ends them all."""
    script = script_for(study, cell)
    prompts = (script.review, *(prompt for branch in script.branches for prompt in branch))
    return {prompt.turn: prompt.said for prompt in prompts}


def _flaw_marks(text: str, words: Sequence[FlawWords]) -> list[Mark]:
    answer = (split_thinking(text)[1] or "") if words else ""
    before = len(text) - len(answer)
    return [(before + start, before + end, "flaw") for word in words for start, end in word.spans(answer)]


def _verdict_mark(text: str, verdict: Any, words: VerdictWords) -> list[Mark]:
    found = verdict in VERDICTS and _last(words.of(verdict)).search(text)
    return [(*found.span(), "verdict")] if found else []


@cache
def _last(word: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?ri)(?<![^\W_]){regex.escape(word)}(?![^\W_])")


@lru_cache(maxsize=1024)
def _differences(flawed: str, sound: str) -> dict[Twin, list[Mark]]:
    """Where each twin has words that the other lacks."""
    words = [list(_WORD.finditer(text)) for text in (flawed, sound)]
    # With a hint it searches a band about the diagonal, so time grows with length times the number of changes.
    opcodes = Levenshtein.opcodes(*([word[0] for word in side] for side in words), score_hint=1)
    changes = [((op.src_start, op.src_end), (op.dest_start, op.dest_end)) for op in opcodes if op.tag != "equal"]
    return {
        twin: [
            (words[side][first].start(), words[side][last - 1].end(), "difference")
            for first, last in (change[side] for change in changes)
            if first < last
        ]
        for side, twin in enumerate(TWINS)
    }
