import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import geo_rough as gr
from geo_rough.core.column import Column
from geo_rough.core.rough.table import KnowledgeTable
from geo_rough.estimators import Discretizer, ReductSelector, RuleClassifier

from ..core.tables import learn
from ..makers import plots


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks(
    [
        RuleClassifier(),
        RuleClassifier(method="lem2"),
        ReductSelector(),
        Discretizer(),
        Discretizer(method="quantile"),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def data():
    frame = plots(600).astype({"soil": "category"})
    frame["noise"] = np.random.default_rng(5).random(600)
    frame.loc[::40, "height"] = np.nan
    frame.loc[5::40, "soil"] = None
    return frame.drop(columns="cover"), frame.cover


def test_a_pipeline_on_categories_and_missing_values(data):
    pipeline = make_pipeline(ReductSelector(), RuleClassifier())
    assert cross_val_score(pipeline, *data, cv=3).min() > 0.93
    assert pipeline.fit(*data)[0].get_feature_names_out().tolist() == ["height", "soil"]
    assert "IF height > 18 THEN forest" in str(pipeline[1].rules_)


def test_the_classifier_is_fit_and_classify(data):
    table = data[0].assign(cover=data[1])
    result = gr.classify(gr.fit(table, "cover"), table)
    estimator = RuleClassifier().fit(*data)
    assert estimator.predict(data[0]).tolist() == result.gr_class.tolist()
    assert estimator.regions(data[0]).tolist() == result.gr_region.tolist()


def test_the_discretizer_keeps_gaps(data):
    fitted = Discretizer().set_output(transform="pandas").fit(*data)
    bins = fitted.transform(data[0])
    assert bins.isna().equals(data[0].isna())
    assert bins.height.max() == len(fitted.scales_["height"].cuts) > 0


@pytest.fixture
def noisy():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.random((400, 3)), columns=["a", "b", "noise"])
    grade = frame.a - frame.b + random.normal(0, 0.2, 400)
    return frame, pd.cut(grade, [-9, -0.3, 0.3, 9], labels=["low", "medium", "high"])


def test_whole_weights_are_a_tables_counts(noisy):
    frame, grade = noisy
    counts = np.random.default_rng(0).integers(1, 5, len(frame))
    columns = {name: Column(frame[name].to_numpy()) for name in frame}
    expected = learn(KnowledgeTable(columns, Column.of(grade.tolist()), counts)).rules
    estimator = RuleClassifier().fit(frame, grade, sample_weight=counts.astype(float))
    assert estimator.rules_.rules == expected.rules
    assert estimator.rules_.scales == expected.scales
    assert estimator.class_prior_[0] == counts[grade == "high"].sum() / counts.sum()


def test_a_weight_of_zero_drops_a_row(data):
    frame, cover = data
    kept = (frame.noise > 0.3) & (cover != cover[0])
    weighted = RuleClassifier().fit(frame, cover, sample_weight=kept.astype(int))
    without = RuleClassifier().fit(frame[kept], cover[kept])
    assert weighted.rules_ == without.rules_
    assert weighted.classes_.tolist() == without.classes_.tolist()


def test_fractional_weights_are_scaled_to_a_mean_of_one(noisy):
    frame, grade = noisy
    plain = RuleClassifier().fit(frame, grade)
    assert RuleClassifier().fit(frame, grade, np.full(400, 1 / 400)).rules_ == plain.rules_
    by_class = {"high": 0.6, "low": 0.4, "medium": 1e-9}
    weights = [by_class[label] / (grade == label).sum() for label in grade]
    assert RuleClassifier().fit(frame, grade, weights).rules_[0].totals == (240, 160, 1)


@pytest.mark.parametrize(
    ("weight", "problem"), [(-1, "negative"), (0, "zero"), (np.nan, "NaN"), (1e12, "divide")]
)
def test_unusable_weights_are_refused(noisy, weight, problem):
    with pytest.raises(ValueError, match=problem):
        RuleClassifier().fit(*noisy, sample_weight=np.full(400, weight))


def test_importances_share_out_the_support():
    frame = pd.DataFrame(
        {"wet": [True, True, False, False], "steep": [True, False, True, False], "same": True}
    )
    classes = ["marsh", "marsh", "wood", "crop"]
    estimator = RuleClassifier(method="lem2").fit(frame, classes, [30, 30, 20, 20])
    assert estimator.feature_importances_.tolist() == pytest.approx([0.8, 0.2, 0])


def test_without_rules_every_row_gets_the_prior():
    rows = np.zeros((4, 2))
    with pytest.warns(gr.DataWarning, match="commonest class"):
        estimator = RuleClassifier().fit(rows, ["a", "b", "b", "b"])
    assert estimator.rules_ is None
    assert estimator.feature_importances_.tolist() == [0, 0]
    assert estimator.predict_proba(rows[:1]).tolist() == [[0.25, 0.75]]
    assert estimator.predict(rows[:1]).tolist() == ["b"]


@pytest.mark.parametrize("ensemble", [False, True])
def test_probabilities_are_the_scores_of_classify(noisy, ensemble):
    frame, grade = noisy
    labels = grade.astype(str)
    estimator = RuleClassifier(ensemble=ensemble).fit(frame, labels)
    model = gr.fit(frame.assign(grade=labels), "grade", ensemble=ensemble)
    by_class = [gr.classify(model, frame, score=label).gr_score for label in estimator.classes_]
    scores = np.column_stack(by_class)
    probabilities = estimator.predict_proba(frame)
    predicted = estimator.predict(frame)
    assert (estimator.classes_[probabilities.argmax(axis=1)] == predicted).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)

    agreed = estimator.classes_[scores.argmax(axis=1)] == predicted
    assert agreed.mean() > 0.8
    assert probabilities[agreed] == pytest.approx(scores[agreed], abs=2e-4)
    for row in np.flatnonzero(~agreed):
        own = scores[row, estimator.classes_ == predicted[row]]
        level = scores[row, scores[row] >= own].mean()
        assert probabilities[row].max() == pytest.approx(level, abs=2e-4)


def test_an_unclassified_row_gets_the_prior(noisy):
    estimator = RuleClassifier().fit(*noisy)
    unknown = noisy[0][:1] * np.nan
    assert estimator.regions(unknown).tolist() == ["unclassified"]
    assert estimator.predict_proba(unknown).tolist() == [estimator.class_prior_.tolist()]


def test_criteria_follow_the_order_of_a_categorical(noisy):
    frame, grade = noisy
    estimator = RuleClassifier(gain="a", cost=["b"]).fit(frame, grade)
    assert estimator.classes_.tolist() == ["high", "low", "medium"]
    assert estimator.rules_.classes == ("low", "medium", "high")
    rising = pd.DataFrame({"a": [0.05, 0.5, 0.95], "b": [0.95, 0.5, 0.05], "noise": 0.5})
    assert estimator.predict(rising).tolist() == ["low", "medium", "high"]
    probabilities = estimator.predict_proba(rising)
    assert probabilities.argmax(axis=1).tolist() == [1, 2, 0]
    assert probabilities[0, 1] > probabilities[1, 1] > probabilities[2, 1]


def test_only_certain_rules_can_be_kept(noisy):
    assert len(RuleClassifier().fit(*noisy).rules_.uncertain()) > 0
    assert len(RuleClassifier(rules="certain").fit(*noisy).rules_.uncertain()) == 0
