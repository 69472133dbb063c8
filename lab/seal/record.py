"""Writing a run into the ledger: its seal before the first token, and each block before it can be seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from lab.conversation.blocks import Block
from lab.errors import BadInput
from lab.scoring import flaw_words, verdict
from lab.seal import content
from lab.store.ledger import Ledger, Sealed, Stored, StoredClaim, after, seals_in
from lab.store.run import Run


class Recorder:
    """Seals the run if the ledger lacks it, and records any stored blocks that it lacks as reused."""

    def __init__(self, run: Run) -> None:
        ledger = Ledger(run.root)
        entries = ledger.read()
        seal = find_seal(entries, run)
        if seal is None:
            seal = seal_of(run, after(*(entry.at for entry in entries)))
            ledger.append(seal)
        elif seal.hash != run.manifest_hash:
            raise BadInput(f"{run.folder / 'run.json'}: was edited after sealing. Restore it, or give a new --name.")
        self._latest = max([seal.at, *(entry.at for entry in entries)])
        self._by_key: dict[str, list[Block]] = defaultdict(list)
        for block in run.manifest.blocks:
            self._by_key[block.key].append(block)
        if reused := unrecorded_blocks(entries, run):
            self._append(run, "reused", reused)

    def generated(self, run: Run, block: Block) -> None:
        """Call this before storing the block. Arms with the same text share it, so it is recorded for each."""
        self._append(run, "generated", self._by_key[block.key])

    def _append(self, run: Run, event: Literal["generated", "reused"], blocks: Iterable[Block]) -> None:
        self._latest = after(self._latest)
        Ledger(run.root).append(Stored(run=run.short_id, at=self._latest, event=event, blocks=by_arm(blocks)))


def by_arm(blocks: Iterable[Block]) -> dict[str, tuple[int, ...]]:
    groups: dict[str, tuple[int, ...]] = defaultdict(tuple)
    for block in blocks:
        groups[block.prefix] += (block.group,)
    return groups


def find_seal(entries: Sequence[Sealed | Stored], run: Run) -> Sealed | None:
    return seals_in(entries).get(run.short_id)


def unrecorded_blocks(entries: Sequence[Sealed | Stored], run: Run) -> list[Block]:
    own = run.short_id
    records = (entry for entry in entries if isinstance(entry, Stored) and entry.run == own)
    recorded = {(arm, group) for record in records for arm, groups in record.blocks.items() for group in groups}
    return [block for block in run.stored_blocks() if (block.prefix, block.group) not in recorded]


def seal_of(run: Run, at: datetime) -> Sealed:
    manifest, study = run.manifest, run.manifest.study
    groups = dict(sorted((block.group, block.pairs) for block in manifest.blocks))
    on_disk = content.current_preregistration(run)
    return Sealed(
        run=run.short_id,
        at=at,
        name=run.name,
        hash=run.manifest_hash,
        preregistration=content.short_hash(on_disk) if on_disk and on_disk.startswith(study.text) else None,
        model=content.short_hash(manifest.engine.weights),
        probes=tuple(map(content.short_hash, manifest.engine.probes)),
        quick=manifest.quick,
        alpha=study.design.alpha,
        parser=verdict.PARSER_VERSION,
        matcher=flaw_words.MATCHER_VERSION,
        claims=tuple(
            StoredClaim(
                id=each.id,
                metric=each.metric,
                compare=(each.compare.prefix, each.compare.voice),
                against=(each.against.prefix, each.against.voice),
                expect=each.expect,
                margin=each.margin,
            )
            for each in study.hypotheses
        ),
        arms={arm: content.arm_hash(study, arm) for arm in study.all_arms},
        voices={voice: content.voice_hashes(study, voice) for voice in study.design.voices},
        groups=tuple(tuple(content.pair_hashes(study.pairs[name]) for name in pairs) for pairs in groups.values()),
        conditions=content.conditions_of(study),
    )
