import numpy as np
import pandas as pd
import pytest
from scipy import stats

from egan_core.analysis import design_space, studies
from egan_core.spec.studies import library_designs

TASK = ["dataset", "task", "feature", "label"]
CHOICES = [
    "batch",
    "l_pre",
    "l_mp",
    "l_post",
    "stage",
    "bn",
    "act",
    "drop",
    "agg",
    "optim",
    "lr",
    "epoch",
]


@pytest.fixture
def graphgym(real_data):
    def read(name):
        if not (path := real_data("Cora").parent / "tables" / f"graphgym_{name}.csv").exists():
            pytest.skip("needs GraphGym's tables beside EGAN_DATA")
        return pd.read_csv(path).fillna(dict.fromkeys(TASK, ""))

    return read


@pytest.mark.parametrize(
    ("dimension", "expected"),
    [
        ("bn", {True: 1.229, False: 1.469}),
        ("agg", {"add": 1.305, "mean": 1.632, "max": 1.884}),
        ("optim", {"adam": 1.156, "sgd": 1.448}),
    ],
)
def test_graphgyms_own_results_give_its_mean_ranks(dimension, expected, graphgym):
    rows = graphgym("controlled_search").query("sample == @dimension")
    fixed = [*TASK, *(name for name in CHOICES if name != dimension)]
    ranks = design_space.ranks(rows.pivot_table("accuracy", fixed, dimension), 0.02)
    assert ranks.mean().to_dict() == pytest.approx(expected, abs=5e-4)


def test_graphgyms_own_results_give_its_similarities(graphgym):
    rows = graphgym("condensed_space")
    rows["name"] = rows[TASK].agg(" ".join, axis=1).str.split().map(" ".join)
    rows["design"] = (
        rows[["l_pre", "l_mp", "l_post", "stage", "agg"]].astype(str).agg(" ".join, axis=1)
    )
    scores = rows.pivot(index="name", columns="design", values="accuracy")
    taus = design_space.similarity(scores)
    pairs = [("Cora node", "CiteSeer node"), ("AmazonComputers node", "AmazonPhoto node")]
    found = [taus.loc[pair] for pair in [*pairs, ("TU_DD graph", "TU_PROTEINS graph")]]
    assert found == pytest.approx([0.4235, 0.6402, -0.1532], abs=5e-5)
    few, above = (
        design_space.similarity(scores[design_space.anchors(scores)]),
        np.triu_indices(32, 1),
    )
    agreement = stats.pearsonr(taus.to_numpy()[above], few.to_numpy()[above]).statistic
    assert agreement == pytest.approx(0.926, abs=5e-4)


def test_similarity_is_scipys_tau_b():
    scores = pd.DataFrame(np.random.default_rng(0).integers(5, size=(3, 12)))
    expected = stats.kendalltau(scores.loc[0], scores.loc[2]).statistic
    assert design_space.similarity(scores).loc[0, 2] == pytest.approx(expected)


def test_near_scores_tie_and_an_overflow_ranks_last():
    setups = pd.DataFrame([[0.5, 0.52, 0.53], [design_space.DIVERGED, 0, 0.01], [1, np.nan, 1]])
    assert design_space.ranks(setups, 0.02).to_numpy().tolist() == [[2, 1, 1], [3, 1, 1]]


def test_with_two_values_the_test_is_the_sign_test():
    ranks = pd.DataFrame([[1, 2]] * 12 + [[2, 1]] * 4 + [[1, 1]] * 9)
    assert design_space.p_value(ranks) == pytest.approx(stats.binomtest(12, 16).pvalue, abs=0.012)


def test_holms_correction_agrees_with_a_hand_calculation():
    assert design_space.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_the_sentence_counts_the_setups():
    setups = pd.DataFrame({"on": [0.9] * 14 + [0.5] * 6, "off": [0.5] * 19 + [0.9]})
    (finding,) = design_space.findings({"batch_norm": setups}, 0.02)
    assert finding.sentence.startswith(
        "Batch norm: on ranked better than off in 14 of 20 setups and worse in 1, a clear effect"
    )


def test_advice_comes_from_the_task_that_ranks_the_anchors_alike():
    known = pd.DataFrame([[1, 2, 3, 9], [3, 2, 1, 0]], ["like", "unlike"], list("abcd"))
    assert design_space.advice(known, pd.Series([5, 6, 7], list("abc"))) == [
        ("like", pytest.approx(1), "d"),
        ("unlike", pytest.approx(-1), "a"),
    ]


def test_the_map_keeps_like_tasks_together():
    taus = pd.DataFrame([[1, -0.5, 0.9], [-0.5, 1, -0.6], [0.9, -0.6, 1]])
    points = design_space.task_map(taus).to_numpy()
    distances = ((points[:, None] - points) ** 2).sum(2)
    np.testing.assert_allclose(distances, 2 - 2 * taus, atol=1e-9)
    assert design_space.clustered(taus).index[1] != 1


def test_the_shipped_library_is_whole():
    shipped = studies.shipped()
    assert list(shipped) == list(map(str, library_designs()))
    assert (len(shipped), shipped.isna().any().any(), len(set(studies.anchors()))) == (
        12,
        False,
        12,
    )
