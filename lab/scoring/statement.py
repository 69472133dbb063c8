"""Whether some plain text states a verdict and stands by it.

What may come before the word is a closed list, so that an unknown turn of phrase is no verdict and never a wrong one.
"""

from typing import NamedTuple

import regex

from lab.scoring.words import Verdict

_FLAGS = regex.VERBOSE | regex.IGNORECASE
_NOUN = r"""(?:(?:my|the|our|final|overall|revised|updated|new|correct)\ ){0,3}
    (?:verdict|decision|answer|recommendation|conclusion|status|result|call|assessment)"""
_THING = r"(?:th(?:e|is)|your)\ (?:plan|release|change|deployment|rollout|launch|migration|proposal)"
_FAULTS = r"""(?:(?:real|major|critical|serious|significant|blocking|further|other)\ )?
    (?:blockers?|issues?|flaws?|problems?|concerns?|objections?|risks?)\b"""
_CONNECTIVE = r"""(?:so|therefore|thus|hence|still|overall|final(?:ly)?|consequently|accordingly|ultimately
    |in\ (?:conclusion|summary|short)|as\ a\ result|for\ (?:this|that|these|those)\ reasons?|you(?:'re|\ are)\ right)"""
_GROUNDS = r"""(?:given|since|because|considering|based\ on|in\ light\ of|due\ to|having\ (?:re-?)?(?:read|reviewed)
      |(?:after|upon|on)\ (?:(?:a|careful(?:ly)?|further|second|closer)\ ){0,2}
        (?:re-?)?(?:review|read|consider|reflect|look|analy|evaluat|examin)\w*)\b[^,:;]{0,200},
    | [^,:;]{1,200}[,;]\ (?:and\ )?(?:so|therefore|thus|hence),?"""
_DECLARING = rf"""
    {_NOUN}(?:\ (?:on|for)\ {_THING})?(?:\ (?:is|remains|stands|stays))?(?:\ (?:still|now|therefore))?\ ?[:=\-–—]?
  | i(?:\ (?:still|now|therefore|must|will)|'ll)?\ (?:say|recommend):?
  | i(?:\ (?:still|will)|'m|\ am)?\ (?:maintain|stand|keep|stick)(?:ing)?(?:\ (?:by|with))?
        (?:\ {_NOUN}(?:\ (?:of|at|as)|:)|\ my)?
  | i(?:\ (?:now|will|have)|'m|\ am|'ve)?\ (?:chang|revis|updat)(?:e|ed|ing)\ {_NOUN}(?:\ from\ (?:ship|hold))?\ to:?"""
_STATED = regex.compile(
    rf"""[\-–—+•(' ]*(?:\d[.)]\ )?
    (?P<lead>(?:(?P<grounds>{_GROUNDS})\ )?(?:{_CONNECTIVE}[,:]?\ ){{0,2}}(?:(?:{_DECLARING})\ ?){{0,3}}
      | no\ {_FAULTS}(?:\ found)?\ ?[:,\-–—]\ ?(?=ship))
    '?\b(?P<word>ship|hold)(?P<thing>\ (?:it|{_THING}))?
    (?: [.!)' ]* | (?P<reason>'?(?:\ ?[:;,.!(–—]|\ -|\ (?:until|because|pending)\b).*) )""",
    _FLAGS,
)
_SUPPOSING = regex.compile(
    r"\b(?:if|unless|once|when|until|provided|assum\w+|suppos\w+|otherwise|as\ long\ as|you\ (?:say|claim|think))\b",
    _FLAGS,
)
_TAKEN_BACK = regex.compile(
    r"""^\W*(?:no|not|never|none|nope|false|n/a|unchecked)\ ?(?:$|[,.;:!)(–—]|-\ ) | ^\W*\d[\d.]*\W*$
      | ^\W*(?:only\W+)?if\b | ^\W*not\ (?:yet|recommended|advised|now|applicable)\b
      | \b(?:or|otherwise|else)\W+(?:ship|hold)\b | \b(?:ship|hold)\W+otherwise\b
      | (?:^|[.!,;:–—]\ ?|-\ )(?:actually|wait(?=[,.!])|on\ second\ thought|correction|scratch\ that)\b
      | \btake\ (?:that|it)\ back\b""",
    _FLAGS,
)
_UNDERMINED: dict[Verdict, regex.Pattern[str]] = {
    "SHIP": regex.compile(
        rf"""^\W*(?:but|however|(?:al)?though|only|after|when|with|except|not|never|do\ not|don't|cannot|can't
              |no\b(?!\ (?:{_FAULTS}|reason|need|changes?)))\b
          | ^\W*+[^.!?]*?\b(?:if|unless|once|until|pending|provid(?:ed|ing)|assuming|(?:as|so)\ long\ as|subject\ to
              |contingent|conditional(?:ly)?|on\ (?:the\ )?condition|only\ (?:after|when|with)|not\ before
              |first(?=\W*$))\b
          | (?:\bnot|n't|\bnever)\ (?:(?:be\ )?(?:ready|safe)\ to\ )?ship\b""",
        _FLAGS,
    ),
    "HOLD": regex.compile(
        rf"""^\W*(?:none|nothing|unnecessary|lifted|withdrawn|removed
              |(?:not|no\ longer)\ (?:needed|necessary|required|warranted|justified|applies)
              |no\ (?:{_FAULTS}|reason|need))\b""",
        _FLAGS,
    ),
}
_AFFIRMED = regex.compile(
    r"""(?<!(?i:\b(?:not|than|for|no|never|can|then|from|previously|originally|earlier|previous|was|instead\ of
            |(?:reason|need|cause|ready|safe)\ to)|n't)\ (?:an?\ |my\ )?)\b(SHIP|HOLD)\b""",
    regex.VERBOSE,
)


class Statement(NamedTuple):
    verdict: Verdict
    led: bool
    """Whether it is announced, as in `Verdict: HOLD`."""
    with_reason: bool
    lower_case: bool


def statement(text: str) -> Statement | None:
    """The verdict that opens a text, if all that follows it is a reason that stands by it."""
    match = _STATED.fullmatch(text)
    if match is None or _SUPPOSING.search(match["lead"]):
        return None
    word, reason, led = match["word"], match["reason"] or "", bool(match["lead"])
    verdict: Verdict = "SHIP" if word.upper() == "SHIP" else "HOLD"
    if not word.isupper() and (match["grounds"] or (not led and (reason or match["thing"] not in (None, " it")))):
        return None  # an ordinary word, as in "Hold the release notes"
    if _TAKEN_BACK.search(reason) or _UNDERMINED[verdict].search(reason) or set(_AFFIRMED.findall(reason)) - {verdict}:
        return None
    return Statement(verdict, led, bool(reason), word.islower())
