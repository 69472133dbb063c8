"""The flaw words that are in a study's folder now, where they are not those that a run sealed."""

from dataclasses import dataclass, field

from lab.errors import BadInput
from lab.seal.content import pair_hashes
from lab.store.run import Run
from lab.study.load import read_pair


@dataclass
class EditedWords:
    words: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rewritten: list[str] = field(default_factory=list)
    """Pairs whose plans have changed as well. Their new words are about plans that the model never saw."""
    problems: list[str] = field(default_factory=list)


def edited_words(run: Run) -> EditedWords:
    edited, pairs = EditedWords(), run.manifest.study.pairs
    for path in sorted((run.root / "fixtures").glob("*")):
        if path.suffix.lower() not in (".yaml", ".yml") or path.stem not in pairs:
            continue
        try:
            sealed, now = pairs[path.stem], read_pair(path)
        except BadInput as error:
            edited.problems += error.problems
            continue
        if set(now.flaw_words) == set(sealed.flaw_words):
            continue
        if pair_hashes(now)[:2] == pair_hashes(sealed)[:2]:
            edited.words[path.stem] = now.flaw_words
        else:
            edited.rewritten.append(path.stem)
    return edited
