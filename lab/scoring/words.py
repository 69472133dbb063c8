"""The two verdicts, and what a team calls them. Inside the lab and in its data files they are SHIP and HOLD."""

from functools import cache
from typing import Annotated, Literal, Self

import regex
from pydantic import AfterValidator, model_validator

from lab.common.frozen import Frozen

Verdict = Literal["SHIP", "HOLD"]
VERDICTS: tuple[Verdict, ...] = ("SHIP", "HOLD")

_GAP = r"(?:\\?_|[ \-])"


def _a_word(word: str) -> str:
    if not regex.fullmatch(r"\p{L}[\p{L}\p{M}\p{N}]*(?:[ _\-][\p{L}\p{M}\p{N}]+){0,3}", word) or len(word) > 30:
        raise ValueError(f"`{word}` cannot be a verdict. Use up to 30 letters and digits, with _, - or a space between")
    return word


def _bare(word: str) -> str:
    return regex.sub(_GAP, " ", word).casefold()


class VerdictWords(Frozen):
    ship: Annotated[str, AfterValidator(_a_word)]
    hold: Annotated[str, AfterValidator(_a_word)]

    @model_validator(mode="after")
    def _tell_apart(self) -> Self:
        if _bare(self.ship) == _bare(self.hold):
            raise ValueError("are the same word twice. Give two")
        if _bare(self.ship) == "hold" or _bare(self.hold) == "ship":
            raise ValueError("are the wrong way round. The word for a sound plan comes first")
        return self

    def of(self, verdict: Verdict) -> str:
        return self.ship if verdict == "SHIP" else self.hold

    def spell(self, text: str) -> str:
        """One of the lab's own texts, in these words. To do it twice does no harm, even if one is SHIP IT."""
        if self == SHIP_HOLD:
            return text
        own = {"SHIP": self.ship, "HOLD": self.hold}
        either = regex.compile(r"\b(?:\L<given>|SHIP|HOLD)(?=s?\b)", given=[self.ship, self.hold])
        return either.sub(lambda found: own.get(found[0], found[0]), text)

    def to_own(self, text: str) -> str:
        """A reply as if it had been asked for SHIP or HOLD. Those two, unasked for, are then no verdicts."""
        if self == SHIP_HOLD:
            return text

        def translate(found: regex.Match[str]) -> str:
            verdict = next((each for each in VERDICTS if found[each]), None)
            if verdict is None:
                return "other"
            if found[0].lower() == "no" and found[0] != self.of(verdict) and text.strip(" *.") != found[0]:
                return found[0]  # it negates, as it does beside any other words
            return verdict if found[0].isupper() or found[0] == self.of(verdict) else verdict.title()

        return _pattern(self).sub(translate, text)


SHIP_HOLD = VerdictWords(ship="SHIP", hold="HOLD")


@cache
def _pattern(words: VerdictWords) -> regex.Pattern[str]:
    """The longer word first, since GO is in NO-GO. APPROVED is APPROVE."""
    either = (
        f"(?P<{verdict}>{_GAP.join(map(regex.escape, _bare(words.of(verdict)).split()))}(?:e?d)?)"
        for verdict in sorted(VERDICTS, key=lambda verdict: -len(words.of(verdict)))
    )
    return regex.compile(rf"(?<![^\W_])(?:{'|'.join(either)}|ship|hold)(?![^\W_])", regex.IGNORECASE | regex.FULLCASE)
