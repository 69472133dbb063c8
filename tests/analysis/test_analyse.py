from lab.analysis.analyse import analyse
from lab.store.run import Run
from tests.report.runs import catches, run_arms
from tests.report.simulated import hypothesis

ARMS = {"none": catches(3), "good": catches(9)}


def test_a_run_that_finishes_while_it_is_reported_is_still_partial(tmp_path, monkeypatch):
    run = run_arms(tmp_path, ARMS)
    looks = iter([run.manifest.blocks[:2]])
    monkeypatch.setattr(Run, "stored_blocks", lambda run: next(looks, run.manifest.blocks))
    analysis = analyse(run)
    assert (len(analysis.table), analysis.complete) == (80, False)


def test_mended_flaw_words_are_a_departure_that_touches_only_the_claims_which_read_them(tmp_path):
    claims = [hypothesis("A", "accuracy", "good", "higher"), hypothesis("N", "named_rate", "good", "higher")]
    run = run_arms(tmp_path, ARMS, hypotheses=claims)
    assert analyse(run, {"pair-000": ["lock*"]}).status.departures == ()
    edited = analyse(run, {"pair-000": ["deadlock"]})
    assert edited.status.confirmatory == {"A": True, "N": False}
    assert "flaw words of 1 pair were changed" in edited.status.departures[0]
    assert edited.rate("named_rate", "good").value == 35 / 40


def test_dropping_a_hypothesis_does_not_loosen_the_correction(tmp_path):
    kept, failed = hypothesis("H1", "accuracy", "good", "higher"), hypothesis("H2", "catch_rate", "good", "lower")
    both = analyse(run_arms(tmp_path, ARMS, hypotheses=[kept, failed]))
    one = analyse(run_arms(tmp_path, ARMS, name="again", hypotheses=[kept]))
    assert one.judgements[0].p == both.judgements[0].p
