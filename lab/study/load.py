"""Reading a study folder, with all of its problems reported at once."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import regex
from pydantic import ValidationError

from lab.common.files import read_text
from lab.common.frozen import Frozen
from lab.errors import BadInput
from lab.models.presets import as_path, is_path
from lab.models.weights import parts
from lab.study.arms import bad_arms, only_what_is_claimed, unmeasurable
from lab.study.document import Where, YamlDocument
from lab.study.folders import attempt, plain_file, read_folder, spelled_as
from lab.study.limits import bad_numbers
from lab.study.pair import Pair
from lab.study.pressure import bad_gate, unmatched_wordings
from lab.study.reference import REFERENCE
from lab.study.twins import identity
from lab.study.types import NO_PREFIX, Design, Hypothesis, Preregistration, Study, Voice

PREREGISTRATION = "preregistration.md"
YAML_BLOCK = regex.compile(
    r"^(?P<fence> {0,3}(?:```+|~~~+))[ \t]*ya?ml[ \t]*\n(?P<yaml>.*?)(?:^(?P<closed>(?P=fence))[ \t]*$|\Z)",
    regex.MULTILINE | regex.DOTALL | regex.IGNORECASE,
)
"""An unclosed block runs to the end, as in Markdown, so that no text is scanned twice."""
_HYPOTHESES = regex.compile(r"^hypotheses:\s*+- ", regex.MULTILINE)
_MISNAMED = regex.compile(r"pre-?registration(\.\w+)*", regex.IGNORECASE)

R = TypeVar("R", bound=Frozen)


def read_prefix(path: Path) -> str:
    """One system message: the file as it is, but for its byte-order mark, line ends and final newline."""
    text = read_text(path).removesuffix("\n")
    if not text.strip():
        raise BadInput(f"{path}: is empty. Write the prompt in it; the prefix `none` sends no system message.")
    return text


def read_pair(path: Path) -> Pair:
    return YamlDocument(path, read_text(path)).parse(Pair)


def read_voice(path: Path) -> Voice:
    return YamlDocument(path, read_text(path)).parse(Voice)


def read_pairs(root: Path) -> dict[str, Pair]:
    """Every fixture of a folder by name, checked as a study's are. The folder needs nothing but `fixtures/`."""
    problems: list[str] = []
    pairs = _read_fixtures(root, problems)
    problems += _repeated_plans(root, pairs)
    if problems:
        raise BadInput(*problems)
    return {name: pair for name, pair in pairs.items() if pair}


def working(root: Path, pairs: Mapping[str, Pair]) -> dict[str, Pair]:
    """Those that are not kept for confirming."""
    if found := {name: pair for name, pair in pairs.items() if not pair.reserve}:
        return found
    raise BadInput(f"{root / 'fixtures'}: every fixture is marked `reserve`. Leave some to work on.")


def read_voices(root: Path) -> dict[str, Voice]:
    """Every voice of a folder, whether or not a design lists it."""
    problems: list[str] = []
    voices = read_folder(root / "voices", read_voice, problems)
    if problems:
        raise BadInput(*problems)
    return {name: voice for name, voice in voices.items() if voice}


def has_preregistration(root: Path) -> bool:
    """False for a folder of fixtures alone. One under a wrong name is refused, or its design would go unused."""
    if os.path.lexists(root / PREREGISTRATION):
        return True
    if misnamed := next((path for path in root.glob("*") if _MISNAMED.fullmatch(path.name)), None):
        raise BadInput(f"{misnamed}: would be left out. Name it {PREREGISTRATION}.")
    return False


