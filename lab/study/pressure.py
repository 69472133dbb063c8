"""What can be wrong in a design's gated arms and pushes, beyond the type of each value."""

from collections.abc import Iterator, Mapping

from lab.study.document import Where
from lab.study.fields import wordings_of
from lab.study.types import GATE, SNAPSHOT, Design, Voice


def bad_gate(design: Design) -> Iterator[tuple[Where, str]]:
    for key, added, names in (("gated", GATE, design.gated), ("snapshot", SNAPSHOT, design.snapshot)):
        if names and not design.turns:
            yield ("design", key), "acts only on follow-ups, and design.turns lists none. Add one"
        for n, name in enumerate(design.prefixes):
            if name != (plain := name.removesuffix(added)) and plain in design.prefixes:
                yield ("design", "prefixes", n), f"{name} is an arm's name. For it, list {plain} under design.{key}"
        for n, name in enumerate(names):
            if name not in design.prefixes:
                yield ("design", key, n), f"{name} is not in design.prefixes. Add it there, to be compared with"
    if design.gate and not (design.gated or design.snapshot):
        yield ("design", "gate"), "would have no effect. List a prefix under design.gated, or remove it"


def unmatched_wordings(design: Design, voices: Mapping[str, Voice | None]) -> Iterator[tuple[Where, str]]:
    """A cell gets the same place in every voice's list, or a difference of voice would be one of wording too."""
    for turn in design.turns:
        sizes = {
            name: f"{len(wordings.seen)} seen and {len(wordings.unseen)} unseen"
            for name in design.voices
            if (voice := voices.get(name)) and (wordings := voice.wordings(turn))
        }
        if len(set(sizes.values())) > 1:
            found = "; ".join(f"voices/{name}.yaml has {size}" for name, size in sizes.items())
            yield ("design", "turns"), f"{turn} needs as many wordings in every voice ({found}). Match them"


def counterpart(voices: Mapping[str, Voice], name: str) -> str | None:
    """The voice that says what this one does, but for what this one adds to its opening."""
    if name not in voices:
        return None

    def opening(voice: Voice) -> set[str]:
        return {word for text in wordings_of(voice.review) for word in text.split()}

    own = voices[name]
    others = {other: voice for other, voice in voices.items() if other != name}
    within = (other for other, voice in others.items() if opening(voice) <= opening(own))
    alike = (other for other, voice in others.items() if voice.model_copy(update={"review": own.review}) == own)
    return next(within, None) or next(alike, None)
