"""A rater's copy as a CSV. A sheet cannot hide a reply, so every plan has a row of its own above the first one."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace

from lab.common.sheets import text_cell
from lab.rating.questions import NAMES, NOT_ASKED, NOTE, QUESTIONS, REASON, SHIP, VERDICT, Question
from lab.rating.shown import Shown
from lab.scoring.words import VerdictWords

ID, REPLY = "id", "reply"
COLUMNS = (
    ID,
    "task",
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
    verdict = replace(VERDICT, words=words)
    plans = [
        _row(each.plan_id, "Part 1: finish these rows before you read any reply.", [SHIP], plan=each.plan)
        for each in shown
        if each.plan_id
    ]
    replies = [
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
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows([*plans, *replies])
    return text.getvalue().encode("utf-8-sig")


def _row(id_: str, part: str, asked: Sequence[Question], **texts: str | None) -> dict[str, str]:
    task = "\n".join([part, *(f"{each.column}: {each.text} ({each.choices})" for each in asked)])
    # Quoting every field keeps a semicolon in a text from splitting it, but no program reads past a NUL.
    fields = {column: text_cell(text.replace("\0", "\ufffd")) for column, text in texts.items() if text}
    return {ID: id_, "task": task, **fields, **{each.column: NOT_ASKED for each in QUESTIONS if each not in asked}}
