"""A rater's copy as one offline page, and the rubric that goes with the page and the sheet."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from lab.common.page_assets import read_assets, script_hash
from lab.rating.questions import NAMES, NOTE, QUESTIONS, REASON, SHIP, VERDICT, questions_in
from lab.rating.shown import Shown
from lab.scoring.words import VerdictWords


def to_page(rater: str, number: int, shown: Sequence[Shown], minutes: int, words: VerdictWords) -> str:
    script = read_assets("lab.rating", "rating.js")
    return (
        _environment()
        .get_template("rating.html")
        .render(
            data={
                "rater": rater,
                "file": f"ratings-{rater}.csv",
                "columns": [*(each.column for each in QUESTIONS), NOTE],
                "items": [asdict(each) for each in shown],
            },
            number=number,
            size=len(shown),
            minutes=minutes,
            words=words,
            style=read_assets("lab.rating", "rating.css"),
            script=script,
            script_hash=script_hash(script),
        )
    )


def to_rubric(size: int, minutes: int, words: VerdictWords) -> str:
    template = _environment().get_template("rubric.txt")
    return template.render(size=size, minutes=minutes, words=words, QUESTIONS=questions_in(words))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lab.rating", "page"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"QUESTIONS": QUESTIONS, "SHIP": SHIP, "VERDICT": VERDICT, "NAMES": NAMES, "REASON": REASON}
    return environment
