"""The names under `gr.`: what is exported, how it prints, and how it is documented."""

import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

import geo_rough as gr

SAMPLES = Path(__file__).parents[2] / "sample_layers"


@pytest.fixture(scope="module")
def returned(tmp_path_factory):
    """Return a value of each exported type, as some function gives it."""
    folder = tmp_path_factory.mktemp("returned")
    plots = pd.DataFrame({"height": [3, 4, 17, 22] * 5, "soil": ["clay", "sand"] * 10})
    plots["cover"] = ["low", "low", "wood", "wood"] * 5
    table = gr.table(plots, "cover")
    model = gr.fit(table)
    model.save(folder / "model.json")
    steps = table.wang_bian()
    finished = gr.run(SAMPLES / "parcels.toml", folder / "recipe")
    maps = [SAMPLES / "true_cover.tif", SAMPLES / "later_cover.tif"]
    change = gr.change(*maps, output=folder / "potential.tif", sample=2000)
    answer = gr.infer(folder / "model.json", {"height": 3})
    why = gr.why(folder / "model.json", plots, row=1)
    parsed = gr.Rules.parse("IF soil = clay THEN wood")
    return {
        "Analysis": [gr.analyze(table)],
        "Answer": [answer, gr.Reasoner(model)({"height": 3})],
        "Approximation": [table.approximate("wood")],
        "Assessment": [gr.assess(table), finished.assessment],
        "Attribute": model.attributes,
        "Bins": table.discretized().bins.values(),
        "ChangeResult": [change],
        "Interval": model.rules[0].conditions,
        "Inverse": [model.rules[0].inverse],
        "KnowledgeTable": [table, table.merged(), table.discretized(), steps.consistent],
        "Model": [
            model,
            gr.load(folder / "model.json"),
            gr.recount(model, "IF height > 5 THEN wood"),
            finished.model,
            change.model,
        ],
        "OneOf": parsed[0].conditions,
        "OrderedAnalysis": [gr.analyze(plots, "cover", gain="height", order=["low", "wood"])],
        "Reasoner": [gr.Reasoner(model)],
        "RecipeResult": [finished],
        "Result": [finished.result, gr.classify(change.model, output=folder / "map.tif")],
        "RowReducts": steps.rows,
        "Rule": [model.rules[0], answer.rule],
        "Rules": [model.rules, model.rules[:1], model.rules.certain(), answer.rules, why.rules],
        "SevenSteps": [steps],
        "Why": [why],
    }


def is_made_by_users(value):
    """Return whether a name is a function, or a class whose instances no function returns."""
    bases = (Exception, gr.Attribute, gr.Criterion, gr.Progress)
    return inspect.isfunction(value) or (issubclass(value, bases) and value is not gr.Attribute)


@pytest.mark.parametrize("name", [n for n in gr.__all__ if not is_made_by_users(getattr(gr, n))])
def test_what_is_returned_is_of_the_exported_type_and_prints_well(name, returned):
    assert returned[name]
    for value in returned[name]:
        assert isinstance(value, getattr(gr, name))
        assert repr(value) == str(value)
        assert not re.search(r" at 0x|array\(|Column\(|Path\(", repr(value))


def test_every_name_is_its_own_and_is_listed():
    assert set(gr.__all__) <= set(dir(gr))
    for name in gr.__all__:
        assert getattr(gr, name).__name__ == name


def test_the_modules_of_the_api_are_not_names():
    with pytest.raises(AttributeError, match="'geo_rough' has no attribute 'facades'"):
        gr.facades  # noqa: B018


def test_a_module_does_not_shadow_its_function():
    import geo_rough.api.fit

    assert inspect.isfunction(geo_rough.fit)


def test_failing_to_learn_raises_the_exported_error():
    with pytest.raises(gr.NoRuleError):
        gr.fit(pd.DataFrame({"soil": "clay", "cover": ["low", "wood"] * 10}), "cover")