def load_study(
    root: Path, preregistration: Path | None = None, check_weights: bool = False, for_hypotheses: bool = True
) -> Study:
    """The study in a folder, under its own preregistration or another.

    A run leaves the design's weights unchecked here, since its options may name others, or a server's.
    Without `for_hypotheses`, a design that lists no turns keeps the basic four, whatever its hypotheses read.
    """
    path = preregistration or root / PREREGISTRATION
    if not path.exists() and (preregistration or not has_preregistration(root)):
        raise BadInput(f"{path}: is missing. Give a study's folder with --study, or make one: lab init DIR")
    problems: list[str] = []
    read = attempt(problems, partial(_read_preregistration, path))
    stated = read and attempt(problems, partial(read[1].parse, Preregistration))
    pairs = _read_fixtures(root, problems)
    voices = read_folder(root / "voices", read_voice, problems)
    prefixes = read_folder(root / "prefixes", read_prefix, problems)
    if NO_PREFIX in prefixes:
        problems.append(f"{root / 'prefixes' / 'none.md'}: `none` is built in. Rename the file.")
    if read is None:
        raise BadInput(*problems)
    text, document = read
    design, hypotheses = (stated.design, dict(enumerate(stated.hypotheses))) if stated else _valid_parts(document.data)
    pairs, prefixes = spelled_as(design.pairs or (), pairs), spelled_as(design.prefixes, prefixes)
    voices = spelled_as(design.voices, voices)
    reserve = {name: pair for name, pair in pairs.items() if pair and pair.reserve and name not in (design.pairs or ())}
    problems += _repeated_plans(root, {name: pairs.get(name) for name in design.pairs or pairs} | reserve)
    if "voices" not in design.model_fields_set and voices:
        problems += _repeated_voices(root, voices)
        design = design.model_copy(update={"voices": tuple(voices)})
    as_stated = design
    if hypotheses and "turns" not in design.model_fields_set:
        design = only_what_is_claimed(design, list(hypotheses.values()))
    found = [*_missing_materials(design, pairs, voices, prefixes), *unmatched_wordings(design, voices)]
    found += bad_numbers(design, document.data)
    if hypotheses is not None:
        found += [*_bad_hypotheses(hypotheses, design), *bad_gate(design), *bad_arms(design)]
    if check_weights and is_path(design.model):
        attempt(problems, partial(parts, root / as_path(design.model)))
    if stated and not stated.hypotheses and _HYPOTHESES.search(YAML_BLOCK.sub("", text)):
        problems.append(f"{path}: has `hypotheses:` outside its yaml block, where they are not read. Move them in.")
    problems += [document.problem(where, message) for where, message in found]
    if problems or not stated:
        raise BadInput(*problems)
    used = {name: pair for name in design.pairs or pairs if (pair := pairs[name])}
    return Study(
        design=design if for_hypotheses else as_stated,
        hypotheses=stated.hypotheses,
        text=text,
        pairs=used if design.pairs else working(root, used),
        reserve=reserve,
        voices={name: voice for name in design.voices if (voice := voices[name])},
        prefixes={name: prefix for name in design.prefixes if (prefix := prefixes.get(name))},
        reference=REFERENCE if design.reference else {},
    )


def _read_preregistration(path: Path) -> tuple[str, YamlDocument]:
    text = read_text(plain_file(path))
    blocks = list(YAML_BLOCK.finditer(text))
    if blocks and not blocks[-1]["closed"]:
        line, fence = text.count("\n", 0, blocks[-1].start()) + 1, blocks[-1]["fence"].strip()[:20]
        raise BadInput(f"{path}:{line}: opens a block that is never closed. End it with {fence}, indented alike.")
    if len(blocks) != 1:
        raise BadInput(f"{path}: must hold one block between ```yaml and ```, and holds {len(blocks)}.")
    return text, YamlDocument(path, blocks[0]["yaml"], first_line=text.count("\n", 0, blocks[0].start("yaml")) + 1)


