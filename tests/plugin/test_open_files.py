"""Outputs in files that the project has open, and the project's datum transformations."""

import gc
import os
import shutil
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsPointXY,
)

from .harness import (
    LAND_COVER,
    PARCELS,
    PROJECT,
    Case,
    Log,
    cells,
    in_background,
    in_project,
    legend,
    memory_layer,
    sample,
    values,
)

OPEN_FILES = Path("/proc/self/fd")
SOILS = {"TRAINING": sample("soils.gpkg"), "TARGET": "soil"}


def like_windows():
    """Refuse to rename or replace a file that this process has open."""
    rename = os.replace

    def replace(source, target):
        held = {os.path.realpath(link) for link in OPEN_FILES.iterdir()}
        if {os.path.realpath(source), os.path.realpath(target)} & held:
            raise PermissionError(13, "The process cannot access the file")
        rename(source, target)

    return mock.patch("os.replace", replace)


def rename_first(layer, field, text):
    """Change a field of a layer's first feature, without saving the edit."""
    if not layer.isEditable():
        assert layer.startEditing()
    first = next(layer.getFeatures()).id()
    assert layer.changeAttributeValue(first, layer.fields().indexOf(field), text)


class OpenFiles(Case):
    def setUp(self):
        super().setUp()
        self.package = shutil.copy(sample("roads.gpkg"), self.path("town.gpkg"))
        self.inside = PARCELS | {"OUTPUT": f"ogr:dbname='{self.package}' table=\"result\" (geom)"}

    def test_edits_to_another_layer_of_the_geopackage_survive(self):
        roads = in_project(f"{self.package}|layername=roads")
        for text in ("before the first run", "before the second"):
            rename_first(roads, "highway", text)
            assert in_background("classifyfeatures", self.inside, Log())
            assert roads.commitChanges()
        rename_first(roads, "highway", "after the runs")
        assert roads.commitChanges()
        PROJECT.clear()
        assert values(f"{self.package}|layername=roads", "highway")[0] == "after the runs"
        classes = values(f"{self.package}|layername=result", "gr_class")
        assert len(classes) == len(values(sample("parcels.gpkg"), "land_use"))

    def test_a_loaded_layer_of_the_geopackage_shows_the_new_result(self):
        self.run_algorithm("classifyfeatures", self.inside)
        shown = in_project(f"{self.package}|layername=result")
        assert in_background("classifyfeatures", self.inside | SOILS, Log())
        assert shown.isValid()
        assert len(values(shown, "soil")) == len(values(sample("soils.gpkg"), "soil"))

    def test_unsaved_edits_to_the_output_itself_are_not_lost(self):
        parameters = PARCELS | {"OUTPUT": self.path("out.gpkg")}
        self.run_algorithm("classifyfeatures", parameters)
        shown = in_project(self.path("out.gpkg"))
        rename_first(shown, "gr_class", "mine")
        self.fails("classifyfeatures", parameters, "unsaved edits")
        assert values(shown, "gr_class")[0] == "mine"
        shown.rollBack()

    @unittest.skipUnless(OPEN_FILES.exists(), "needs the list of open files")
    def test_loaded_maps_are_released_and_reloaded(self):
        parameters = LAND_COVER | {"OUTPUT": self.path("map.tif")}
        self.run_algorithm("classifyraster", parameters)
        shown = [in_project(self.path(name)) for name in ("map.tif", "map_cf.tif")]
        earlier = cells("map_cf.tif")
        with like_windows():
            with self.assertRaises(PermissionError):
                os.replace("map.tif", "map.tif")
            assert in_background("classifyraster", parameters | SOILS, Log())
        assert all(layer.isValid() for layer in shown)
        assert "loam" in legend(shown[0])
        block = shown[1].dataProvider().block(1, shown[1].extent(), *earlier.shape[::-1])
        assert bytes(block.data()) == cells("map_cf.tif").tobytes() != earlier.tobytes()

    @unittest.skipUnless(OPEN_FILES.exists(), "needs the list of open files")
    def test_a_loaded_shapefile_is_released_and_reloaded(self):
        parameters = PARCELS | {"OUTPUT": self.path("out.shp")}
        self.run_algorithm("classifyfeatures", parameters)
        shown = in_project(self.path("out.shp"))
        assert values(shown, "land_use")
        with like_windows():
            assert in_background("classifyfeatures", parameters | SOILS, Log())
        assert values(shown, "soil") == values(sample("soils.gpkg"), "soil")

    @unittest.skipUnless(OPEN_FILES.exists(), "needs the list of open files")
    def test_a_map_that_something_else_holds_is_refused_first(self):
        parameters = LAND_COVER | {"OUTPUT": self.path("map.tif")}
        self.run_algorithm("classifyraster", parameters)
        with open("map.tif", "rb"), like_windows():
            self.fails("classifyraster", parameters, "open in another program")
        assert "Trained on" not in self.log.text

    @unittest.skipUnless(OPEN_FILES.exists(), "needs the list of open files")
    def test_a_failed_run_leaves_no_input_open(self):
        scene = shutil.copy(sample("imagery.tif"), self.path("scene.tif"))
        parameters = LAND_COVER | {"RASTERS": [scene], "TARGET": "none such"}
        assert (
            in_background("classifyraster", parameters | {"OUTPUT": self.path("a.tif")}, Log())
            is None
        )
        gc.collect()
        with like_windows():
            os.replace(scene, self.path("moved.tif"))


class Datums(Case):
    def test_the_projects_transformation_is_the_one_used(self):
        old = QgsCoordinateReferenceSystem("EPSG:23033")
        new = QgsCoordinateReferenceSystem("EPSG:32633")
        no_shift = (
            "+proj=pipeline +step +inv +proj=utm +zone=33 +ellps=intl "
            "+step +proj=utm +zone=33 +ellps=WGS84"
        )
        chosen = QgsCoordinateTransformContext()
        assert chosen.addCoordinateOperation(old, new, no_shift)
        place = QgsPointXY(500_000, 5_200_000)
        sites = memory_layer("Point?field=n:integer", [(place.asWkt(), 1)])
        wells = memory_layer("Point?field=n:integer", [(place.asWkt(), 1)])
        wells.setCrs(old)
        wells.setName("wells")

        def distance():
            results = self.run_algorithm("addattributes", {"INPUT": sites, "DISTANCE_TO": [wells]})
            return values(self.layer(results["OUTPUT"]), "wells")[0]

        usual = distance()
        PROJECT.setTransformContext(chosen)
        drawn_at = QgsCoordinateTransform(old, new, chosen).transform(place)
        np.testing.assert_allclose(distance(), drawn_at.distance(place), atol=0.1)
        assert abs(distance() - usual) > 30
