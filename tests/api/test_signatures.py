"""The written-out signatures agree with the declared options."""

import inspect

import pandas as pd
import pytest

import geo_rough as gr
from geo_rough.core.learn.settings import Settings
from geo_rough.estimators import RuleClassifier
from geo_rough.options import options_of
from geo_rough.workflow.analyze.job import ApproximationMap
from geo_rough.workflow.analyze.summary import Questions
from geo_rough.workflow.assess.against_reference import Reference
from geo_rough.workflow.assess.validate import Validation
from geo_rough.workflow.change import LEARNER_OPTIONS, NOT_FOR_DRIVERS, Change
from geo_rough.workflow.classify.request import Classification
from geo_rough.workflow.classify.why import Place
from geo_rough.workflow.model.jobs import Export, Inference
from geo_rough.workflow.model.rebind import Rebinding
from geo_rough.workflow.table.request import Training


def declared(*requests, without=()):
    options = {}
    for request in requests:
        options |= options_of(request)
    return {key: option for key, option in options.items() if key not in without}


def some(request, *keys):
    return {key: options_of(request)[key] for key in keys}


OF_CELLS = declared(Training, without=NOT_FOR_DRIVERS)

# For each function: its declared options, and its other keyword-only parameters.
SIGNATURES = {
    "table": (declared(Training), ["progress"]),
    "granule_counts": (OF_CELLS, ["scheduler", "progress"]),
    "fit": (declared(Training, Settings), ["progress"]),
    "recount": (declared(Rebinding), ["progress"]),
    "run": ({}, ["progress"]),
    "classify": (declared(Classification, Rebinding), ["output", "crs", "scheduler", "progress"]),
    "mosaic": (
        declared(Classification, Rebinding, without=["grid"]),
        ["source", "scheduler", "progress"],
    ),
    "why": (declared(Place, Rebinding), ["progress"]),
    "assess": (
        declared(Training, Settings, Validation, Reference, Rebinding),
        ["reference", "report", "progress"],
    ),
    "change": (
        declared(Change) | OF_CELLS | some(Settings, *LEARNER_OPTIONS),
        ["output", "progress"],
    ),
    "analyze": (declared(Training, Questions), ["progress"]),
    "approximate": (
        declared(Training, ApproximationMap) | some(Questions, "beta"),
        ["output", "progress"],
    ),
    "infer": (declared(Inference), ["progress"]),
}
WITHOUT_OPTIONS = ["load", "majority_included", "relative_error"]
FUNCTIONS = [name for name in gr.__all__ if inspect.isfunction(getattr(gr, name))]


def keyword_defaults(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def python_default(option):
    return None if option.kind is dict else option.default


def plots():
    return pd.DataFrame({"height": [3, 4, 17, 22], "cover": ["low", "low", "wood", "wood"]})


def test_every_function_is_listed_here():
    assert sorted(FUNCTIONS) == sorted([*SIGNATURES, *WITHOUT_OPTIONS])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_function_takes_unnamed_options(name):
    for parameter in inspect.signature(getattr(gr, name)).parameters.values():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_options_are_the_declared_ones_and_keyword_only(name):
    options, others = SIGNATURES[name]
    defaults = keyword_defaults(getattr(gr, name))
    assert sorted(defaults) == sorted([*options, *others])
    for key, option in options.items():
        assert repr(defaults[key]) == repr(python_default(option)), key


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_help_of_a_function_holds_that_of_its_options(name):
    words = " ".join(getattr(gr, name).__doc__.split())
    options, _ = SIGNATURES[name]
    # Two requests of an assessment have `sources`, so its entry is written by hand.
    for key in options.keys() - ({"sources"} if name == "assess" else set()):
        assert options[key].help in words, key


def test_the_estimator_has_the_declared_defaults():
    options = declared(Settings) | some(Training, "weights")
    assert keyword_defaults(RuleClassifier) == {
        key: python_default(option) for key, option in options.items()
    }


def test_methods_have_the_declared_defaults():
    reasoner = inspect.signature(gr.Reasoner).parameters
    call = inspect.signature(gr.Reasoner.__call__).parameters
    for key, option in options_of(Inference).items():
        assert (reasoner | call)[key].default == option.default
    export = inspect.signature(gr.Rules.format).parameters
    assert export["form"].default == options_of(Export)["format"].default
    assert export["geometry"].default == options_of(Export)["geometry"].default


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match=r"table.*ensemble"):
        gr.table(plots(), "cover", ensemble=True)
    with pytest.raises(TypeError, match=r"why.*nonsense"):
        gr.why(gr.fit(plots(), "cover"), plots(), row=1, nonsense=3)


def test_a_misplaced_option_is_refused():
    model = gr.fit(plots(), "cover")
    with pytest.raises(gr.InputError, match="`crs` is that of an array"):
        gr.classify(model, plots(), crs="EPSG:4326")
    with pytest.raises(gr.InputError, match="`attributes` is for training"):
        gr.assess(model, "cover", ["height"], reference=plots())
    with pytest.raises(gr.InputError, match="`keep` is for a `reference`"):
        gr.assess(plots(), "cover", keep=["road"])


class Cancelled(gr.Progress):
    def cancelled(self):
        return True


def test_why_and_infer_heed_a_cancel():
    model = gr.fit(plots(), "cover")
    with pytest.raises(gr.CancelledError):
        gr.why(model, plots(), row=1, progress=Cancelled())
    with pytest.raises(gr.CancelledError):
        gr.infer(model, {"height": 3}, progress=Cancelled())
