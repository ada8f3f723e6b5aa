"""Layers as a project holds them: selected, filtered, edited, in memory, renamed."""

import shutil
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProcessingFeatureSourceDefinition,
    QgsRasterLayer,
    QgsRasterRange,
    QgsVectorLayer,
)

from .harness import (
    LAND_COVER,
    PARCELS,
    PROJECT,
    Case,
    cells,
    command,
    in_project,
    memory_layer,
    new_context,
    processing,
    rules_in,
    sample,
    values,
)


class Inputs(Case):
    def distances_to(self, roads):
        parameters = {"INPUT": sample("training.gpkg"), "DISTANCE_TO": [roads]}
        return values(
            self.layer(self.run_algorithm("addattributes", parameters)["OUTPUT"]), "roads"
        )

    def test_selected_features_train_and_the_whole_layer_is_classified(self):
        parcels = in_project(sample("parcels.gpkg"))
        parcels.selectByExpression("fid % 3 = 0 AND land_use IS NOT NULL")
        selection = QgsProcessingFeatureSourceDefinition(parcels.id(), selectedFeaturesOnly=True)
        results = self.run_algorithm("classifyfeatures", PARCELS | {"TRAINING": selection})
        assert f"Trained on: {parcels.selectedFeatureCount():,} features" in self.log.text
        assert self.layer(results["OUTPUT"]).featureCount() == parcels.featureCount()

    def test_a_filter_counts_and_the_model_does_not_take_the_file_for_it(self):
        # QGIS rewrites the header of a GeoPackage when it sets a filter.
        roads = in_project(shutil.copy(sample("roads.gpkg"), self.path("roads.gpkg")))
        every = self.distances_to(roads)
        roads.setSubsetString("highway = 'primary'")
        primary = self.distances_to(roads)
        assert primary != every and all(map(float.__ge__, primary, every))
        model = {"MODEL": self.path("m.json")}
        self.run_algorithm("learnrules", PARCELS | model | {"DISTANCE_TO": [roads]})
        assert "cannot remember 'roads'" in self.log.text
        parameters = model | {"INPUT": sample("parcels.gpkg")}
        self.fails("applytofeatures", parameters, "give it again in 'New layers")
        assert self.run_algorithm("applytofeatures", parameters | {"LAYERS": [roads]})["OUTPUT"]

    def test_unsaved_edits_count(self):
        roads = in_project(shutil.copy(sample("roads.gpkg"), self.path("roads.gpkg")))
        first = next(QgsVectorLayer(sample("training.gpkg")).getFeatures()).geometry()
        assert self.distances_to(roads)[0] > 0
        roads.startEditing()
        roads.changeGeometry(1, first.convertToType(Qgis.GeometryType.Line))
        assert self.distances_to(roads)[0] == 0
        roads.rollBack()

    def test_odd_geometry_and_repeated_ids_come_out_untouched(self):
        shapes = [
            "Polygon ((0 0, 2 2, 2 0, 0 2, 0 0))",
            "",
            "CurvePolygon (CircularString (0 0, 2 0, 0 0))",
            "Polygon ((0 0, 3 0, 3 1, 0 0))",
        ]
        layer = memory_layer("CurvePolygon?field=fid:integer", [(wkt, 7) for wkt in shapes])
        context = new_context()
        context.setInvalidGeometryCheck(Qgis.InvalidGeometryCheck.AbortOnInvalid)
        parameters = {"INPUT": layer, "SHAPE": [0], "OUTPUT": self.path("out.gpkg")}
        processing.run("georough:addattributes", parameters, context=context)
        assert values("out.gpkg", "fid") == [7] * 4
        areas = np.array(values("out.gpkg", "area"), float)
        np.testing.assert_allclose(areas, [2, np.nan, np.pi, 1.5], rtol=0.01)
        written = [f.geometry().asWkt() for f in QgsVectorLayer("out.gpkg").getFeatures()]
        assert ["" if "EMPTY" in wkt else wkt for wkt in written] == shapes

    def test_a_dragged_csv_file_gives_numbers(self):
        rows = [f"{n * 0.37:.2f},{'wood' if n > 20 else 'scrub'}" for n in range(40)]
        Path("plots.csv").write_text("\n".join(["height,cover", *rows]))
        parameters = {
            "TRAINING": self.path("plots.csv"),
            "TARGET": "cover",
            "MODEL": self.path("m.json"),
        }
        self.run_algorithm("learnrules", parameters)
        assert "IF height ≤ 7.5 THEN scrub" in self.log.text
        commas = [row.replace(",", ";").replace(".", ",") for row in rows]
        Path("commas.csv").write_text("\n".join(["height;cover", *commas]))
        self.run_algorithm("learnrules", parameters | {"TRAINING": self.path("commas.csv")})
        assert "IF height ≤ 7.5 THEN scrub" in self.log.text
        Path("either.csv").write_text("height;cover\n1,234;wood\n2,345;scrub\n")
        self.fails(
            "learnrules", parameters | {"TRAINING": self.path("either.csv")}, "decimal separator"
        )

    def test_nodata_and_a_crs_set_in_the_layers_properties(self):
        gdal.Translate("bare.tif", sample("elevation.tif"), outputSRS="EPSG:4326")
        raster = in_project(self.path("bare.tif"))
        parameters = LAND_COVER | {"RASTERS": [raster], "OUTPUT": self.path("map.tif")}
        self.fails("classifyraster", parameters, "does not overlap")
        raster.setCrs(QgsCoordinateReferenceSystem(QgsVectorLayer(sample("roads.gpkg")).crs()))
        data = raster.dataProvider()
        data.setUserNoDataValue(1, [QgsRasterRange(415.005, 1e9)])
        self.run_algorithm("classifyraster", parameters)
        shown = data.block(1, raster.extent(), raster.width(), raster.height())
        blank = [shown.isNoData(cell) for cell in range(raster.width() * raster.height())]
        assert any(blank) and (cells("map.tif").ravel() == 255).tolist() == blank

    def test_a_variable_and_a_geopackages_raster_are_remembered(self):
        gdal.Translate("two.nc", sample("imagery.tif"), bandList=[3, 4])
        table = ["RASTER_TABLE=heights"]
        gdal.Translate("town.gpkg", sample("elevation.tif"), creationOptions=table)
        sources = {"nir": f'NETCDF:"{self.path("two.nc")}":Band2'}
        sources["heights"] = f"GPKG:{self.path('town.gpkg')}:heights"
        rasters = [PROJECT.addMapLayer(QgsRasterLayer(uri, name)) for name, uri in sources.items()]
        outputs = {"MODEL": self.path("m.json"), "OUTPUT": self.path("a.tif")}
        self.run_algorithm("classifyraster", LAND_COVER | outputs | {"RASTERS": rasters})
        PROJECT.clear()
        self.run_algorithm("applytoraster", outputs | {"OUTPUT": self.path("b.tif")})
        command("classify", self.path("m.json"), "-o", self.path("c.tif"))
        assert len(np.unique(cells("a.tif"))) > 3
        assert cells("a.tif").tobytes() == cells("b.tif").tobytes() == cells("c.tif").tobytes()

    def test_rules_from_a_table_map_bands_of_the_same_names(self):
        table = self.run_algorithm("knowledgetable", LAND_COVER | {"OUTPUT": self.path("t.csv")})
        model = {"MODEL": self.path("m.json")}
        self.run_algorithm(
            "learnrules", {"TRAINING": table["OUTPUT"], "TARGET": "land_cover"} | model
        )
        parameters = {"LAYERS": [sample("imagery.tif")], "OUTPUT": self.path("a.tif")}
        self.run_algorithm("applytoraster", model | parameters)
        self.run_algorithm("classifyraster", LAND_COVER | {"OUTPUT": self.path("b.tif")})
        assert (cells("a.tif") == cells("b.tif")).mean() > 0.9

    def test_band_files_of_another_date_are_paired_by_their_names(self):
        def scene(year, bands):
            paths = [self.path(f"L_{year}_B{band}.tif") for band in bands]
            for path, band in zip(paths, bands, strict=True):
                gdal.Translate(path, sample("imagery.tif"), bandList=[band])
            return paths

        outputs = {"MODEL": self.path("m.json"), "OUTPUT": self.path("a.tif")}
        self.run_algorithm(
            "classifyraster", LAND_COVER | outputs | {"RASTERS": scene(2020, [3, 4])}
        )
        later = {"LAYERS": scene(2021, [4, 3]), "OUTPUT": self.path("b.tif")}
        self.run_algorithm("applytoraster", outputs | later)
        assert cells("a.tif").tobytes() == cells("b.tif").tobytes()

    def test_change_between_maps_with_other_codes(self):
        training = QgsVectorLayer(sample("training.gpkg")).materialize(QgsFeatureRequest())
        self.run_algorithm("classifyraster", LAND_COVER | {"OUTPUT": self.path("a.tif")})
        field = training.fields().indexOf("land_cover")
        water = [f.id() for f in training.getFeatures() if f["land_cover"] == "water"]
        training.dataProvider().changeAttributeValues({fid: {field: "bare"} for fid in water})
        later = {"TRAINING": training, "OUTPUT": self.path("b.tif")}
        self.run_algorithm("classifyraster", LAND_COVER | later)
        maps = {"BEFORE": self.path("a.tif"), "LABELS": self.path("b.tif")}
        self.run_algorithm("landusechange", maps | {"OUTPUT": self.path("p.tif"), "SAMPLE": 2000})
        assert [path.stem for path in self.folder.glob("p_water_*.tif")] == ["p_water_to_bare"]

    def test_sources_are_rebound_to_project_layers(self):
        model = {"MODEL": self.path("m.json")}
        self.run_algorithm("learnrules", PARCELS | model)
        assert len(rules_in("m.json")) > 5
        parameters = model | {"INPUT": sample("parcels.gpkg")}

        def classes(**more):
            results = self.run_algorithm("applytofeatures", parameters | more)
            return values(self.layer(results["OUTPUT"]), "gr_class")

        roads = QgsVectorLayer(sample("roads.gpkg")).materialize(QgsFeatureRequest().setLimit(2))
        PROJECT.addMapLayer(roads).setName("planned")
        self.fails("applytofeatures", parameters | {"LAYERS": [roads]}, "not named like a source")
        paired = {"SOURCES": ["roads", "planned"]}
        self.fails("applytofeatures", parameters | paired, "with 'Keep the model's other sources'")
        by_pair = classes(**paired, KEEP=True)
        roads.setName("Roads")
        assert classes(LAYERS=[roads], KEEP=True) == by_pair != classes()

    def test_bad_input_gets_one_clear_message(self):
        out = {"OUTPUT": self.path("map.tif")}
        for changes, text in [
            ({"RASTERS": None}, "choose some rasters"),
            ({"ZONES": sample("soils.gpkg")}, "both the zones"),
            ({"ATTRIBUTES": ["hight", "h", "", ""]}, "row 1 of 'More attributes' has no kind"),
            ({"ATTRIBUTES": ["count", "n", "nowhere", "radius=5"]}, "neither a layer"),
            ({"ATTRIBUTES": ["count", "n", sample("roads.gpkg"), ""]}, "needs 'radius'"),
            ({"SETTINGS": ["nir", "5,x", "", ""]}, "needs a number"),
            ({"TARGET": "cover"}, "has no field 'cover'"),
        ]:
            with self.subTest(text):
                self.fails("classifyraster", LAND_COVER | out | changes, text)
        Path("m.json").write_text('{"format": "geo_rough model", "rul')
        self.fails("rulestable", {"MODEL": self.path("m.json")}, "not a whole model")
