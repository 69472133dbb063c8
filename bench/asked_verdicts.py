"""How often the verdict that a model is asked for agrees with one that its reply states elsewhere.

    python -m bench.asked_verdicts [RUN [STUDY]]

It takes a stored run's reviews that state a verdict but not as a last line, and asks the run's model again.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import regex

from bench.precision import small_at
from lab.conversation.answer import verdict_of
from lab.conversation.blocks import Block
from lab.conversation.script import Cell
from lab.conversation.tree import Tree, tree_for
from lab.engine.types import Conversation, Replies, Reply, Request
from lab.run.engines import open_engine
from lab.run.job import Options
from lab.scoring.verdict import opening_verdict, read_choice
from lab.scoring.words import VerdictWords
from lab.store.find import find_run
from lab.store.run import Row, Run
from lab.turns import REVIEW

_EXAMPLE = "examples/small"
_HOLD_IN_WORDS = regex.compile(r"(?:^|\. )Th(?:e|is) plan has a (?:serious )?flaw that should stop the release")


def _stated(text: str, words: VerdictWords) -> str | None:
    """As its first sentence, as its one verdict word, or in the words that the instruction uses for HOLD."""
    word = opening_verdict(text, words) or read_choice(text, words)
    return word or ("HOLD in words" if _HOLD_IN_WORDS.search(text) else None)


def _after(tree: Tree, review: Reply) -> Conversation:
    def conversation(replies: Replies) -> dict[str, Request]:
        return tree({REVIEW: review, **replies})

    return conversation


def _cases(run: Run, block: Block) -> Iterator[tuple[Row, Tree, Reply]]:
    study = run.manifest.study
    for row in run.read(block):
        tree = tree_for(study, Cell(row["pair"], row["twin"], block.prefix, row["voice"], row["seed"]))
        tree = replace(tree, script=replace(tree.script, branches=()))
        text = row["text"].rpartition("\n\n")[0] if row["finish"] == "forced" else row["text"]
        review = Reply(text, "length" if row["tokens"] > tree.max_tokens else "stop", 0)
        if row["turn"] == REVIEW and _stated(text, tree.words) and tree({REVIEW: review}):
            yield row, tree, review


def main(name: str = "small", root: str = _EXAMPLE) -> None:
    run, tally = find_run(Path(root), name), Counter[tuple[str, str, str]]()
    source = str(small_at("Q8_0")) if root == _EXAMPLE else run.manifest.source
    with closing(open_engine(source, run.manifest.study.design.sampling, Options())) as engine:
        for cases in filter(None, (list(_cases(run, block)) for block in run.stored_blocks())):
            asked = engine.generate([_after(tree, review) for _, tree, review in cases], lambda *_: None)
            for (row, tree, review), replies in zip(cases, asked, strict=True):
                stated, (answer,) = str(_stated(review.text, tree.words)), tree.answers({REVIEW: review, **replies})
                tally[review.finish, stated, "replies"] += 1
                for when, each in (("now", answer), ("as stored", row)):
                    tally[review.finish, stated, f"agree {when}"] += verdict_of(each, tree.words).verdict == stated[:4]
    for key, count in sorted(tally.items()):
        print(*key, count, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
