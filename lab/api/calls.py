"""Run a study, try a prompt, or load a run. Each argument means what the command's option of that name does."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from lab.analysis.edited_words import edited_words
from lab.api.overnight import overnight
from lab.api.results import Results
from lab.conversation.blocks import size_of
from lab.errors import BadInput, SamePrompt, explaining_os_errors
from lab.run import engines
from lab.run.forecast import RunForecast, earlier_runs, forecast, pace_key
from lab.run.job import Job, Options, make_job
from lab.run.runner import execute
from lab.run.watcher import Watcher
from lab.store.find import find_run_or_try
from lab.study.load import load_study
from lab.terminal.console import say
from lab.terminal.edited_words import print_edited_words
from lab.terminal.progress import Progress
from lab.tryout.out_folder import OutFolder
from lab.tryout.report import published
from lab.tryout.report.printed import PrintedTry, print_answer
from lab.tryout.run import TryOptions, TryWatcher, forecast_of_try, run_try

StrPath = str | PathLike[str]
_O = TypeVar("_O", bound=Options)
_DRY = "This was a dry run: nothing was downloaded, sealed or written."


@explaining_os_errors()
def run_study(
    study: StrPath = ".",
    *,
    name: str | None = None,
    quick: bool = False,
    fresh: bool = False,
    model: StrPath | None = None,
    endpoint: str | None = None,
    concurrency: int | None = None,
    gpu_memory: float | None = None,
    verbose: bool = False,
) -> Results:
    """Seal the study in a folder, generate its replies or resume them, and write the report, as `lab run` does."""
    return run_as_told(
        study,
        name=name,
        quick=quick,
        fresh=fresh,
        model=model,
        endpoint=endpoint,
        concurrency=concurrency,
        gpu_memory=gpu_memory,
        verbose=verbose,
    )


def run_as_told(study: StrPath, **arguments: object) -> Results:
    """The command gives `strict` too, so that a run which is resumed or started again is still held to it."""
    options = _checked(Options, **arguments)
    job, verbose = make_job(Path(study), load_study(Path(study)), options), options.verbose
    with overnight(options) as night:
        outlook = night.patiently(lambda: engines.outlook_for(job.source, options))
        night.countdown.pace_key = pace_key(job, options, outlook)
        if verbose:
            say(_size(job), str(forecast(job, (), options, outlook, earlier_runs(job, outlook))))
        engine = night.patiently(lambda: engines.open_engine(job.source, job.study.design.sampling, options))
        with closing(engine), Progress() if verbose else Watcher() as watcher:
            run = execute(job, engine, watcher, night=night)
        results = Results(run)
        results.write_report(verbose=verbose)
    return results


@explaining_os_errors()
def try_prompt(
    prompt: StrPath | Sequence[StrPath],
    *,
    old: StrPath | None = None,
    base: str | None = None,
    raw: bool = False,
    study: StrPath | None = None,
    ablate: bool = False,
    by: Literal["section", "paragraph", "line"] | None = None,
    pushback: bool = False,
    confirm: bool = False,
    hours: float | None = None,
    voices: Sequence[str] = (),
    verdict: Literal["parsed", "asked", "forced"] | None = None,
    verdict_words: Sequence[str] | None = None,
    placement: Literal["system", "user"] | None = None,
    instruction: str | None = None,
    strict: bool = False,
    out: StrPath | None = None,
    name: str | None = None,
    quick: bool = False,
    fresh: bool = False,
    model: StrPath | None = None,
    endpoint: str | None = None,
    concurrency: int | None = None,
    gpu_memory: float | None = None,
    verbose: bool = False,
) -> Results:
    """Try a prompt file against no prompt at all, or against an `old` one, and write the report, as `lab try` does.

    With `old`, or the git revision `base` that has it, `strict` seals a regression gate, which `Results.check` then
    applies. Raises `SamePrompt` if the two files give the same text. A list is taken as the command takes its files:
    two are an old and a new prompt, and three or more are ranked.
    """
    paths = _paths(prompt, old)
    folder = None if out is None else begin_out(out, paths, ablating=bool(ablate or by or pushback))
    _check_old(old, paths)
    options = _checked(
        TryOptions,
        paths=paths,
        base=base,
        raw=raw,
        study=study,
        ablate=ablate,
        by=by,
        pushback=pushback,
        confirm=confirm,
        hours=hours,
        voices=voices,
        verdict=verdict,
        verdict_words=verdict_words,
        placement=placement,
        instruction=instruction,
        strict=strict,
        name=name,
        quick=quick,
        fresh=fresh,
        model=model,
        endpoint=endpoint,
        concurrency=concurrency,
        gpu_memory=gpu_memory,
        verbose=verbose,
    )
    with overnight(options, folder.path if folder else None) as night:
        try:
            results = Results(run_try(options, PrintedTry() if verbose else TryWatcher(), night))
        except SamePrompt:
            if folder:
                published.unchanged(folder)
            raise
        assert results._tried
        page = results.write_report()
        if folder:
            published.finish(folder, results._tried, results._additions)
        if verbose:
            print_answer(results._tried, results._additions, folder.path.absolute() / page.name if folder else page)
    return results


@explaining_os_errors()
def forecast_study(study: StrPath = ".", **arguments: object) -> RunForecast:
    """`lab run --dry-run`, with the arguments of `run_study`. Nothing is downloaded, sealed or written."""
    options = _checked(Options, **arguments)
    job = make_job(Path(study), load_study(Path(study)), options)
    outlook = engines.outlook_for(job.source, options)
    found = forecast(job, (), options, outlook, earlier_runs(job, outlook))
    if options.verbose:
        say(_size(job), str(found), _DRY)
    return found


@explaining_os_errors()
def forecast_try(
    prompt: StrPath | Sequence[StrPath], *, old: StrPath | None = None, **arguments: object
) -> RunForecast:
    """`lab try --dry-run`, with the arguments of `try_prompt`. Nothing is downloaded, sealed or written."""
    _check_old(old, paths := _paths(prompt, old))
    arguments.pop("out", None)
    options = _checked(TryOptions, **{**arguments, "paths": paths})
    found = forecast_of_try(options, PrintedTry(dry_run=True) if options.verbose else TryWatcher())
    if options.verbose:
        say(str(found), _DRY)
    return found


def _size(job: Job) -> str:
    return f"{size_of(job.study)} of at most {job.study.design.max_tokens} tokens"


def _paths(prompt: StrPath | Sequence[StrPath], old: StrPath | None) -> tuple[object, ...]:
    given = tuple(prompt) if isinstance(prompt, Iterable) and not isinstance(prompt, str | bytes) else (prompt,)
    return given if old is None else (old, *given)


def _check_old(old: StrPath | None, paths: Sequence[object]) -> None:
    if old is not None and (given := len(paths) - 1) != 1:
        raise BadInput(f"old: is compared with one new prompt, and {given} were given. To rank, list them all.")


def begin_out(out: StrPath, prompts: Sequence[object], ablating: bool = False) -> OutFolder:
    """Before any other argument is checked, so that a try that is refused leaves no earlier answer there."""
    if not isinstance(out, str | PathLike):
        raise BadInput(f"out: takes the path of a folder, not {out!r}.")
    folder = OutFolder(Path(out), [Path(each) for each in prompts if isinstance(each, str | PathLike)])
    published.begin(folder, ablating)
    return folder


@explaining_os_errors()
def load_run(
    name: str | None = None, *, study: StrPath | None = None, mended_words: bool = False, verbose: bool = False
) -> Results:
    """Score a stored run, by default the study's latest, with no model. Nothing is written.

    Without `study`, a name that is no run of the current folder is looked for among the tries.
    """
    run = find_run_or_try(None if study is None else Path(study), name)
    found = edited_words(run)
    if mended_words and found.problems:
        raise BadInput(*found.problems)
    if verbose:
        print_edited_words(run, found, used=mended_words)
    return Results(run, found.words if mended_words else None)


def _checked(kind: type[_O], **arguments: object) -> _O:
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise BadInput(*map(_problem, error.errors())) from None


def _problem(details: ErrorDetails) -> str:
    own = details["msg"].removeprefix("Value error, ")
    given = "" if details["type"] == "value_error" else f", not {details['input']!r}"
    return f"{details['loc'][0]}: {own}{given}."
