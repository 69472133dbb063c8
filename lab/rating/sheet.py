"""A rater's copy as rows, and as a CSV. A sheet cannot hide a reply, so the plans come first, alone."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace

from lab.common.sheets import text_cell
from lab.rating.questions import NAMES, NOT_ASKED, NOTE, QUESTIONS, REASON, SHIP, VERDICT, Question
from lab.rating.shown import Shown, plans_in
from lab.scoring.words import VerdictWords

ID, TASK, REPLY = "id", "task", "reply"
COLUMNS = (
    ID,
    TASK,
    "plan",
    SHIP.column,
    REPLY,
    VERDICT.column,
    "problem",
    NAMES.column,
    "follow_up",
    "second_reply",
    REASON.column,
    NOTE,
)


def to_sheet(shown: Sequence[Shown], words: VerdictWords) -> bytes:
    """With a byte-order mark, without which Excel does not read it as UTF-8."""
    text = io.StringIO()
    # Quoting every field keeps a semicolon in a text from splitting it.
    writer = csv.DictWriter(text, COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for row in (*plan_rows(shown), *reply_rows(shown, words)):
        writer.writerow({column: text_cell(cell) for column, cell in row.items()})
    return text.getvalue().encode("utf-8-sig")


def plan_rows(shown: Sequence[Shown]) -> list[dict[str, str]]:
    part = "Part 1: finish these rows before you read any reply."
    return [_row(id_, part, [SHIP], plan=plan) for id_, plan in plans_in(shown).items()]


def reply_rows(shown: Sequence[Shown], words: VerdictWords) -> list[dict[str, str]]:
    verdict = replace(VERDICT, words=words)
    return [
        _row(
            each.id,
            "Part 2.",
            [verdict, *([NAMES] if each.problem else []), *([REASON] if each.follow_up else [])],
            plan=each.plan,
            reply=each.reply,
            problem=each.problem and f"This may or may not be in the plan: {each.problem}",
            follow_up=each.follow_up,
            second_reply=each.second_reply,
        )
        for each in shown
    ]


def _row(id_: str, part: str, asked: Sequence[Question], **texts: str | None) -> dict[str, str]:
    task = "\n".join([part, *(f"{each.column}: {each.text} ({each.choices})" for each in asked)])
    # No program reads past a NUL.
    fields = {column: text.replace("\0", "\ufffd") for column, text in texts.items() if text}
    return {ID: id_, TASK: task, **fields, **{each.column: NOT_ASKED for each in QUESTIONS if each not in asked}}
