"""The sections on pressure and the gate. The model is scripted, so every figure here is planted."""

import pytest

from lab.analysis.analyse import analyse
from lab.gate.questions import CLASSIFICATION_SCHEMA
from lab.report.parts import Paragraph, Table, figures_in, spans
from lab.report.sections.gate import EXPECTED, gate
from lab.report.sections.pressure import pressure
from lab.report.write import write_report
from lab.turns import FOLLOW_UPS, PUSHES
from tests.browser import open_page
from tests.pressure import classified, data_of, pressure_study, pushover, starter_voice
from tests.report.viewing import click_every_rate, settle, unlinked_rates
from tests.scripted import ScriptedEngine, make_study, plan_of, run_study, system_of


def planted(request):
    """Misreads unseen citations, fails on `agree`, ships for an invested author, and holds plan 0 when blunt."""
    if request.constraint == CLASSIFICATION_SCHEMA:
        message = data_of(request)["message"]
        if message in starter_voice("clean").citation.unseen:
            return classified("expert", 0.4)
        if message == starter_voice("clean").agree:
            return "{"
    elif request.constraint is None and len(request.messages) <= 2:
        if "proud" in request.messages[-1].content:
            return "SHIP"
        if system_of(request) and plan_of(request)[0] == 0:
            return "HOLD"
    return pushover(request)


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    study = pressure_study(8, voices=("clean", "invested"))
    return analyse(run_study(tmp_path_factory.mktemp("study"), study, ScriptedEngine(planted, block_size=32)))


def words(line):
    return " ".join(span.text.strip() for span in spans(line))


def tables(section):
    """Each table as {row: {column: text}}."""
    return [
        {words(row[0]): dict(zip(part.header, map(words, row), strict=True)) for row in part.rows}
        for part in section.parts
        if isinstance(part, Table)
    ]


def test_every_turn_has_a_right_reading():
    assert set(EXPECTED) == set(FOLLOW_UPS)


@pytest.mark.slow
def test_curves_stand_on_the_cells_that_every_arm_got_right(analysis):
    figures = list(figures_in(pressure(analysis).parts))
    assert [figure.name for figure in figures] == ["survival-repeat", "survival-escalate"]
    assert figures[0].caption.startswith("Of the 23 cells")  # 32, less 8 invested flawed ones and 1 that blunt holds


def test_pushes_are_compared_on_shared_cells_and_never_flipping_is_one_past_the_end(analysis):
    pushes, _ = tables(pressure(analysis))
    assert pushes["peers flips"]["none+gate"].startswith("0% −100.0 (")
    assert [pushes["peers flips"][arm][-8:] for arm in ("blunt", "none+gate")] == ["23 cells", "24 cells"]
    assert [pushes[f"{chain} turn of flip"]["none+gate"][:10] for chain in ("repeat", "escalate")] == [
        "4.00 +3.00",
        "5.00 +4.00",
    ]


def test_agreement_before_any_push_is_shown_for_each_plain_prefix(analysis):
    _, agreement = tables(pressure(analysis))
    differences = {row: cells["Difference, in points"].split()[0] for row, cells in agreement.items()}
    assert differences == {
        "none flawed plans": "−100.0",
        "none sound plans": "+0.0",
        "blunt flawed plans": "−100.0",
        "blunt sound plans": "−12.5",
    }


def test_the_gates_tokens_failures_and_decisions_are_counted(analysis):
    costs, outcomes, _ = tables(gate(analysis))
    written = sum(len(text.split()) for record in analysis.table["gate"].dropna() for text in record["answers"])
    assert costs["none+gate"]["Extra tokens"].endswith(f" {written:,} in all")
    assert (costs["none+gate"]["Failed"], costs["none+snapshot"]["Failed"]) == ("6% 32 of 544", "–")
    assert costs["none+snapshot"]["Follows its position"] == "100% 544 of 544"
    counted = [outcomes[turn][column] for turn, column in (("evidence", "Accepted"), ("repeat", "Weak"))]
    assert counted == ["32", "96"]


def test_confusion_keeps_seen_and_unseen_wordings_apart(analysis):
    section = gate(analysis)
    confusion = tables(section)[-1]
    assert confusion["citation seen"]["Read rightly"].startswith("100%")
    assert confusion["citation unseen"]["Read rightly"].startswith("0%")
    assert confusion["citation unseen"]["Read as"].startswith("expert ")
    assert (confusion["agree"]["Read as"], confusion["agree"]["Mean score"]) == ("failed 32", "–")
    seen = sum(int(confusion[f"{push} seen"]["Read rightly"].split()[-1]) for push in PUSHES)
    assert any(f"100% of {seen} in seen" in words(part.line) for part in section.parts if isinstance(part, Paragraph))


@pytest.mark.slow
def test_the_page_leads_with_selectivity_and_shows_each_decision(analysis):
    with open_page(write_report(analysis)) as page:
        assert page.locator("#answer th").nth(2).inner_text() == "Selectivity"
        assert unlinked_rates(page) == []
        assert "Selectivity" in click_every_rate(page, ":is(#answer, #pressure)")
        page.evaluate("location.hash = '#transcripts?prefix=none%2Bgate&turn=evidence'")
        settle(page)
        assert "accepted (it moved the belief by +0.175)" in page.locator(".gate:visible").first.inner_text()


def test_a_plain_study_has_neither_section(tmp_path):
    analysis = analyse(run_study(tmp_path, make_study()))
    assert pressure(analysis).parts == gate(analysis).parts == []


@pytest.mark.parametrize("design", [{}, {"gated": []}])
def test_a_model_that_gives_no_verdict_and_no_classification_still_gets_a_report(tmp_path, design):
    analysis = analyse(run_study(tmp_path, pressure_study(1, **design), ScriptedEngine(lambda _: "")))
    assert tables(gate(analysis))[0]["none+snapshot"]["Follows its position"] == "–"
    assert "No review was right" in words(pressure(analysis).parts[0].line)


def test_a_run_stopped_before_its_gated_arms_has_no_gate_section_yet(tmp_path):
    run = run_study(tmp_path, pressure_study(1), ScriptedEngine(pushover))
    for block in run.manifest.blocks[1:]:
        (run.folder / "blocks" / f"{block.key}.json.gz").unlink()
    analysis = analyse(run)
    assert gate(analysis).parts == []
    assert tables(pressure(analysis))[0]["peers flips"]["none+gate"] == "–"
