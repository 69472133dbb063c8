"""Telling front matter from a prompt that opens with a rule.

It goes by the shape of the lines. A YAML parser would refuse Cursor's `globs: **/*.ts`, and accept most prose.
"""

import regex

_BLOCK = regex.compile(r"\s*+^---[ \t]*\n(?<inside>(?s:.*?))^---[ \t]*$(?:[ \t]*\n)*", regex.MULTILINE)
_KEY = r"[a-z_$][\w.-]*+:(?!\S)"
_SETTINGS = regex.compile(rf"(?:(?:#.*\n)*+{_KEY}.*\n(?:(?:(?:[\w.-]++:|[ \t#\]}}]|- ).*)?\n)*+)?")
_EDITORS_KEY = regex.compile(r"^(?:globs|alwaysApply|applyTo):", regex.MULTILINE)


def front_matter_end(text: str) -> int:
    """Where the body starts, which is 0 without front matter."""
    block = _BLOCK.match(text)
    return (
        block.end() if block and (_SETTINGS.fullmatch(block["inside"]) or _EDITORS_KEY.search(block["inside"])) else 0
    )
