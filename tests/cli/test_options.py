"""The command, Python and recipes accept and refuse the same options."""

import json
from pathlib import Path

import pytest

import geo_rough as gr
from geo_rough.cli import main
from geo_rough.cli.options import flag_of
from geo_rough.core.learn.settings import Settings
from geo_rough.options import options_of
from geo_rough.workflow.classify.request import Classification
from geo_rough.workflow.table.request import Training

from ..makers import command, halves, plots


@pytest.fixture(autouse=True)
def table():
    plots().to_csv("plots.csv", index=False)


def flags(options):
    words = []
    for key, value in options.items():
        words.append(flag_of(key) if value is True else f"{flag_of(key)} {value}")
    return " ".join(words)


def write_recipe(options):
    lines = ['training = "plots.csv"', 'target = "cover"', "report = false"]
    lines += [f"{key} = {json.dumps(value)}" for key, value in options.items()]
    Path("recipe.toml").write_text("\n".join(lines))


@pytest.mark.parametrize(
    "options",
    [
        {"max_rules": 2},
        {"tolerance": 0.5, "seed": 3},
        {"beta": 0.3, "min_support": 30},
        {"method": "lem2", "rules": "possible"},
        {"method": "granules", "rules": "certain"},
        {"exclude": "soil", "balance": True},
        {"order": "field,marsh,forest", "gain": "soil=sand,clay,peat"},
    ],
    ids=flags,
)
def test_the_same_options_give_the_same_rules(options):
    rules = gr.fit("plots.csv", "cover", **options).rules
    assert rules != gr.fit("plots.csv", "cover").rules
    command(f"fit plots.csv --target cover {flags(options)} -o model.json")
    assert gr.load("model.json").rules == rules
    write_recipe(options)
    assert gr.run("recipe.toml").model.rules == rules


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"min_support": 0}, "min_support"),
        ({"sample": 1}, "sample"),
        ({"cell_size": 0}, "cell_size"),
        ({"background": 5}, "presence"),
        ({"ensemble": True, "max_rules": 3}, "max_rules"),
        ({"ensemble": True, "tolerance": 0.1}, "tolerance"),
        ({"tolerance": 2}, "tolerance"),
        ({"seed": -1}, "seed"),
    ],
)
def test_the_same_options_are_refused_each_in_its_own_spelling(options, key):
    with pytest.raises(gr.InputError, match=f"`{key}`"):
        gr.fit("plots.csv", "cover", **options)
    line = f"fit plots.csv --target cover {flags(options)} -o model.json"
    assert flag_of(key) in command(line, fails=True).stderr
    write_recipe(options)
    assert f"`{key}`" in command("run recipe.toml", fails=True).stderr


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("assess model.json --reference training.gpkg --target cover --ensemble", "--ensemble"),
        ("assess model.json --reference training.gpkg --target cover --folds 3", "--folds"),
        ("assess model.json --reference training.gpkg --target cover --weight a=2", "--weight"),
        ("assess plots.csv --target cover --probability-sample", "--probability-sample"),
        ("assess plots.csv --target cover --keep soil", "--keep"),
        ("assess plots.csv --target cover --source a=b", "--source"),
        ("classify model.json --exclude scene -o map.tif", "--exclude"),
        ("table plots.csv --target cover --beta 0.1 -o t.csv", "--beta"),
        ("analyze plots.csv --target cover --class forest", "--class"),
        ("mosaic model.json scene.tif --grid scene.tif -o out", "--grid"),
    ],
)
def test_a_misplaced_option_is_an_error(line, flag):
    halves().to_file("training.gpkg")
    command("fit training.gpkg --target cover --raster scene.tif -o model.json")
    assert flag in command(line, fails=True).stderr


def test_costs_ask_for_the_cheapest_reduct_in_every_front_end():
    printed = command("analyze plots.csv --target cover --attribute-cost soil=3 --json").stdout
    best = gr.analyze("plots.csv", "cover", costs={"soil": 3}).best_reduct
    assert best == json.loads(printed)["best_reduct"] == ["height", "soil"]


@pytest.mark.parametrize(
    ("name", "request_kind"), [("fit", Training), ("fit", Settings), ("classify", Classification)]
)
def test_a_command_has_each_declared_option_with_its_help(name, request_kind):
    helps = {option.name: option.help for option in main.get_command(None, name).params[2:]}
    for key, option in options_of(request_kind).items():
        # The data options name their own sources.
        assert key == "sources" or helps[key] == option.help
