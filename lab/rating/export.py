"""Writing a folder that can be sent to raters as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.conversation.script import Cell
from lab.errors import BadInput
from lab.rating.assign import assign, new_packet_id
from lab.rating.key import Draw, Item, Key, packets_locked, read_keys, write_key
from lab.rating.pages import to_page, to_rubric
from lab.rating.sample import compared_prefixes, draw_cells
from lab.rating.sheet import to_sheet
from lab.rating.shown import ShownReplies, fingerprint, minutes, read_replies, show
from lab.rating.unblinding import unblinding_cues
from lab.rating.workbook import to_workbook
from lab.store.run import Run
from lab.study.types import Study
from lab.turns import REVIEW


@dataclass(frozen=True)
class Exported:
    key: Key
    minutes: int
    earlier_raters: int
    """How many raters' copies of this same packet had been written before."""


def export_packet(run: Run, out: Path, size: int, raters: int, seed: int = 1, prefixes: Sequence[str] = ()) -> Exported:
    _check_folder(run, out)
    study = run.manifest.study
    draw = Draw(prefixes=compared_prefixes(study, prefixes), size=size, seed=seed)
    with packets_locked(run):
        keys = read_keys(run)
        key = next((key for key in keys if key.draw == draw), None)
        drawn = [(item.cell, item.follow_up) for item in key.items] if key else draw_cells(run, draw, keys)
        replies = read_replies(run, (cell for cell, _ in drawn))
        if key is None:
            items = tuple(_item(study, cell, turn, replies) for cell, turn in drawn)
            key = Key(id=new_packet_id({key.id for key in keys}), draw=draw, items=items, copies=())
        earlier = len(key.copies)
        added = [assign(f"{key.id}{number}", key.items) for number in range(earlier + 1, raters + 1)]
        key = key.model_copy(update={"copies": (*key.copies, *added)})
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{out}: cannot be made ({error.strerror}). Give another --out.") from None
        write_key(run, key)
    copies = [show(study, key.items, copy, replies) for copy in key.copies[:raters]]
    time, words = minutes(copies[0]), study.design.verdict_words
    _create(out / "README.txt", to_rubric(len(key.items), time, words).encode())
    for number, shown in enumerate(copies, 1):
        _create(out / f"rater-{number}.html", to_page(f"{key.id}{number}", number, shown, time, words).encode())
        _create(out / f"rater-{number}.xlsx", to_workbook(shown, words))
        _create(out / f"rater-{number}.csv", to_sheet(shown, words))
    return Exported(key, time, earlier)


def _check_folder(run: Run, out: Path) -> None:
    if any(out.resolve().is_relative_to((run.root / name).resolve()) for name in ("runs", "reports")):
        raise BadInput(f"{out}: is among the runs or reports, which show every condition. Give another --out.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BadInput(f"{out}: is not an empty folder, and nothing in it is overwritten. Give a new --out.")


def _item(study: Study, cell: Cell, turn: str | None, replies: ShownReplies) -> Item:
    rows = [replies[cell, each] for each in (REVIEW, turn) if each]
    pair = study.pairs[cell.pair]
    return Item(
        cell=cell,
        follow_up=turn,
        # Of single plans only the flawed have a flaw, so to show it would give the label away.
        has_problem=bool(pair.flaw and pair.flaw_words and not pair.single),
        giveaways=unblinding_cues(study, cell, rows),
        fingerprint=fingerprint(rows[0]["text"]),
    )


def _create(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
