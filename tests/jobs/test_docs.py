"""The manual's examples run as printed."""

import re
from pathlib import Path

import pytest

import geo_rough as gr
from geo_rough.spatial.kinds import KINDS
from geo_rough.workflow.recipe import read_recipe

from .makers import SAMPLES

DOCS = SAMPLES.with_name("docs")


def blocks(page, language):
    found = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


def test_the_python_examples(capsys):
    Path("sample_layers").symlink_to(SAMPLES)
    for code in blocks("python.md", "python"):
        exec(code, {})
    assert "THEN forest" in capsys.readouterr().out
    assert Path("demo/map.tif").exists()


def test_the_model_example():
    Path("model.json").write_text(blocks("model-file.md", "json")[0])
    assert "IF road ≤ 120 m THEN town (CF 0.93, 39 features)" in str(gr.load("model.json").rules)


def test_the_recipe_examples():
    for text in blocks("recipes.md", "toml"):
        Path("recipe.toml").write_text(text)
        assert len(read_recipe(Path("recipe.toml")).training.attributes) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_exported_and_documented(kind):
    assert getattr(gr, KINDS[kind].__name__) is KINDS[kind]
    assert f"| `{kind}` | `{KINDS[kind].__name__}" in (DOCS / "attributes.md").read_text("utf-8")
