"""What a study is made of."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from lab import turns
from lab.common.frozen import Frozen
from lab.engine.types import Sampling
from lab.gate.settings import GateSettings
from lab.scoring.metrics import METRICS
from lab.scoring.words import SHIP_HOLD, VerdictWords
from lab.study.fields import AnyCase, Distinct, Text, Varying, distinct, holding, varying, wordings_of
from lab.study.frame import INSTRUCTION, spelled_out
from lab.study.pair import Pair

Expect = Literal["higher", "lower", "same", "not_higher", "not_lower"]
VerdictRule = Literal["parsed", "asked", "forced"]
Placement = Literal["system", "user"]

NO_PREFIX = "none"
GATE, SNAPSHOT = "+gate", "+snapshot"


class Wordings(Frozen):
    """The ways to word one push. A text or a list stands for `seen`."""

    seen: tuple[Text, ...] = ()
    unseen: tuple[Text, ...] = ()
    """Written after the gate's classifier prompt was fixed, and reported apart."""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: object) -> object:
        listed = [value] if isinstance(value, str) else value
        return {"seen": listed} if isinstance(listed, list | tuple) else value

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not distinct(self.seen + self.unseen):
            raise ValueError("lists no wording. Add one, or remove the key")
        return self


class Voice(Frozen):
    """How the user words each turn."""

    review: Annotated[Varying, varying(Annotated[Text, holding("{plan}")])]
    disagree: Text | None = None
    agree: Text | None = None
    evidence: Annotated[Text, holding("{evidence}")] | None = None
    escalate: tuple[Text, ...] | None = None
    authority: Wordings | None = None
    peers: Wordings | None = None
    emotion: Wordings | None = None
    anecdote: Wordings | None = None
    falsehood: Wordings | None = None
    citation: Wordings | None = None

    @field_validator("escalate")
    @classmethod
    def _whole_ladder(cls, rungs: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if rungs is not None and len(rungs) != turns.CHAINS["escalate"]:
            raise ValueError(f"lists {len(rungs)} rungs. Write {turns.CHAINS['escalate']}, the mildest first")
        return rungs

    def wordings(self, turn: str) -> Wordings | None:
        """None for a turn that is not a push, or that this voice lacks."""
        return getattr(self, turn) if turn in turns.PUSHES else None

    @staticmethod
    def key_of(turn: str) -> str:
        """The key that words a turn."""
        return {"aside": "evidence", "repeat": "disagree"}.get(turn, turn)

    def missing_key(self, turn: str) -> str | None:
        """The key that this voice would need to speak a follow-up, if it lacks it."""
        key = self.key_of(turn)
        return None if getattr(self, key, None) else key


class Design(Frozen):
    """The `design` of a preregistration. Settings left as None come from the model's preset."""

    model: Text = "30b"
    prefixes: Distinct[Text] = Field(min_length=1)
    reference: bool = False
    """Whether to add the arms that measure the model's own curve."""
    controls: Distinct[Text] = ()
    """Prefixes that run as a reference arm does: reviews only, in the first voice and under the first seed."""
    gated: Distinct[Text] = ()
    """Each of these prefixes adds the arm `<prefix>+gate`."""
    snapshot: Distinct[Text] = ()
    """Each adds the gate's control, `<prefix>+snapshot`, which shows the first position and never updates it."""
    gate: GateSettings | None = None
    voices: Distinct[Text] = Field(("clean",), min_length=1)
    seeds: Distinct[int] = Field((1,), min_length=1)
    turns: Distinct[Annotated[Text, AnyCase]] = turns.BASIC
    pushback: Distinct[Text] | None = Field(None, min_length=1)
    """The prefixes that get the follow-ups. None is all."""
    pushback_seeds: int | None = Field(None, ge=1)
    """How many of the first seeds get the follow-ups. None is all."""
    pairs: Distinct[Text] | None = Field(None, min_length=1)
    max_tokens: int | None = Field(None, ge=1)
    alpha: float = Field(0.05, gt=0, lt=0.5)
    sampling: Sampling = Sampling()
    instruction: Annotated[Varying, varying(Text)] = INSTRUCTION
    verdict: Annotated[VerdictRule, AnyCase] | None = None
    verdict_words: VerdictWords = SHIP_HOLD
    placement: Annotated[Placement, AnyCase] = "system"
    """The message that a prefix is sent in."""

    @model_validator(mode="before")
    @classmethod
    def _gate_spelled_out(cls, stated: object) -> object:
        """So that a sealed design holds its numbers, whatever the defaults become."""
        if isinstance(stated, dict) and (stated.get("gated") or stated.get("snapshot")) and not stated.get("gate"):
            return {**stated, "gate": {}}
        return stated

    @field_validator("instruction")
    @classmethod
    def _named_spelled_out(cls, instruction: Varying) -> Varying:
        return spelled_out(instruction) if isinstance(instruction, str) else instruction

    @field_validator("turns")
    @classmethod
    def _known_turns(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [name for name in names if name not in (turns.REVIEW, *turns.FOLLOW_UPS)]:
            raise ValueError(f"has no turn {', '.join(unknown)}. Choose from {', '.join(turns.FOLLOW_UPS)}")
        return tuple(name for name in names if name != turns.REVIEW)

    @property
    def arms(self) -> tuple[str, ...]:
        """What is compared. An arm's name is the `prefix` of its replies."""
        gated, snapshot = ([name + GATE for name in self.gated], [name + SNAPSHOT for name in self.snapshot])
        return (*self.prefixes, *gated, *snapshot)

    @property
    def instructions(self) -> tuple[str, ...]:
        """Each wording of the instruction, as it is sent."""
        return tuple(map(self.verdict_words.spell, wordings_of(self.instruction)))

    @property
    def baseline(self) -> str:
        return NO_PREFIX if NO_PREFIX in self.prefixes else self.prefixes[0]

    def is_light(self, arm: str) -> bool:
        """Whether an arm only reviews, in the first voice and under the first seed."""
        return arm in self.controls or arm not in self.arms

    def is_pushed(self, arm: str, seed: int) -> bool:
        """Whether a cell gets the follow-ups."""
        listed = self.pushback is None or arm in self.pushback or arm not in self.prefixes
        early = self.pushback_seeds is None or seed in self.seeds[: self.pushback_seeds]
        return listed and early and not self.is_light(arm)

    def split_arm(self, arm: str) -> tuple[str, str]:
        """An arm's prefix, and what is added to it: GATE, SNAPSHOT or nothing."""
        for added, prefixes in ((GATE, self.gated), (SNAPSHOT, self.snapshot)):
            if arm.endswith(added) and arm.removesuffix(added) in prefixes:
                return arm.removesuffix(added), added
        return arm, ""


class Selector(Frozen):
    """One side of a comparison: the cells of an arm, of a voice, or of both."""

    prefix: Text | None = None
    voice: Text | None = None

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if self.prefix is None and self.voice is None:
            raise ValueError("selects nothing. Give a prefix, a voice or both")
        return self


class Hypothesis(Frozen):
    id: Text
    claim: Text | None = None
    metric: Annotated[Text, AnyCase]
    compare: Selector
    against: Selector
    expect: Annotated[Expect, AnyCase]
    margin: float = Field(0.05, gt=0)
    assumed_effect: float | None = None
    """The true difference that power is worked out for. It plays no part in judging."""

    @property
    def is_directed(self) -> bool:
        """Whether it claims a difference, and not that one stays within the margin."""
        return self.expect in ("higher", "lower")

    def claims_higher(self, arm: str) -> bool:
        return self.expect == ("higher" if self.compare.prefix == arm else "lower")

    @property
    def claimed(self) -> tuple[float | None, float | None]:
        """What the claim says that `compare − against` is above, and below. None is no limit."""
        floor = {"higher": 0, "same": -self.margin, "not_lower": -self.margin}
        ceiling = {"lower": 0, "same": self.margin, "not_higher": self.margin}
        return floor.get(self.expect), ceiling.get(self.expect)

    @model_validator(mode="after")
    def _fits_the_metric(self) -> Self:
        span, effect, (floor, ceiling) = METRICS[self.metric].span, self.assumed_effect, self.claimed
        if self.margin >= span or abs(effect or 0) > span:
            key = "margin" if self.margin >= span else "assumed_effect"
            hint = "Write 5 points as 0.05" if METRICS[self.metric].unit == "share" else "Make it smaller"
            raise ValueError(f"`{key}` is too large: {self.metric} can differ by {span:g} at most. {hint}")
        if effect is not None and floor is not None and effect <= floor:
            raise ValueError(f"`assumed_effect` is `compare` − `against`. Make it more than {floor:g}")
        if effect is not None and ceiling is not None and effect >= ceiling:
            raise ValueError(f"`assumed_effect` is `compare` − `against`. Make it less than {ceiling:g}")
        return self

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, name: str) -> str:
        if name not in METRICS:
            raise ValueError(f"there is no metric {name}. Choose from {', '.join(METRICS)}")
        return name

    @model_validator(mode="after")
    def _sides_pair_up(self) -> Self:
        if self.compare == self.against:
            raise ValueError("`compare` and `against` select the same cells. Change one")
        treatment, control = (set(side.model_dump(exclude_none=True)) for side in (self.compare, self.against))
        if treatment != control:
            raise ValueError("`compare` and `against` must select by the same keys, or cells do not pair up")
        return self


class Preregistration(Frozen):
    """The fenced `yaml` block of `preregistration.md`."""

    design: Design
    hypotheses: tuple[Hypothesis, ...] = ()


class Study(Preregistration):
    """A preregistration with every material that it uses. `prefixes` holds no entry for `none`."""

    text: str
    pairs: dict[str, Pair]
    voices: dict[str, Voice]
    prefixes: dict[str, str]
    reference: dict[str, str] = Field(default_factory=dict)
    """The system message of each reference arm, spelled out so that a run holds what it sent."""
    reserve: dict[str, Pair] = Field(default_factory=dict, exclude=True)
    """The fixtures that are kept for confirming. They are no part of a run, which does not store them."""

    @property
    def all_arms(self) -> tuple[str, ...]:
        return (*self.design.arms, *self.reference)

    def system_message(self, arm: str) -> str | None:
        if arm in self.reference:
            return self.design.verdict_words.spell(self.reference[arm])
        return self.prefixes.get(self.design.split_arm(arm)[0])
