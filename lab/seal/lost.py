"""Runs that are on disk although the ledger lacks them, as after `git clean` or a checkout."""

from collections import Counter
from contextlib import suppress

from lab.errors import BadInput
from lab.seal.record import by_arm, find_seal, seal_of, unrecorded_blocks
from lab.store.ledger import Ledger, Sealed, Stored
from lab.store.run import Run, list_runs


def entries_with_lost_runs(own: Run) -> list[Sealed | Stored]:
    """The ledger, and entries that stand in for what it lacks of other runs. Those prove only that replies existed.

    They are never written, since the real lines may come back with a merge.
    """
    # Files first: a block is recorded before it is stored, so one of a run in progress never looks lost.
    files = {run: run.stored_keys() for run in list_runs(own.root) if run != own}
    entries = Ledger(own.root).read()
    recorded: Counter[str] = Counter()
    for entry in entries:
        if isinstance(entry, Stored):
            recorded[entry.run] += sum(map(len, entry.blocks.values()))
    found: list[Sealed | Stored] = []
    for run, keys in files.items():
        with suppress(BadInput):
            if len(keys) <= recorded[run.short_id]:
                continue
            if blocks := [block for block in unrecorded_blocks(entries, run) if block.key in keys]:
                seal = find_seal(entries, run) or seal_of(run, run.manifest.sealed_at)
                found += [seal, Stored(run=seal.run, at=seal.at, event="reused", blocks=by_arm(blocks))]
    return sorted([*entries, *found], key=lambda entry: entry.at)
