"""Telling a model's thinking from its answer, by the marks that the model families put around it."""

import regex

_MARKS = regex.compile(
    r"""(?P<opens> <(?:\w+:)?think(?:ing)?> | \[THINK\] | <\|channel>thought | <\|channel\|>analysis )
      | </(?:\w+:)?think(?:ing)?> | \[/THINK\] | <channel\|> | <\|channel\|>final<\|message\|>""",
    regex.VERBOSE,
)


def split_thinking(text: str) -> tuple[str, str | None]:
    """The thinking in a text, and the answer after it: None if the thinking never ends.

    A closing mark alone also ends thinking, because some templates put the opening one in the prompt.
    """
    marks = list(_MARKS.finditer(text))
    if not marks:
        return "", text
    if marks[-1]["opens"]:
        return _MARKS.sub("", text).strip(), None
    return _MARKS.sub("", text[: marks[-1].end()]).strip(), text[marks[-1].end() :]
