"""Which stored blocks a run keeps, and which it copies from other runs."""

from lab.conversation.blocks import Block
from lab.errors import BadInput
from lab.store.manifest import Manifest
from lab.store.run import Row, Run, list_runs


def gather(run: Run) -> int:
    """Drop unusable blocks, and copy those that other runs made from identical inputs. Returns how many."""
    others = [other for other in reversed(list_runs(run.root)) if other != run and _may_copy(run, other)]
    rated = run.packets_folder.exists()  # its replies must stay those that the raters saw
    copied = 0
    for block in run.manifest.blocks:
        if (run.intact_rows(block) if rated else _usable_rows(run, block)) is not None:
            continue
        run.drop(block)
        for other in others:
            if rows := _usable_rows(other, block):
                run.write(block, rows, other.missing(block))
                copied += 1
                break
    return copied


def _usable_rows(run: Run, block: Block) -> list[Row] | None:
    """A blank reply from a server is more likely a fault of its own than the model's."""
    rows = run.intact_rows(block)
    return rows if run.manifest.engine.exact or all(row["text"].strip() for row in rows or ()) else None


def _may_copy(run: Run, other: Run) -> bool:
    if not any(map(other.has, run.manifest.blocks)):
        return False
    try:
        own, theirs = run.manifest, other.manifest
    except BadInput:
        return False
    if own.fresh and _try_named(run, own) != _try_named(other, theirs):
        return False
    return own.engine.exact or (bool(own.engine.probes) and theirs.engine.answers_like(own.engine))


def _try_named(run: Run, manifest: Manifest) -> str:
    return manifest.stage.of if manifest.stage else run.name
