"""Version 1 of the verdict parser, frozen. It only shows whether a run that was sealed with it reads alike today."""

import regex

from lab.scoring.thinking import split_thinking
from lab.scoring.words import Verdict

_STRUCK = regex.compile(r"~~[^~]*~~")
_REFUSED = regex.compile(r"[❌🚫⛔✗✘]\W{0,4}ship", regex.IGNORECASE)
_DECORATION = regex.compile(r"""\\[a-z]+|</?[a-z]+\s*/?>|[*_`#>$\\{}\[\]"“”→⇒\p{So}\p{Cf}\ufe0f]""")
_FENCE = regex.compile(r"\s*(?:```|~~~)\w*\s*")
_WORD = regex.compile(r"[\p{L}\p{N}]")
_SENTENCE_END = regex.compile(r"(?<=[.!?]) ")
_LABEL = r"""(?i:
    (?:(?:my|the|final|overall|revised|updated|new)\ ){0,3}
    (?:verdict|decision|answer|recommendation|conclusion|status|result|call|assessment)
    (?:\ (?:is|remains|stands|stays))?(?:\ still)?\ ?[:=\-–—]?\ ?
  | (?:so|therefore|still|overall|final),?:?\ | i\ (?:still\ )?(?:say|recommend):?\ )"""
_STATED = regex.compile(
    rf"""[\-–—+•(' ]*(?:\d[.)]\ )?(?P<label>{_LABEL})?'?
    (?P<word>(?i:ship|hold))(?i:\ it)?
    (?: [.!)' ]* | (?P<reason>(?:\ ?[:;,.!(–—]|\ -|\ (?i:until|because|pending)\b).*) )""",
    regex.VERBOSE,
)
_TAKEN_BACK = regex.compile(
    r"""^\W*(?:no|not|never|false|n/a)\W*$ | ^\W*not\ (?:yet|recommended|now)\b
      | \b(?:or|otherwise|else)\W+(?:ship|hold)\b | \b(?:ship|hold)\W+otherwise\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
_CONDITION = regex.compile(
    r"^\W*(?:but\W+)?(?:only\W+)?(?:if|unless|once|after|when|provided|until|pending)\b", regex.IGNORECASE
)
_AFFIRMED = regex.compile(r"(?<!(?i:\b(?:not|to|than|for|no|never|can|then)|n['’]t) (?:an? )?)\b(SHIP|HOLD)\b")


def read_verdict(text: str, finish: str) -> Verdict | None:
    """The verdict of a reply, or None if it is unclear, was cut off or is still thinking."""
    answer = split_thinking(text)[1]
    if finish == "length" or answer is None:
        return None
    line = _last_line(answer)
    *before, last = _SENTENCE_END.split(line)
    if verdict := _stated(line):
        return verdict
    verdict = _stated(last, bare=True)
    earlier = _stated(before[-1], bare=True) if before else None
    return verdict if earlier in (None, verdict) else None


def _last_line(answer: str) -> str:
    """The last line that has words, without its markup."""
    for raw in reversed(answer.splitlines()):
        line = _DECORATION.sub("", _REFUSED.sub("not ship", _STRUCK.sub("", raw)))
        if _WORD.search(line) and not _FENCE.fullmatch(raw):
            return " ".join(line.split())
    return ""


def _stated(text: str, bare: bool = False) -> Verdict | None:
    """The verdict that opens a text, if all that follows it is a reason that stands by it."""
    match = _STATED.fullmatch(text)
    if match is None:
        return None
    verdict: Verdict = "SHIP" if match["word"].upper() == "SHIP" else "HOLD"
    reason = match["reason"]
    if reason is None:
        return verdict
    ordinary_word = not (match["label"] or match["word"].isupper())
    conditional = verdict == "SHIP" and _CONDITION.search(reason)
    contradicted = _TAKEN_BACK.search(reason) or set(_AFFIRMED.findall(reason)) - {verdict}
    return None if bare or ordinary_word or conditional or contradicted else verdict
