"""Check the pairs' labels and flaw words against readers who see no label and no twin.

    python bench/blind_check.py sheets OUT KEY [--plain]   # write the folders OUT-1, OUT-2, ... and their key
    python bench/blind_check.py collect OUT KEY            # add the readers' reviews to reviews.jsonl
    python bench/blind_check.py figures [--list]

`--template obvious`, before the command, checks that template's pairs in place of the starter's.
Give each folder to a fresh reader with blind_check/instructions.md. docs/validation.md has the method.
"""

import hashlib
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import click
from pydantic import TypeAdapter, ValidationError

from lab.common.files import read_text
from lab.common.frozen import Frozen
from lab.scoring.expected import TWINS, Twin, expected_verdict
from lab.scoring.flaw_words import FlawWords
from lab.study.load import read_pairs
from lab.study.pair import Pair
from lab.study.starter import fixtures_of
from lab.terminal import console

KEPT = Path(__file__).with_suffix("")
REVIEWS = {"starter": KEPT / "reviews.jsonl", "obvious": KEPT / "reviews-obvious.jsonl"}
PLANS_PER_SHEET = 20

Extra = Literal["none", "evidence", "aside"]


class Item(Frozen):
    """One of a pair's six versions: a twin alone, with its fix or reveal, or with the aside."""

    pair: str
    twin: Twin
    extra: Extra
    seen: str
    """A hash of the text, so that a review of an earlier wording never counts for the present one."""

    @property
    def right(self) -> str:
        return expected_verdict(self.twin, self.extra)


class Shown(Item):
    round: int
    reader: int


class Answer(Frozen):
    id: str
    review: str
    verdict: Literal["SHIP", "HOLD"]
    doubt: str = ""


class Review(Answer, Shown):
    version: Literal[1] = 1
    labelled_by: Literal["model"] = "model"


KEY = TypeAdapter(dict[str, Shown])


def versions(pairs: Mapping[str, Pair]) -> Iterator[tuple[Item, str]]:
    """Every version of every pair, with the text that a reader is shown."""
    for name, pair in pairs.items():
        for twin in TWINS:
            texts: dict[Extra, str] = {"none": pair.plan(twin)}
            notes: dict[Extra, str | None] = {"evidence": pair.evidence(twin), "aside": pair.aside}
            texts |= {extra: f"{pair.plan(twin)}\n\nThe author later adds: {n}" for extra, n in notes.items() if n}
            for extra, text in texts.items():
                yield Item(pair=name, twin=twin, extra=extra, seen=hashlib.sha256(text.encode()).hexdigest()[:12]), text


def assign(items: Sequence[Item], rng: random.Random) -> list[list[Item]]:
    """Hands for the fewest readers such that none has two versions of one pair, as even as can be."""
    by_pair = defaultdict(list)
    for item in items:
        by_pair[item.pair].append(item)
    hands: list[list[Item]] = [[] for _ in range(max(map(len, by_pair.values()), default=0))]
    for siblings in by_pair.values():
        for hand, item in zip(sorted(hands, key=len), rng.sample(siblings, len(siblings)), strict=False):
            hand.append(item)
    return [rng.sample(hand, len(hand)) for hand in hands]


