import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import geo_rough as gr
from geo_rough.estimators import Discretizer, ReductSelector, RuleClassifier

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
    found = gr.classify(gr.fit(table, "cover"), table)
    estimator = RuleClassifier().fit(*data)
    assert estimator.predict(data[0]).tolist() == found.gr_class.tolist()
    assert estimator.regions(data[0]).tolist() == found.gr_region.tolist()


def test_the_discretizer_keeps_gaps(data):
    fitted = Discretizer().set_output(transform="pandas").fit(*data)
    bins = fitted.transform(data[0])
    assert bins.isna().equals(data[0].isna())
    assert bins.height.max() == len(fitted.scales_["height"].cuts) > 0
