from lab.report.analysis import analyse
from lab.report.finding import find
from lab.report.parts import plain
from tests.report.runs import catches, keep_blocks, run_arms
from tests.report.simulated import hypothesis


def said(run):
    finding = find(analyse(run))
    return plain(finding.headline), "\n".join(map(plain, finding.details))


def test_a_better_prefix_is_named_with_its_gain_and_cost(tmp_path):
    def sharp(number, twin):
        return twin == "flawed" or number % 5 == 0

    headline, details = said(run_arms(tmp_path, {"none": catches(3), "sharp": sharp}))
    assert headline == "sharp is better than none: accuracy is up 25 points, and false holds are up 20 points."
    assert "scores 90% against 65%" in details
    assert "Not preregistered." in details


def test_false_holds_that_did_not_move_are_given_by_their_worst_case(tmp_path):
    headline, _ = said(run_arms(tmp_path, {"none": catches(3), "good": catches(9)}))
    assert "false holds probably rise by no more than 8.8 points" in headline


def test_a_grumpier_prefix_is_not_called_better(tmp_path):
    def harsh(number, twin):
        return number % 10 < (8 if twin == "flawed" else 5)

    headline, details = said(run_arms(tmp_path, {"none": catches(3), "harsh": harsh}))
    assert headline == "The data cannot tell whether harsh is better than none."
    assert "harsh is grumpier" in details
    assert "does not show that there is no effect" in details


def test_a_worse_prefix_is_called_worse(tmp_path):
    headline, _ = said(run_arms(tmp_path, {"none": catches(9), "soft": catches(2)}))
    assert headline == "No prefix is better than none: soft is worse."


def marginal(number, twin):
    return twin == "flawed" and (number % 10 < 3 or number in range(3, 10) or number == 13)


def crowd():
    return {"none": catches(3), "lucky": marginal} | {f"inert{n}": catches(3) for n in range(9)}


def test_the_claim_is_corrected_for_the_number_of_arms(tmp_path):
    assert said(run_arms(tmp_path / "two", {"none": catches(3), "lucky": marginal}))[0].startswith("lucky is better")
    headline, details = said(run_arms(tmp_path / "many", crowd()))
    assert headline == "The data cannot tell whether any prefix is better than none."
    assert "corrected for 10 comparisons" in details


def test_the_headline_never_contradicts_a_supported_hypothesis(tmp_path):
    headline, details = said(run_arms(tmp_path, crowd(), hypotheses=[hypothesis("H1", "accuracy", "lucky", "higher")]))
    assert headline.startswith("lucky beats none by its preregistered test, but not")
    assert "Preregistered. This comparison was sealed beforehand as H1 (supported)." in details


def test_a_hypothesis_written_afterwards_is_not_called_preregistered(tmp_path):
    arms = {"none": catches(3), "good": catches(9)}
    run_arms(tmp_path, arms)
    _, details = said(
        run_arms(tmp_path, arms, name="late", hypotheses=[hypothesis("H1", "accuracy", "good", "higher")])
    )
    assert "Not preregistered." in details
    assert "1 supported (1 exploratory)" in details


def test_a_hypothesis_against_a_placebo_does_not_preregister_the_claim_against_the_baseline(tmp_path):
    arms = {"none": catches(3), "placebo": catches(3), "good": catches(9)}
    _, details = said(run_arms(tmp_path, arms, hypotheses=[hypothesis("H1", "accuracy", "good", "higher", "placebo")]))
    assert "exploratory. Its accuracy was sealed as H1 against placebo (supported)." in details


def test_being_cut_off_less_is_not_being_better(tmp_path):
    def wordy(number, twin):
        return None if number % 2 else catches(8)(number, twin)

    headline, details = said(run_arms(tmp_path, {"none": wordy, "brief": catches(8)}))
    assert "cannot tell" in headline
    assert "brief is ahead only when replies without a verdict are counted" in details


def test_the_winner_is_not_called_the_best_without_evidence(tmp_path):
    headline, details = said(run_arms(tmp_path, {"none": catches(2), "good": catches(8), "finer": catches(9)}))
    assert headline.startswith("finer is better than none")
    assert "cannot tell that it beats good" in details
    assert "good is better than the baseline too" in details


def test_one_arm_gives_its_accuracy_and_no_comparison(tmp_path):
    run = run_arms(tmp_path, {"none": catches(4), "good": catches(9)})
    keep_blocks(run, 1)
    headline, details = said(run)
    assert headline.startswith("There is nothing to compare")
    assert details.startswith("none has accuracy")


def test_tiny_claims_nothing_about_prompts(tmp_path):
    run = run_arms(tmp_path, {"none": catches(1), "good": catches(9)}, model="tiny")
    assert said(run) == ("The install works. The numbers say nothing about prompts.", "")
