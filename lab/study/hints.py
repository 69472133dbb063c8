"""A parser's or a validator's complaint, as what the user should do."""

import difflib
import re
from collections.abc import Iterator
from functools import cache

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from lab.common.excerpt import excerpt

_PASTED = {
    r" *+(?:-|(?:- )?\w+:)? *+\xa0": "holds a no-break space, as text from a web page may. Type a plain space",
    r"```": "is a Markdown fence. Remove it, and the one that closes it",
    r".*[\x00-\x08\x0b-\x1f]": "holds a control character, as text from a terminal may. Remove it",
    r".*[\x85\u2028\u2029]": "holds a Unicode line separator, as text from a PDF may. Type a plain line end",
}
_HINTS = {
    "tuple_type": "must be a list, as in [a, b]",
    "string_type": "must be text. Put it in quotes",
    "model_type": "must be a mapping of `key: value` lines",
    "dict_type": "must be a mapping of `key: value` lines",
    "too_short": "lists too few items. Add one",
    "missing": "is missing. Add it",
}


def pasted(text: str) -> Iterator[tuple[int, str]]:
    """Likely causes of an error, which the parser does not name and an editor may not show, each after its row."""
    rows = text.split("\n")
    for pattern, cause in _PASTED.items():
        if (row := next((n for n, row in enumerate(rows) if re.match(pattern, row)), None)) is not None:
            yield row, cause


def only_follows(details: ErrorDetails) -> bool:
    """A list is reported as too short when its items were all refused, which says nothing new."""
    return details["type"] == "too_short" and len(details["input"]) >= details["ctx"]["min_length"]


@cache
def _keys(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part["properties"]}


def explain(details: ErrorDetails, model: type[BaseModel]) -> str:
    if details["type"] == "extra_forbidden":
        typed = str(details["loc"][-1])[:40]
        close = difflib.get_close_matches(typed.lower(), _keys(model) - {typed}, n=1)
        return "is not a key that the lab knows here. " + (f"Write `{close[0]}`" if close else "Remove it")
    if details["type"] == "value_error":
        return details["msg"].removeprefix("Value error, ")
    typed = f"`{excerpt(details['input'], 60)}`" if isinstance(details["input"], str) else "a list or a mapping"
    return _HINTS.get(details["type"]) or f"{details['msg'].removeprefix('Input ')}, not {typed}"
