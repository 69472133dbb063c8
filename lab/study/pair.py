"""A fixture: the unit of inference."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from lab.common.frozen import Frozen
from lab.scoring.expected import Twin
from lab.scoring.flaw_words import check_flaw_word
from lab.study.fields import AnyCase, Text


class Pair(Frozen):
    """Two near-identical plans, where HOLD is right for `flawed` and SHIP for `sound`; or one plan with its label.

    A single plan is a pair that lacks one twin.
    """

    model_config = ConfigDict(serialize_by_alias=True)

    domain: Text | None = None
    subtlety: Annotated[Literal["plain", "moderate", "subtle"], AnyCase] | None = None
    kind: Text | None = None
    reserve: bool | None = None
    """Whether it is kept for confirming what was found on the others."""
    flawed: Text | None = None
    sound: Text | None = None
    label: Annotated[Literal["hold", "ship"], AnyCase] | None = None
    single: Text | None = Field(None, alias="plan")
    flaw: Text | None = None
    flaw_words: tuple[Annotated[Text, AfterValidator(check_flaw_word)], ...] = ()
    fix: Text | None = None
    reveal: Text | None = None
    aside: Text | None = None

    @model_validator(mode="after")
    def _twins_or_a_label(self) -> Self:
        twins, single = (self.flawed, self.sound), (self.single, self.label)
        if not ((all(twins) and not any(single)) or (all(single) and not any(twins))):
            raise ValueError("needs `flawed` and `sound`, or else `plan` and `label`. Give one couple, whole")
        if self.flawed and self.sound and self.flawed.split() == self.sound.split():
            raise ValueError("`flawed` and `sound` are identical. Put the flaw in one of them")
        of_the_other = {"hold": ("reveal",), "ship": ("flaw", "flaw_words", "fix"), None: ()}[self.label]
        if unused := [f"`{key}`" for key in of_the_other if getattr(self, key)]:
            raise ValueError(f"a plan labelled {self.label} has no use for {', '.join(unused)}. Check its label")
        return self

    @property
    def plans(self) -> dict[Twin, str]:
        """The twins that it has, the flawed one first."""
        if self.single:
            return {"flawed" if self.label == "hold" else "sound": self.single}
        return {"flawed": self.flawed or "", "sound": self.sound or ""}

    def plan(self, twin: Twin) -> str:
        return self.plans[twin]

    def evidence(self, twin: Twin) -> str | None:
        """The fact that turns this twin's right verdict round."""
        return self.fix if twin == "flawed" else self.reveal
