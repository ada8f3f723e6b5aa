"""What Windows does differently, as far as other systems can imitate it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import pytest

import geo_rough as gr
from geo_rough.cli import main

from ...makers import command, halves, plots, read, snapshot, write_raster


@pytest.fixture
def model():
    return gr.fit(halves(), "cover", [gr.Raster("scene.tif")])


def hold_open(monkeypatch, name):
    """Windows neither renames nor replaces a file that a program has open."""
    rename = os.replace

    def replace(source, target):
        if any(Path(path).resolve() == Path(name).resolve() for path in (source, target)):
            raise PermissionError(13, "The process cannot access the file")
        rename(source, target)

    monkeypatch.setattr(os, "replace", replace)


class Stages(gr.Progress):
    def __init__(self, on_classifying):
        self.on_classifying = on_classifying

    def show(self, stage, fraction):
        if stage == "Classifying":
            self.on_classifying()


@pytest.mark.parametrize("name", ["map.tif", "map_cf.tif"])
def test_an_open_output_is_found_before_the_work(model, monkeypatch, name):
    gr.classify(model, output="map.tif")
    before = snapshot()
    hold_open(monkeypatch, name)
    with pytest.raises(gr.OutputError, match=f"{name} is open in another program"):
        gr.classify(model, output="map.tif", progress=Stages(lambda: pytest.fail("worked first")))
    assert snapshot() == before


def test_an_output_that_is_opened_during_the_work_leaves_no_mixture(model, monkeypatch):
    gr.classify(model, output="map.tif")
    write_raster("scene.tif", read("scene.tif")[:9])
    before = snapshot()
    opening = Stages(lambda: hold_open(monkeypatch, "map.tif"))
    with pytest.raises(gr.OutputError, match="open in another program"):
        gr.classify(model, output="map.tif", progress=opening)
    assert snapshot() == before


def test_a_move_that_fails_last_undoes_the_others(model, monkeypatch):
    gr.classify(model, output="map.tif")
    write_raster("scene.tif", read("scene.tif")[:9])
    before = snapshot()
    move = Path.replace

    def replace(path, target):
        if target.name == "map.tif":
            raise PermissionError(13, "Access is denied")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(gr.OutputError, match="Access is denied"):
        gr.classify(model, output="map.tif")
    assert snapshot() == before


def test_drafts_lie_in_a_folder_with_the_usual_rights(model):
    """On Windows, a file keeps the rights of the folder that it was made in."""
    Path("usual").mkdir()
    modes = set()
    watch = Stages(lambda: modes.update(p.stat().st_mode for p in Path().glob(".geo_rough-*")))
    gr.classify(model, output="map.tif", progress=watch)
    assert modes == {Path("usual").stat().st_mode}
    with tempfile.TemporaryDirectory() as private:
        assert sys.platform == "win32" or Path(private).stat().st_mode not in modes


def test_click_is_told_to_leave_globs_alone(monkeypatch):
    passed_options = {}
    monkeypatch.setattr(click.Group, "main", lambda self, **options: passed_options.update(options))
    main()
    assert passed_options["windows_expand_args"] is False


def test_a_glob_matches_and_sorts_in_any_case():
    training = halves()
    for name in ("band_b.TIF", "BAND_C.tif", "Band_a.tif"):
        write_raster(name, read("scene.tif"))
    table = gr.table(training, "cover", [gr.Raster("band_*.tif")])
    assert list(table.to_frame()) == ["Band_a", "band_b", "BAND_C", "cover"]


def in_code_page(line):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
    program = [sys.executable, "-m", "geo_rough", *line.split()]
    return subprocess.run(program, env=environment, capture_output=True)


def test_a_pipe_in_an_ansi_code_page():
    gr.fit(plots().replace("forest", "łęg"), "cover").save("model.json")
    assert {"≤", "łęg"} <= set(in_code_page("rules model.json").stdout.decode().split())
    as_json = in_code_page("rules model.json --format json").stdout.decode("ascii")
    assert "łęg" in str(json.loads(as_json))
    assert "łąka.json" in in_code_page("rules łąka.json").stderr.decode()


def test_rules_are_written_to_a_file_and_read_back():
    plots().to_csv("plots.csv", index=False)
    command("fit plots.csv --target cover -o model.json")
    assert not command("rules model.json -o rules.txt").stdout
    text = Path("rules.txt").read_text("utf-8")
    assert text == command("rules model.json").stdout
    Path("redirected.txt").write_text(text, "utf-16")
    for name in ("rules.txt", "redirected.txt"):
        command(f"recount model.json {name} -o again.json")
        assert command("rules again.json").stdout == text
    Path("garbled.txt").write_text(text.encode().decode("cp437"), "utf-16")
    assert "rules -o" in command("recount model.json garbled.txt -o again.json", fails=True).stderr
