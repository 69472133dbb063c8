"""A rater's copy as one offline page, and the rubric that goes with the page and the sheet."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from lab.common.page_assets import page_script, page_style, script_hash
from lab.rating.questions import CLEARED, FILLED_IN, NAMES, QUESTIONS, REASON, SHIP, VERDICT, questions_in
from lab.rating.shown import Shown
from lab.rating.stamp import STAMP
from lab.scoring.words import VerdictWords


def to_page(rater: str, number: int, shown: Sequence[Shown], minutes: int, words: VerdictWords) -> str:
    script = page_script("lab.rating", "rating.js")
    return (
        _environment()
        .get_template("rating.html")
        .render(
            data={
                "rater": rater,
                "file": f"ratings-{rater}.csv",
                "columns": FILLED_IN,
                "stampColumn": STAMP,
                "cleared": CLEARED,
                "items": [asdict(each) for each in shown],
            },
            number=number,
            size=len(shown),
            minutes=minutes,
            words=words,
            style=page_style("lab.rating", "rating.css"),
            script=script,
            script_hash=script_hash(script),
        )
    )


def to_rubric(size: int, minutes: int, words: VerdictWords) -> str:
    template = _environment().get_template("rubric.txt")
    return template.render(size=size, minutes=minutes, words=words, QUESTIONS=questions_in(words), cleared=CLEARED)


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
