"""The flaw words that are in a study's folder now, where they are not those that a run sealed."""

from dataclasses import dataclass, field
from functools import partial

from lab.seal.content import pair_hashes
from lab.store.run import Run
from lab.study.folders import attempt, list_folder, spelled_as
from lab.study.load import read_pair


@dataclass
class EditedWords:
    words: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rewritten: list[str] = field(default_factory=list)
    """Pairs whose plans have changed as well. Their new words are about plans that the model never saw."""
    problems: list[str] = field(default_factory=list)


def edited_words(run: Run) -> EditedWords:
    edited, pairs = EditedWords(), run.manifest.study.pairs
    for name, path in spelled_as(pairs, list_folder(run.root / "fixtures", edited.problems)).items():
        sealed = pairs.get(name)
        if not sealed or not (now := attempt(edited.problems, partial(read_pair, path))):
            continue
        if set(now.flaw_words) == set(sealed.flaw_words):
            continue
        if pair_hashes(now)[:2] == pair_hashes(sealed)[:2]:
            edited.words[name] = now.flaw_words
        else:
            edited.rewritten.append(name)
    return edited
