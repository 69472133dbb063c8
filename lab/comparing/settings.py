"""What else differs between runs: any of it may be why an effect does."""

from collections.abc import Mapping, Sequence

from lab.common.frozen import digest
from lab.store.manifest import Manifest


def differing(manifests: Sequence[Manifest]) -> dict[str, list[str]]:
    """By setting, its value in each run, where those are not all the same."""
    stated = [_settings(manifest) for manifest in manifests]
    found = {key: [each[key] for each in stated] for key in stated[0]}
    found |= _worded(manifests)
    first = manifests[0].engine
    if all(each.engine.probes and each.engine.weights == first.weights for each in manifests):
        found["answers to fixed questions"] = [
            "as the first" if first.answers_like(each.engine) else "those of another model" for each in manifests
        ]
    return {key: values for key, values in found.items() if len(set(values)) > 1}


def _settings(manifest: Manifest) -> dict[str, str]:
    engine, design = manifest.engine, manifest.study.design
    return {
        "model": design.model,
        "weights": engine.weights,
        "engine": f"{engine.engine} ({engine.library})",
        "device": engine.device,
        "batching": _listed(engine.batch),
        **{key: f"{value:g}" for key, value in engine.sampling.model_dump().items()},
        "max_tokens": str(design.max_tokens),
        "voices": ", ".join(design.voices),
        "seeds": ", ".join(map(str, design.seeds)),
        "follow-ups": ", ".join(sorted(design.turns)) or "none",
        "seeds with follow-ups": str(len(design.seeds[: design.pushback_seeds]) if design.turns else 0),
        "verdict rule": str(design.verdict),
        "verdict words": f"{design.verdict_words.ship}, {design.verdict_words.hold}",
        "placement": design.placement,
        "evidence gate": _listed(design.gate.model_dump() if design.gate else {}),
        "alpha": f"{design.alpha:g}",
    }


def _worded(manifests: Sequence[Manifest]) -> dict[str, list[str]]:
    """Texts too long for a table are numbered, so that a reader sees which runs agree."""
    studies = [manifest.study for manifest in manifests]
    voices = [name for name in studies[0].voices if all(name in each.voices for each in studies)]
    texts: dict[str, list[object]] = {
        "instruction": [each.design.instruction for each in studies],
        "reference arms": [each.reference for each in studies],
        **{f"voice {name}": [each.voices[name] for each in studies] for name in voices},
    }
    found = {}
    for key, values in texts.items():
        versions = list(dict.fromkeys(digest(each) for each in values if each))
        found[key] = [f"wording {versions.index(digest(each)) + 1}" if each else "none" for each in values]
    return found


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in sorted(values.items())) or "none"
