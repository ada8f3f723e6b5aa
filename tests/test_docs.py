"""The manual's examples run as printed, and it leaves nothing out."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import geo_rough as gr
from geo_rough.cli import main
from geo_rough.spatial.kinds import KINDS
from geo_rough.workflow.recipe import classify_options, top_options

from .makers import SAMPLES

DOCS = SAMPLES.with_name("docs")
PAGES = [DOCS.with_name("README.md"), *sorted(DOCS.glob("*.md"))]
# Installing, building and qgis_process are left to .ci/run and the plugin's tests.
NOT_RUN_HERE = ("make", "python3 -m venv", "qgis_process")


def text_of(name):
    return (DOCS / name).read_text("utf-8")


def examples_in(page, languages):
    blocks = re.findall(f"```({languages})\n(.*?)```", text_of(page), re.DOTALL)
    return [(language, code) for language, code in blocks if not code.startswith(NOT_RUN_HERE)]


@pytest.fixture
def samples():
    shutil.copytree(SAMPLES, "sample_layers")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples_in(page, "sh|python")], ids=lambda page: page.name
)
def test_a_pages_examples_run_in_order(page, samples, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for language, code in examples_in(page, "sh|python"):
        if language == "python":
            exec(code, names)
        else:
            ended = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert not ended.returncode, ended.stderr


def test_the_tutorial_prints_what_it_shows(samples):
    failed, tried = doctest.testfile(
        str(DOCS / "tutorial.md"), module_relative=False, encoding="utf-8"
    )
    assert tried > 10
    assert not failed


@pytest.mark.parametrize("number", range(2))
def test_a_recipe_example_makes_its_map(number, samples):
    _, recipe = examples_in("recipes.md", "toml")[number]
    Path("sample_layers/example.toml").write_text(recipe)
    result = gr.run("sample_layers/example.toml", "out").result
    assert sum(result.regions.values()) > 150_000


def test_the_model_example():
    ((_, model),) = examples_in("model-file.md", "json")
    Path("model.json").write_text(model)
    assert "IF road ≤ 120 m THEN town (CF 0.93, 39 features)" in str(gr.load("model.json").rules)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.is_file()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_exported_and_documented(kind):
    assert getattr(gr, KINDS[kind].__name__) is KINDS[kind]
    assert f"| `{kind}` | `{KINDS[kind].__name__}" in text_of("attributes.md")


def test_the_reference_lists_every_public_name():
    assert set(gr.__all__) - set(text_of("api.md").split()) == set()


def test_every_recipe_key_is_documented():
    documented = re.findall(r"`\[?(\w+)\]?`", text_of("recipes.md"))
    assert {*top_options(), *classify_options()} - set(documented) == set()


def test_every_flag_is_documented():
    manual = " ".join(map(text_of, PAGES))
    flags = {
        (option.secondary_opts or option.opts)[0]
        for name in main.list_commands(None)
        for option in main.get_command(None, name).params
        if option.param_type_name == "option"
    }
    assert flags - set(re.findall(r"--?[a-z][a-z-]*", manual)) == set()
