import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from egan_core import Run
from egan_core.analysis import trust
from egan_core.analysis.comparison import difference, standings, verdict
from egan_core.analysis.leaderboard import as_file, leaderboard
from egan_core.spec.comparisons import CompareOptions
from egan_core.spec.findings import Entry, Trust
from egan_core.spec.space import SearchSpace
from egan_core.spec.trials import Step

OPTIONS = CompareOptions(methods="egan,mlp,gcn,gat")
RATIO = 20 / 80


def judged(tests, validations=None):
    """The table and the verdict for a [methods, splits] array of test scores."""
    validations = tests if validations is None else validations
    entries = [
        Entry(method=name, turn=turn, split=turn, seed=0, test=test, validation=validation)
        for name, *scores in zip(OPTIONS.methods, tests, validations, strict=True)
        for turn, (test, validation) in enumerate(zip(*scores, strict=True))
    ]
    results = standings(OPTIONS.rows("node"), entries, RATIO)
    return results, verdict(results, OPTIONS, "splits")


def test_without_the_correction_the_interval_is_scipys():
    a, b = np.random.default_rng(0).random((2, 7))
    found = difference((a - b).tolist(), 0)
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(a, b).confidence_interval())


def test_the_corrected_interval_agrees_with_a_hand_calculation():
    # The variance is 2.5, and 2.776 * sqrt(2.5 * (1/5 + 1/4)) is 2.945.
    found = difference([1, 2, 3, 4, 5], RATIO)
    assert (found.low, found.high) == pytest.approx((0.055, 5.945), abs=1e-3)


@pytest.mark.parametrize("overlap", [0, 0.2])
def test_equal_methods_are_seldom_told_apart_and_a_planted_gap_is_found(overlap):
    """A split moves all methods alike. `overlap` is the share of a method's own noise that all
    splits have in common, and the gap is 3 standard deviations of a paired difference."""
    random, declared = np.random.default_rng(0), {0: [], 3: []}
    for gap, verdicts in declared.items():
        for _ in range(600):
            own = overlap**0.5 * random.normal(size=(2, 4, 1))
            own = own + (1 - overlap) ** 0.5 * random.normal(size=(2, 4, 5))
            scores = 0.8 + 0.02 * random.normal(size=5) + 0.01 * own / 2**0.5
            scores[:, 0] += 0.01 * gap
            verdicts.append(judged(*scores)[1].partition(":")[0])
    assert declared[0].count("No clear difference") >= 0.935 * 600
    assert declared[3].count("Searching helped") >= 0.8 * 600


def test_on_one_test_set_equal_methods_are_seldom_told_apart():
    """The two disagree on 6% of 400 items whatever the seed, and on 1% more by the seed."""
    random, clear = np.random.default_rng(0), 0
    for _ in range(300):
        right = (random.random((2, 1, 400)) > 0.03) ^ (random.random((2, 5, 400)) < 0.005)
        rests = (right.sum(2, keepdims=True) - right.reshape(2, 5, 40, 10).sum(3)) / 390
        entries = [
            Entry(
                method=name, turn=i, split=0, seed=i, test=right[m, i].mean(), jackknife=rests[m, i]
            )
            for m, name in enumerate(["egan", "mlp"])
            for i in range(5)
        ]
        clear += standings(OPTIONS.rows("node"), entries, RATIO)[1].lead.is_clear
    assert clear <= 0.05 * 300


@pytest.mark.parametrize("splits", [2, 3, 5])
def test_differences_that_tie_by_chance_give_no_false_verdict(splits):
    """Each of two equal methods errs alone on 4% of 40 items."""
    gaps = np.subtract(*np.random.default_rng(0).binomial(40, 0.04, (2, 2000, splits))) / 40
    clear = [difference(pairs.tolist(), RATIO, tested=40).is_clear for pairs in gaps]
    assert np.mean(clear) <= 0.05
    assert not difference([1 / 40] * splits, RATIO, tested=40).is_clear


def test_the_rival_is_chosen_on_validation_and_the_answer_can_be_no():
    tests = np.array([[0.70, 0.71, 0.70], [0.5] * 3, [0.80, 0.80, 0.81], [0.9] * 3])
    validations = np.array([[0.9] * 3, [0.5] * 3, [0.8] * 3, [0.7] * 3])
    assert judged(tests, validations)[1].startswith(
        "Searching did not help: EGAN scores 10.0 points below GCN, the baseline that validation"
    )


def test_only_equal_turns_are_paired():
    entries = [
        Entry(method=name, turn=turn, split=turn, seed=0, test=test, validation=test)
        for name, turn, test in [("egan", 0, 0.9), ("egan", 1, 0.5), ("gcn", 1, 0.4), ("gcn", 2, 0)]
    ]
    lead = standings(OPTIONS.rows("node"), entries, RATIO)[2].lead
    assert (lead.pairs, lead.mean, lead.low) == (1, pytest.approx(0.1), None)


@pytest.fixture
def run():
    results, _ = judged(np.array([[0.8, 0.9], [0.5, 0.6], [0.8, 0.8], [0.7, 0.7]]))
    results[1].error = "50% | a_b \\input{x}"
    options = OPTIONS.model_dump(mode="json")
    facts = {"id": "1", "kind": "compare", "task": "node", "data_folder": "", "created": 0}
    return Run(**facts, dataset="Cora", options=options, results=results)


def test_the_papers_figure_stands_only_beside_its_like(run):
    assert leaderboard(run)["The paper's test"].tolist() == ["90.0%", "87.6%", "87.2%", "–"]
    for change in ({"split": "public"}, {"metric": "macro_f1"}, {"layers": 2}):
        other = run.model_copy(update={"options": run.options | change})
        assert "The paper's test" not in leaderboard(other)


def test_tables_keep_their_numbers_and_their_text(run):
    numbers = pd.read_csv(io.StringIO(as_file(run, ".csv"))).set_index("method")
    assert numbers.loc["mlp", ["test", "lead_mean"]].tolist() == pytest.approx([0.55, 0.3])
    assert r"50% \| a\_b \\input{x}" in as_file(run, ".md")
    assert r"50\% $|$ a\_b \textbackslash{}input\{x\} \\" in as_file(run, ".tex")


def test_the_measures_of_trust():
    found = Trust(result=0.3, sample=[0.1, 0.2, 0.3, 0.4], supernet=[0.1, 0.3, 0.2, 0.4])
    assert trust.percentile(found) == stats.percentileofscore(found.sample, 0.3, "mean")
    assert trust.kendall_tau(found) == pytest.approx((5 - 1) / 6)
    space = SearchSpace.uniform(1, ("gcn", "gin"), layer_aggregators=("max", "lstm", "concat"))
    alphas = [(0.9, 0.1, 1, 0, 0, 1), (0.6, 0.4, 0, 1, 0, 1), (0.2, 0.8, 0, 0, 1, 1)]
    picks = trust.picks(space, [Step(9, 0, 0, 0, "", alpha) for alpha in alphas])
    assert trust.agreement(space, picks) == pytest.approx((1 / 6, (1 / 2 + 1 / 3) / 2))
