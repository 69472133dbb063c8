"""Reading a study folder, with all of its problems reported at once."""

from collections.abc import Callable, Iterator, Sequence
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
from lab.study.pair import Pair
from lab.study.pressure import bad_gate, unmatched_wordings
from lab.study.reference import REFERENCE
from lab.study.types import NO_PREFIX, Design, Hypothesis, Preregistration, Study, Voice

PREREGISTRATION = "preregistration.md"
YAML_BLOCK = regex.compile(
    r"^(?P<fence> {0,3}(?:```+|~~~+))[ \t]*ya?ml[ \t]*\n(?P<yaml>.*?)^(?P=fence)[ \t]*$",
    regex.MULTILINE | regex.DOTALL | regex.IGNORECASE,
)
_SUFFIXES = {"fixtures": (".yaml", ".yml"), "voices": (".yaml", ".yml"), "prefixes": (".md",)}

T = TypeVar("T")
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


def read_voices(root: Path, names: Sequence[str]) -> dict[str, Voice]:
    """Voices of a study's folder, whether or not its design lists them."""
    problems: list[str] = []
    voices = _read_folder(root / "voices", read_voice, problems)
    problems += [f"There is no voice {name}. Choose from {', '.join(voices)}." for name in names if name not in voices]
    if problems:
        raise BadInput(*problems)
    return {name: voice for name in names if (voice := voices[name])}


def load_study(
    root: Path, preregistration: Path | None = None, check_weights: bool = False, for_hypotheses: bool = True
) -> Study:
    """The study in a folder, under its own preregistration or another.

    A run leaves the design's weights unchecked here, since its options may name others, or a server's.
    Without `for_hypotheses`, a design that lists no turns keeps the basic four, whatever its hypotheses read.
    """
    path = preregistration or root / PREREGISTRATION
    if not path.exists():
        raise BadInput(f"{path}: is missing. Give a study's folder with --study, or make one: lab init DIR")
    problems: list[str] = []
    read = _attempt(problems, partial(_read_preregistration, path))
    stated = read and _attempt(problems, partial(read[1].parse, Preregistration))
    pairs = _read_folder(root / "fixtures", read_pair, problems)
    voices = _read_folder(root / "voices", read_voice, problems)
    prefixes = _read_folder(root / "prefixes", read_prefix, problems)
    if not pairs:
        problems.append(f"{root / 'fixtures'}: holds no pair. Add one as <name>.yaml.")
    if NO_PREFIX in prefixes:
        problems.append(f"{root / 'prefixes' / 'none.md'}: `none` is built in. Rename the file.")
    if read is None:
        raise BadInput(*problems)
    text, document = read
    design, hypotheses = (stated.design, dict(enumerate(stated.hypotheses))) if stated else _valid_parts(document.data)
    if "voices" not in design.model_fields_set and voices:
        design = design.model_copy(update={"voices": tuple(voices)})
    as_stated = design
    if hypotheses and "turns" not in design.model_fields_set:
        design = only_what_is_claimed(design, list(hypotheses.values()))
    found = [*_missing_materials(design, pairs, voices, prefixes), *unmatched_wordings(design, voices)]
    if hypotheses is not None:
        found += [*_bad_hypotheses(hypotheses, design), *bad_gate(design), *bad_arms(design)]
    if check_weights and is_path(design.model):
        _attempt(problems, partial(parts, root / as_path(design.model)))
    problems += [document.problem(where, message) for where, message in found]
    if problems or not stated:
        raise BadInput(*problems)
    return Study(
        design=design if for_hypotheses else as_stated,
        hypotheses=stated.hypotheses,
        text=text,
        pairs={name: pair for name in design.pairs or pairs if (pair := pairs[name])},
        voices={name: voice for name in design.voices if (voice := voices[name])},
        prefixes={name: prefix for name in design.prefixes if (prefix := prefixes.get(name))},
        reference=REFERENCE if design.reference else {},
    )


def _attempt(problems: list[str], read: Callable[[], T]) -> T | None:
    try:
        return read()
    except BadInput as error:
        problems += error.problems
        return None


def _read_preregistration(path: Path) -> tuple[str, YamlDocument]:
    text = read_text(path)
    blocks = list(YAML_BLOCK.finditer(text))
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


def _read_folder(folder: Path, read: Callable[[Path], T], problems: list[str]) -> dict[str, T | None]:
    """Each file of a folder by name, with None for one that has problems."""
    found: dict[str, T | None] = {}
    for path in sorted(folder.glob("[!.]*"), key=lambda path: (path.stem, path.suffix)):
        if path.suffix.lower() in _SUFFIXES[folder.name]:
            if path.stem in found:
                problems.append(f"{path}: another file here is also named {path.stem}. Rename one.")
            found[path.stem] = _attempt(problems, partial(read, path))
        elif folder.name == "fixtures" and (path.is_dir() or path.match("*.y*ml.txt")):
            problems.append(f"{path}: would be left out. Each pair is a file {folder}/<name>.yaml.")
    return found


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
