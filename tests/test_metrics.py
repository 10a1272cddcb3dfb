import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics

from egan_core.data.metrics import score


@given(classes=st.integers(2, 6), seed=st.integers(0, 1000))
def test_single_label_scores_agree_with_scikit_learn(classes, seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(40) % classes)
    logits = random.normal(size=(15, classes))[random.integers(15, size=40)]  # With ties.
    predicted, chances = logits.argmax(1), softmax(logits, 1)
    chances = chances[:, 1] if classes == 2 else chances
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "micro_f1": metrics.f1_score(labels, predicted, average="micro"),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "roc_auc": metrics.roc_auc_score(labels, chances, multi_class="ovr"),
    }
    assert {name: score(name, logits, labels) for name in expected} == pytest.approx(expected)


@given(seed=st.integers(0, 1000))
def test_multilabel_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    labels, logits = random.integers(2, size=(40, 5)), random.normal(size=(40, 5)).round(1)
    expected = {
        "accuracy": 1 - metrics.hamming_loss(labels, logits > 0),
        "micro_f1": metrics.f1_score(labels, logits > 0, average="micro"),
        "macro_f1": metrics.f1_score(labels, logits > 0, average="macro"),
        "roc_auc": metrics.roc_auc_score(labels, logits),
    }
    assert {name: score(name, logits, labels) for name in expected} == pytest.approx(expected)


def test_a_class_that_is_absent_and_never_predicted_does_not_count():
    logits, labels = np.array([[2.0, 0, -9], [0, 2, -9]]), np.array([0, 1])
    assert score("macro_f1", logits, labels) == score("roc_auc", logits, labels) == 1