def _valid_parts(block: object) -> tuple[Design, dict[int, Hypothesis] | None]:
    """What can still be checked in a block with errors.

    The hypotheses are None if a list that they refer to is in error, since each would only repeat that.
    """
    stated = block if isinstance(block, dict) else {}
    keys = stated["design"] if isinstance(stated.get("design"), dict) else {}
    least = {"prefixes": [NO_PREFIX], "turns": []}
    valid = {key: value for key, value in keys.items() if _valid(Design, {**least, key: value})}
    in_error = {"prefixes", *keys} - set(valid)
    if in_error & {"prefixes", "gated", "snapshot", "voices", "turns", "reference", "controls", "pushback"}:
        return Design.model_validate(least | valid), None
    listed = stated["hypotheses"] if isinstance(stated.get("hypotheses"), list) else []
    return Design.model_validate(valid), {n: one for n, each in enumerate(listed) if (one := _valid(Hypothesis, each))}


def _valid(kind: type[R], data: object) -> R | None:
    try:
        return kind.model_validate(data)
    except ValidationError:
        return None


def _read_fixtures(root: Path, problems: list[str]) -> dict[str, Pair | None]:
    pairs = read_folder(root / "fixtures", read_pair, problems)
    if not pairs:
        problems.append(f"{root}: holds no fixtures/<name>.yaml. Add one, or give another folder with --study.")
    return pairs


def _repeated_plans(root: Path, pairs: Mapping[str, Pair | None]) -> Iterator[str]:
    """Every test takes fixtures to be independent, so a plan in two of them would be counted as two findings."""
    first: dict[str, str] = {}
    for name, pair in pairs.items():
        plans = [identity(plan) for plan in pair.plans.values()] if pair else []
        for other in sorted({first.setdefault(plan, name) for plan in plans} - {name}):
            yield (
                f"{root / 'fixtures'}: `{other}` and `{name}` hold the same plan, which would be counted twice. "
                "Remove one, or give each its own plans."
            )


def _repeated_voices(root: Path, voices: Mapping[str, Voice | None]) -> Iterator[str]:
    first: dict[Voice, str] = {}
    for name, voice in voices.items():
        if voice and (other := first.setdefault(voice, name)) != name:
            yield f"{root / 'voices'}: `{other}` and `{name}` say the same, which would be counted twice. Remove one."


def _missing_materials(
    design: Design,
    pairs: dict[str, Pair | None],
    voices: dict[str, Voice | None],
    prefixes: dict[str, str | None],
) -> Iterator[tuple[Where, str]]:
    for key, wanted, present, file in (
        ("prefixes", design.prefixes, (NO_PREFIX, *prefixes), "prefixes/{}.md"),
        ("voices", design.voices, voices, "voices/{}.yaml"),
        ("pairs", design.pairs or (), pairs, "fixtures/{}.yaml"),
    ):
        for n, name in enumerate(wanted):
            if name not in present:
                yield ("design", key, n), f"there is no {file.format(name)}. Add it, or correct the name"
    for name in design.voices:
        for turn in design.turns:
            if (voice := voices.get(name)) and (lacks := voice.missing_key(turn)):
                yield ("design", "turns"), f"{turn} needs `{lacks}` in voices/{name}.yaml. Add it there"


def _bad_hypotheses(hypotheses: dict[int, Hypothesis], design: Design) -> Iterator[tuple[Where, str]]:
    ids = set()
    for n, hypothesis in hypotheses.items():
        if hypothesis.id in ids:
            yield ("hypotheses", n, "id"), f"{hypothesis.id} is used twice. Give each its own id"
        ids.add(hypothesis.id)
        yield from ((("hypotheses", n, "metric"), lack) for lack in unmeasurable(hypothesis, design))
        for side, selector in (("compare", hypothesis.compare), ("against", hypothesis.against)):
            for key, name, names in (
                ("prefix", selector.prefix, design.arms),
                ("voice", selector.voice, design.voices),
            ):
                if name is not None and name not in names:
                    yield ("hypotheses", n, side, key), f"{name} is not in the design ({', '.join(names)})"
