"""The manual's examples run as printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import geo_rough as gr
from geo_rough.spatial.kinds import KINDS
from geo_rough.workflow.recipe import read_recipe

from .makers import SAMPLES

DOCS = SAMPLES.with_name("docs")
PAGES = [DOCS.with_name("README.md"), *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    found = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, monkeypatch):
    """Installing, building and qgis_process are left to .ci/run and the plugin's tests."""
    shutil.copytree(SAMPLES, "sample_layers")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"gr": gr}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.S):
        if language == "python":
            exec(code, names)
        elif not code.startswith(("make", "python3 -m venv", "qgis_process")):
            ended = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert not ended.returncode, ended.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]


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
