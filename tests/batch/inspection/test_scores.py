import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import bcubed
from sklearn import metrics

from storyfold.batch.inspection.scores import scored


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=30))
def test_scores_agree_with_scikit_learn(pairs):
    labels, found = zip(*pairs, strict=True)
    scores = scored(labels, found)
    (_, wrong), (missed, right) = metrics.pair_confusion_matrix(labels, found)
    assert scores.ari == pytest.approx(metrics.adjusted_rand_score(labels, found), abs=1e-9)
    assert scores.nmi == pytest.approx(
        metrics.normalized_mutual_info_score(labels, found), abs=1e-9
    )
    assert scores.bcubed.f1 == pytest.approx(
        bcubed(dict(enumerate(labels)), dict(enumerate(found)))
    )
    if right:
        assert scores.pairwise.f1 == pytest.approx(2 * right / (2 * right + wrong + missed))