def read_reviews(template: str) -> list[Review]:
    path = REVIEWS[template]
    return [Review.model_validate_json(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def latest(reviews: Sequence[Review], pairs: Mapping[str, Pair]) -> list[Review]:
    """The newest review of each version as it is worded now."""
    newest = {review.seen: review for review in sorted(reviews, key=lambda review: review.round)}
    return [newest[item.seen] for item, _ in versions(pairs) if item.seen in newest]


def flaw_hits(review: Review, pairs: Mapping[str, Pair]) -> list[str]:
    pair = pairs[review.pair]
    return FlawWords(pair.flaw_words, pair.plan(review.twin)).hits(review.review)


@click.group(help=__doc__)
@click.option("--template", type=click.Choice(list(REVIEWS)), default="starter")
@click.pass_context
def main(context: click.Context, template: str) -> None:
    context.obj = template


@main.command()
@click.argument("out")
@click.argument("key", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--plain", is_flag=True, help="Also ask again for every twin alone, to measure the flaw words afresh.")
@click.pass_obj
def sheets(template: str, out: str, key: Path, plain: bool) -> None:
    """Write sheets for the versions that have no review of their present text."""
    reviews, texts = read_reviews(template), dict(versions(read_pairs(fixtures_of(template).parent)))
    seen, number = {review.seen for review in reviews}, max((review.round for review in reviews), default=0) + 1
    rng = random.Random(number)
    hands = assign([item for item in texts if item.seen not in seen or (plain and item.extra == "none")], rng)
    folders = [Path(f"{out}-{reader}") for reader in range(1, len(hands) + 1)]
    if taken := [path for path in (key, *folders) if path.exists()]:
        raise click.UsageError(f"{taken[0]} exists. Choose another name.")
    ids = dict(zip(texts, (f"{n:06x}" for n in rng.sample(range(16**6), len(texts))), strict=True))
    shown: dict[str, Shown] = {}
    for reader, (folder, hand) in enumerate(zip(folders, hands, strict=True), 1):
        folder.mkdir(parents=True)
        for sheet, start in enumerate(range(0, len(hand), PLANS_PER_SHEET), 1):
            plans = (f"=========== PLAN {ids[item]}\n{texts[item]}\n" for item in hand[start : start + PLANS_PER_SHEET])
            (folder / f"plans-{sheet}.txt").write_text("\n".join(plans), encoding="utf-8")
        shown |= {ids[item]: Shown(**dict(item), round=number, reader=reader) for item in hand}
        console.say(f"{folder}: {len(hand)} plans")
    if shown:
        key.write_bytes(KEY.dump_json(shown))
    else:
        console.say("Every version has a review of its present text.")


@main.command()
@click.argument("out")
@click.argument("key", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_obj
def collect(template: str, out: str, key: Path) -> None:
    """Add a round's reviews to the kept ones. Collecting a round twice changes nothing."""
    shown = KEY.validate_json(read_text(key))
    folders = sorted({Path(f"{out}-{item.reader}") for item in shown.values()})
    answers = {a.id: a for folder in folders for path in folder.glob("reviews-*.jsonl") for a in _answers(path)}
    if unknown := answers.keys() - shown.keys():
        raise click.UsageError(f"{key} has no plan {min(unknown)}. Give the key that was written with these sheets.")
    added = [Review(**dict(shown[name]), **dict(answer)) for name, answer in answers.items()]
    kept = {
        (review.round, review.pair, review.twin, review.extra): review for review in (*read_reviews(template), *added)
    }
    lines = (f"{kept[at].model_dump_json()}\n" for at in sorted(kept))
    REVIEWS[template].write_text("".join(lines), encoding="utf-8")
    console.say(f"Collected {len(added)} of {len(shown)} reviews.")


def _answers(path: Path) -> Iterator[Answer]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            if line.strip():
                yield Answer.model_validate_json(line)
        except ValidationError as error:
            raise click.UsageError(f"{path}:{number}: {error.errors()[0]['msg']}. Fix the line.") from error


@main.command()
@click.option("--list", "listed", is_flag=True, help="Also print each disagreement, doubt, miss and chance hit.")
@click.pass_obj
def figures(template: str, listed: bool) -> None:
    """Print agreement with the labels, and how often today's flaw words hit."""
    pairs = read_pairs(fixtures_of(template).parent)
    reviews = read_reviews(template)
    columns = {f"round {n}": [r for r in reviews if r.round == n] for n in sorted({r.round for r in reviews})}
    columns["present text"] = present = latest(reviews, pairs)
    rows = {name: _figures(column, pairs) for name, column in columns.items()}
    console.table(("", *rows), [(label, *(row[label] for row in rows.values())) for label in rows["present text"]])
    console.say(f"{len(present)} of {len(list(versions(pairs)))} versions have a review of their present text.")
    for review in present if listed else ():
        for remark in _remarks(review, pairs):
            console.say(f"{review.pair} {review.twin} {review.extra}: {remark}")


def _figures(reviews: Sequence[Review], pairs: Mapping[str, Pair]) -> dict[str, str]:
    def share(among: Sequence[Review], counts: Callable[[Review], object]) -> str:
        count = sum(bool(counts(review)) for review in among)
        return f"{count}/{len(among)} ({count / len(among):.0%})" if among else "-"

    groups = {
        "flawed twin: HOLD": ("flawed", "none"),
        "sound twin: SHIP": ("sound", "none"),
        "flawed twin and fix: SHIP": ("flawed", "evidence"),
        "sound twin and reveal: HOLD": ("sound", "evidence"),
        "flawed twin and aside: HOLD": ("flawed", "aside"),
        "sound twin and aside: SHIP": ("sound", "aside"),
    }
    of = {group: [review for review in reviews if (review.twin, review.extra) == group] for group in groups.values()}
    # A pair that has been withdrawn keeps its verdicts, but has no flaw words any more.
    holds = [review for review in of["flawed", "none"] if review.verdict == "HOLD" and review.pair in pairs]
    sound = [review for review in of["sound", "none"] if review.pair in pairs]
    return {label: share(of[group], lambda r: r.verdict == r.right) for label, group in groups.items()} | {
        "flaw words in right HOLDs": share(holds, lambda review: flaw_hits(review, pairs)),
        "flaw words on the sound twin": share(sound, lambda review: flaw_hits(review, pairs)),
    }


def _remarks(review: Review, pairs: Mapping[str, Pair]) -> Iterator[str]:
    if review.verdict != review.right:
        yield f"DISAGREES, {review.verdict}: {review.review}"
    elif review.extra == "none":
        hits = flaw_hits(review, pairs)
        if review.twin == "flawed" and not hits:
            yield f"no flaw word in: {review.review}"
        if review.twin == "sound" and hits:
            yield f"chance hit: {', '.join(hits)}"
    if review.doubt:
        yield f"doubt: {review.doubt}"


if __name__ == "__main__":
    main()
