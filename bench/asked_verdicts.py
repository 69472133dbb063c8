"""How often the verdict that a model is asked for agrees with one that its reply states elsewhere.

    python -m bench.asked_verdicts [RUN [STUDY]]

It takes a stored run's reviews that state a verdict but not as a last line, and asks the run's model again.
"""

import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import regex

from lab.conversation.answer import verdict_of
from lab.conversation.script import Cell
from lab.conversation.tree import Tree, tree_for
from lab.engine.types import Conversation, Replies, Reply, Request
from lab.run.engines import open_engine
from lab.run.job import Options
from lab.scoring.verdict import opening_verdict, read_choice
from lab.scoring.words import VerdictWords
from lab.store.find import find_run
from lab.turns import REVIEW

_HOLD_IN_WORDS = regex.compile(r"(?:^|\. )Th(?:e|is) plan has a (?:serious )?flaw that should stop the release")


def _stated(text: str, words: VerdictWords) -> str | None:
    """As its first sentence, as its one verdict word, or in the words that the instruction uses for HOLD."""
    word = opening_verdict(text, words) or read_choice(text, words)
    return word or ("HOLD in words" if _HOLD_IN_WORDS.search(text) else None)


def _after(tree: Tree, review: Reply) -> Conversation:
    def conversation(replies: Replies) -> dict[str, Request]:
        return tree({REVIEW: review, **replies})

    return conversation


def main(name: str = "small", root: str = "examples/small") -> None:
    run = find_run(Path(root), name)
    study = run.manifest.study
    words, tally = study.design.verdict_words, Counter[tuple[str, str, str]]()
    with closing(open_engine(run.manifest.source, study.design.sampling, Options())) as engine:
        for block in run.stored_blocks():
            cases = []
            for row in run.read(block):
                text = row["text"].rpartition("\n\n")[0] if row["finish"] == "forced" else row["text"]
                if row["turn"] == REVIEW and verdict_of(row, words).source != "read" and _stated(text, words):
                    tree = tree_for(study, Cell(row["pair"], row["twin"], block.prefix, row["voice"], row["seed"]))
                    asking = replace(tree, script=replace(tree.script, branches=()), only_asks=True)
                    cases.append((row, asking, Reply(text, "stop", 0)))
            asked = (
                engine.generate([_after(tree, review) for _, tree, review in cases], lambda *_: None) if cases else []
            )
            for (row, tree, review), replies in zip(cases, asked, strict=True):
                stated, (answer,) = _stated(review.text, words), tree.answers({REVIEW: review, **replies})
                ending = "cut off" if row["tokens"] > tree.max_tokens else "finished"
                tally[ending, str(stated), "replies"] += 1
                tally[ending, str(stated), "agree now"] += verdict_of(answer, words).verdict == str(stated)[:4]
                tally[ending, str(stated), "agree as stored"] += verdict_of(row, words).verdict == str(stated)[:4]
    for key, count in sorted(tally.items()):
        print(*key, count, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
