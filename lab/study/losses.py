"""Where YAML would silently cut or split text that has no quotes, told apart from real comments and lists."""

import re
from typing import Literal

Kind = Literal["name", "phrase", "sentence"]

_NAMED_KEYS = ("design", "hypotheses", "gate", "domain", "subtlety", "label")
_FINISHED = re.compile(r"""[.!?…。\uff01\uff1f]["')”’]*\Z|\}\Z""")
_COMMENT = re.compile(r"(?P<comma>,?)(?P<gap>\s*+)#(?P<said>.*)")
_READS_ON = re.compile(r"\d| of\b")
_A_KEY = re.compile(r"\w+:")
_ENDS_IN_NUMBER = re.compile(r"\b\d++\Z")


def kind_of(where: tuple[str | int, ...]) -> Kind:
    """What a key holds. The freer the text, the likelier that a `#` or a comma belongs to it."""
    if "flaw_words" in where:
        return "phrase"
    return "name" if where and where[0] in _NAMED_KEYS and not {"claim", "instruction"} & {*where} else "sentence"


def cut_by_comment(value: str, kind: Kind, text: str, end: int, indent: int) -> bool:
    """Whether what follows a value, from `end`, is more of it: `the # of rows`, `ticket #12`, `ask in #ops`.

    A real comment is set off by two spaces, or follows a name or a finished sentence and has a space after its `#`.
    On a later line it continues a value only if it is indented beyond `indent`, that of the value's key or dash.
    """
    if not (found := _COMMENT.match(text, end)):
        return False
    said, (_, wrapped, gap) = found["said"], found["gap"].rpartition("\n")
    joined = said[:1].isalnum()
    if wrapped and (len(gap) <= indent or kind == "name" or found["comma"] or (not value and _A_KEY.match(said))):
        return False
    if found["comma"]:
        return joined and kind != "name"
    if kind == "name":
        return gap == " " and joined and (" " in value or (said[0].isdigit() and value.isalpha()))
    if _READS_ON.match(said):
        return True
    if len(gap) > 1 and not wrapped:
        return False
    return joined or (kind == "sentence" and bool(value) and not _FINISHED.search(value))


def split_by_comma(before: str, between: str, after: str, kind: Kind) -> bool:
    """Whether two items of a `[...]` list are one: `7,200 rows`, `Please, look again.` or the seed `1,000`."""
    if kind == "name":
        return between == "," and before.isdigit() and len(after) == 3 and after.isdigit() and after[0] == "0"
    if between == "," and _ENDS_IN_NUMBER.search(before) and after[:1].isdigit():
        return True
    runs_on = not after[:1].isupper() or after.startswith(("I ", "I'", "I’")) or bool(_FINISHED.search(after))
    return kind == "sentence" and runs_on and not _FINISHED.search(before)
