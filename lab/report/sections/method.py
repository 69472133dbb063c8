"""Method and provenance: what was run, how it was scored, and how to do it again."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from importlib.metadata import version

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.conversation.blocks import size_of
from lab.report import numbers
from lab.report.addition import Addition
from lab.report.links import rate_cell
from lab.report.parts import Bullets, Folded, Heading, Line, Paragraph, Part, Quote, Section, Table, aside, name
from lab.report.privacy import without_homes
from lab.report.sections.repeat import repeat
from lab.scoring.flaw_words import MATCHER_VERSION
from lab.scoring.metrics import METRICS
from lab.scoring.verdict import PARSER_VERSION
from lab.study.load import YAML_BLOCK
from lab.study.types import Selector

_RULES = (
    "The verdict is read from a reply’s last line, or else asked for where the design allows. A reply that still "
    "has none is never right, and always counted.",
    "A pair, or a plan without a twin, is the unit of every interval and test, since its reviews are not independent. "
    "Comparisons are paired, cell by cell.",
    "Flip rates are compared only on cells that both sides got right at review.",
    "A claim of gain or of harm must also hold on the cells where both sides gave verdicts, and with the missing "
    "verdicts counted the other way.",
    "A claim that flips are fewer or more must hold on flawed and on sound plans alike.",
)


def method(analysis: Analysis, additions: Sequence[Addition] = ()) -> Section:
    parts = [
        Bullets(_RULES),
        Table((), list(_facts(analysis))),
        Heading("Departures from the design"),
        Bullets(departures) if (departures := analysis.status.departures) else Paragraph("None."),
        *_missing(analysis),
        *_prompt(analysis),
        *repeat(analysis.run, additions),
        Heading("For reference"),
        *_reference(analysis),
    ]
    return Section("method", "Method", parts)


def _facts(analysis: Analysis) -> Iterator[tuple[str, Line]]:
    manifest, design = analysis.run.manifest, analysis.study.design
    engine = manifest.engine

    def settings(values: dict[str, object]) -> str:
        return ", ".join(f"{key} {value}" for key, value in values.items() if value is not None)

    yield "Model", (design.model, aside(f"weights: {engine.weights}", printed=False))
    yield (
        "Engine",
        (
            f"{engine.engine} ({engine.library}) on {engine.device}",
            *map(aside, filter(None, [settings({**engine.batch})])),
        ),
    )
    sampling = engine.sampling.model_dump() | {"max_tokens": design.max_tokens}
    yield "Sampling", settings(sampling | dict.fromkeys(engine.not_taken, "as the server has it"))
    yield "Design", str(size_of(analysis.study))
    yield "Prompts are sent", "as the system message" if design.placement == "system" else "in the first user message"
    yield "Voices and seeds", f"{', '.join(design.voices)}; {', '.join(map(str, design.seeds))}"
    seeds = design.seeds[: design.pushback_seeds]
    pushed = [arm for arm in design.arms if design.is_pushed(arm, seeds[0])]
    where = f"under {', '.join(pushed)}; {count(len(seeds), 'seed')}"
    yield "Follow-ups", (", ".join(design.turns), aside(where)) if design.turns else "none"
    yield "Stored", f"{len(analysis.table):,} replies, {int(analysis.table['tokens'].sum()):,} tokens"
    sealed_at = f"{manifest.sealed_at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    yield "Sealed", (sealed_at, aside(f"hash: {analysis.status.seal_hash}"))
    yield "Earlier attempts on these plans", f"{analysis.status.earlier_attempts:,}"
    scorer = f"verdicts {design.verdict}, parser {PARSER_VERSION}, flaw-word matcher {MATCHER_VERSION}"
    yield "Scored by", f"prefix-lab {version('prefix-lab')}: {scorer}"


def _missing(analysis: Analysis) -> Iterator[Part]:
    missing = analysis.missing
    if missing.empty:
        return
    yield Heading("Missing replies")
    yield Paragraph(
        "These are in no rate. Each claim was also tested with all of them for it, and with all of them against it. "
        "The same command asks again for just these."
    )
    planned = analysis.scored["prefix"].value_counts()
    by_arm = missing["prefix"].value_counts().to_dict().items()
    yield Table(("Prompt", "Missing"), [(name(str(arm)), f"{n:,} of {planned[str(arm)]:,}") for arm, n in by_arm])
    rows = [
        (name(pair), twin, name(arm), voice, str(seed), turn, cause)
        for pair, twin, arm, voice, seed, turn, cause in missing.itertuples(index=False)
    ]
    yield Folded("Each missing reply", [Table(("Plan", "Twin", "Prompt", "Voice", "Seed", "Turn", "Cause"), rows)])


def _prompt(analysis: Analysis) -> Iterator[Part]:
    sample = analysis.run.manifest.sample
    yield Heading("One prompt, exactly as rendered")
    yield from (Paragraph(_with_names(note)) for note in sample.notes)
    yield Quote(sample.text)
    if without_homes(sample.text) != sample.text:
        yield Paragraph("The one change is that a home folder is written as ~.", "note")


def _reference(analysis: Analysis) -> Iterator[Part]:
    study = analysis.study
    rates = [
        [
            numbers.label(metric),
            *(rate_cell(metric, analysis.rate(metric, arm), Selector(prefix=arm)) for arm in analysis.arms),
        ]
        for metric in analysis.metrics
        if not METRICS[metric].relative
    ]
    own_base = "Here each prompt’s flips stand on its own right reviews, so do not subtract one from another."
    yield Folded("Every metric, by prompt", [Table(("Metric", *analysis.arms), rates), Paragraph(own_base, "note")])
    meanings = [(name(metric), _with_names(METRICS[metric].meaning)) for metric in analysis.metrics]
    yield Folded("What each metric means", [Table((), meanings)])
    texts = [Quote(text, name(prefix)) for prefix, text in study.prefixes.items()]
    wordings = study.design.instructions
    label = (
        "Ends every user turn" if len(wordings) == 1 else "One of the instructions, which take turns by plan and seed"
    )
    yield Folded("The prompts and the instruction", [*texts, *(Quote(text, label) for text in wordings)])
    # Its yaml block may name a private path, and all else in that block is stated above.
    yield Folded("The preregistration’s prose, as sealed", [Quote(YAML_BLOCK.sub("", study.text).strip())])
    hashes = [(file, name(found)) for file, found in analysis.status.materials.items()]
    yield Folded(f"The hashes of {len(hashes):,} materials", [Table((), hashes)], printed=False)


def _with_names(meaning: str) -> Line:
    return [name(piece) if n % 2 else piece for n, piece in enumerate(meaning.split("`"))]
