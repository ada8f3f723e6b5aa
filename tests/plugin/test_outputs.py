"""Outputs are styled, stay so, and never cost the user another file."""

import shutil
from collections import Counter
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsRasterLayer, QgsVectorLayer

from .harness import (
    LAND_COVER,
    PARCELS,
    Case,
    drawn_as,
    in_project,
    legend,
    memory_layer,
    rules_in,
    sample,
    to_load,
    values,
)


class Outputs(Case):
    def test_maps_arrive_styled_and_stay_so(self):
        more = {
            "OUTPUT": to_load(self.path("map.tif")),
            "MAPS": [0, 1, 2],
            "MODEL": self.path("m.json"),
        }
        results = self.run_algorithm("classifyraster", LAND_COVER | more)
        paths = [results[key] for key in ("OUTPUT", "CF", "REGION", "RULE")]
        assert set(self.context.layersToLoadOnCompletion()) == set(paths)
        for opener in (self.layer, QgsRasterLayer):
            classes, certainty, regions, rules = [opener(path) for path in paths]
            assert {"forest", "water", "unclassified"} < set(legend(classes))
            assert "certainty of the assigned class" in legend(certainty)[0]
            assert legend(regions) == ["positive", "boundary", "partial", "unclassified"]
            assert len(legend(rules)) == len(rules_in("m.json")) + 1
            assert rules.attributeTable(1).row(1)[1].startswith("IF ")

    def test_no_further_maps_unless_ticked(self):
        self.run_algorithm(
            "classifyraster", LAND_COVER | {"OUTPUT": self.path("a.tif"), "MAPS": []}
        )
        assert sorted(path.name for path in self.folder.iterdir()) == [
            "a.qml",
            "a.tif",
            "a.tif.aux.xml",
        ]

    def test_features_are_drawn_by_class_in_any_destination(self):
        package = shutil.copy(sample("roads.gpkg"), self.path("town.gpkg"))
        inside = f"ogr:dbname='{package}' table=\"result\" (geom)"
        for destination in ("TEMPORARY_OUTPUT", self.path("a.gpkg"), self.path("b.shp"), inside):
            with self.subTest(destination):
                parameters = PARCELS | {"OUTPUT": to_load(destination)}
                uri = self.run_algorithm("classifyfeatures", parameters)["OUTPUT"]
                assert self.context.willLoadLayerOnCompletion(uri)
                reopened = [] if destination == "TEMPORARY_OUTPUT" else [QgsVectorLayer(uri)]
                for layer in (self.layer(uri), *reopened):
                    classes = values(layer, "gr_class")
                    assert drawn_as(layer) == [[name or "unclassified"] for name in classes]
        other = QgsVectorLayer(f"{package}|layername=roads")
        assert other.renderer().type() == "singleSymbol"

    def test_the_other_legend_groups_cover_every_feature(self):
        layer = self.layer(self.run_algorithm("classifyfeatures", PARCELS)["OUTPUT"])
        for group in layer.renderer().rootRule().children():
            group.setActive(True)
        labels = drawn_as(layer)
        assert {len(entries) for entries in labels} == {3}
        assert Counter(entries[2] for entries in labels) == Counter(values(layer, "gr_region"))

    def test_awkward_labels_stay_text(self):
        labels = ['it\'s <b>"a"</b> & \\ 5%', "=cmd|é"]
        rows = [(f"Point ({n} 0)", n * 1.5, labels[n // 10]) for n in range(20)]
        layer = memory_layer("Point?field=h:double&field=use:string", rows)
        parameters = {"TRAINING": layer, "TARGET": "use", "RULES": self.path("rules.csv")}
        self.run_algorithm("classifyfeatures", parameters | {"OUTPUT": self.path("out.gpkg")})
        assert drawn_as(QgsVectorLayer(self.path("out.gpkg"))) == [[row[2]] for row in rows]
        assert ",'=cmd|é," in Path("rules.csv").read_text("utf-8")

    def test_an_input_is_never_the_output(self):
        parcels = in_project(shutil.copy(sample("parcels.gpkg"), self.path("parcels.gpkg")))
        parcels.setSubsetString("fid > 3")
        parameters = PARCELS | {"TRAINING": parcels, "OUTPUT": self.path("parcels.gpkg")}
        self.fails("classifyfeatures", parameters, "also an input")
        gdal.BuildVRT("scene.vrt", [shutil.copy(sample("imagery.tif"), self.path("scene.tif"))])
        parameters = LAND_COVER | {
            "RASTERS": [self.path("scene.vrt")],
            "OUTPUT": self.path("scene.tif"),
        }
        self.fails("classifyraster", parameters, "also an input")

    def test_a_layer_that_the_project_shows_gets_the_new_legend(self):
        parameters = LAND_COVER | {"OUTPUT": to_load(self.path("map.tif"))}
        self.run_algorithm("classifyraster", parameters)
        shown = in_project(self.path("map.tif"))
        self.run_algorithm(
            "classifyraster", parameters | {"TRAINING": sample("soils.gpkg"), "TARGET": "soil"}
        )
        assert set(legend(shown)) == {*values(sample("soils.gpkg"), "soil"), "unclassified"}

    def test_tables_of_attributes_and_of_rules(self):
        results = self.run_algorithm("reduceattributes", PARCELS | {"SHAPE": [0]})
        table = self.layer(results["OUTPUT"])
        flags = dict(zip(values(table, "attribute"), values(table, "in_reduct"), strict=True))
        assert set(flags) == {"roads", "rivers", "area"}
        assert {name for name in flags if flags[name]} == set(results["REDUCT"].split(";"))
        self.run_algorithm("learnrules", PARCELS | {"MODEL": self.path("m.json")})
        rules = self.layer(
            self.run_algorithm("rulestable", {"MODEL": self.path("m.json")})["OUTPUT"]
        )
        assert values(rules, "decision") == [rule["decision"][0] for rule in rules_in("m.json")]

    def test_a_format_that_only_qgis_writes(self):
        results = self.run_algorithm("classifyfeatures", PARCELS | {"OUTPUT": self.path("a.gml")})
        uri = results["OUTPUT"]
        assert len(values(uri, "gr_class")) == len(values(sample("parcels.gpkg"), "land_use"))
