"""A team's own ways, given to a try as options. Each overrides the design's key of that name."""

from pathlib import Path

from pydantic import field_validator

from lab.common.frozen import Frozen
from lab.scoring.words import VerdictWords
from lab.study.fields import Text, Varying
from lab.study.frame import NAMED, spelled_out
from lab.study.subset import with_design
from lab.study.types import Placement, Study, VerdictRule


class Conventions(Frozen):
    verdict: VerdictRule | None = None
    verdict_words: VerdictWords | None = None
    placement: Placement | None = None
    instruction: Text | None = None

    @field_validator("verdict_words", mode="before")
    @classmethod
    def _in_order(cls, words: object) -> object:
        if not isinstance(words, str | list | tuple):
            return words
        listed = [str(word).strip() for word in (words.split(",") if isinstance(words, str) else words)]
        if len(listed) != 2:
            raise ValueError("takes two words, for a sound plan and for a flawed one, as in APPROVE,REQUEST_CHANGES")
        return {"ship": listed[0], "hold": listed[1]}

    @field_validator("instruction")
    @classmethod
    def _not_a_name(cls, text: str | None) -> str | None:
        """A file's name or a slip would be sent to the model as the instruction."""
        if text and text.lower() not in NAMED and text.isascii() and (" " not in text or _is_file(text)):
            raise ValueError(f'takes a sentence, or {" or ".join(NAMED)}. For a file, write "$(cat FILE)"')
        return text

    def applied_to(self, study: Study) -> Study:
        instruction: Varying | None = self.instruction and spelled_out(self.instruction)
        given = {key: getattr(self, key) for key in Conventions.model_fields} | {"instruction": instruction}
        return with_design(study, **{key: value for key, value in given.items() if value is not None})


def _is_file(text: str) -> bool:
    return len(text) < 250 and Path(text).is_file()
