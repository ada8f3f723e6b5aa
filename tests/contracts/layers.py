"""What both backends make of tables and vector files, and how they copy them."""

import csv
import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
from numpy.testing import assert_allclose

from .primitives import CRS, SOUTH, WEST, Contract, point

LOCAL = "+proj=tmerc +lat_0=46.9 +lon_0={} +ellps=GRS80 +units=m +no_defs"


class LayerContract(Contract):
    """How a backend must read and copy tables and vector files."""

    def table(self, text, options=""):
        path = self.new_path(".csv")
        path.write_text(text, "utf-8")
        return self.backend.open(f"{path}{options}", "")

    def write(self, output, base, crs=None):
        """Write a layer or shapes with one more field, and return the file's path."""
        target = self.module("paths").FileReference.parse(str(self.folder / output))
        if crs is None:
            base = base.for_copy([], [])
        added = {"n": self.Column(np.arange(len(base)))}
        self.module("workflow.output.layers").write_layer(self.backend, target, base, added, crs)
        return target.path

    def reread(self, reference):
        return self.enterContext(self.make_backend()).open(str(self.folder / reference), "")

    def sites(self, count=3):
        return self.backend.points(WEST + np.arange(count) * 100.0, np.full(count, float(SOUTH)))

    def test_text_is_typed_by_all_its_cells(self):
        table = self.table(
            "whole;real;zip;flag;answer;gaps\n"
            "1;1,5;02139;TRUE;true;NA\n"
            "2;2;10001;false;maybe;3\n"
            "3;1.200,25;10002;;false;-\n"
        )
        assert {name: table.column(name).to_list() for name in table.fields} == {
            "whole": [1, 2, 3],
            "real": [1.5, 2, 1200.25],
            "zip": ["02139", "10001", "10002"],
            "flag": [True, False, None],
            "answer": ["true", "maybe", "false"],
            "gaps": [None, 3, None],
        }

    def test_a_comma_that_may_be_either_mark_is_asked_about(self):
        text = "area;use\n1,234;a\n2,500;b\n"
        with self.assertRaisesRegex(self.InputError, "decimals or thousands"):
            self.table(text).column("area")
        assert self.table(text, "|decimal=,").column("area").to_list() == [1.234, 2.5]
        assert self.table(text, "|decimal=.").column("area").to_list() == [1234, 2500]

    def test_a_table_is_copied_as_it_was_typed(self):
        rows = [
            ["lot", "floors", "zip", "day", "flag", "big"],
            ["12.10", "none", "02139", "03/04/2021", "TRUE", "12345678901234567890"],
            ["12.1", "2", "10001", "", "false", "1"],
            ["", "?", "7", "13/04/2021", "", "1e3"],
        ]
        path = self.write("copy.csv", self.table("".join(",".join(r) + "\n" for r in rows)))
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert [row[:-1] for row in csv.reader(file)] == rows

    def test_geometry_in_a_tables_own_fields(self):
        quoted = json.dumps(point(15, 47)).replace('"', '""')
        for text in (
            "lon,lat,use\n15,47,a\n",
            "decimalLongitude,decimalLatitude,use\n15,47,a\n",
            "geom,use\nSRID=4326;POINT (15 47),a\n",
            f'.geo,use\n"{quoted}",a\n',
        ):
            with self.subTest(text):
                table = self.table(text)
                assert table.shapes().bounds().tolist() == [[15, 47, 15, 47]]
                assert self.backend.transformer(table.crs, "EPSG:4326") is None
                assert list(table.placing) == list(table.fields[:-1])

    def test_the_folders_of_a_kml_file_are_a_field(self):
        def folder(name, *longitudes):
            marks = "".join(
                f"<Placemark><Point><coordinates>{x},47</coordinates></Point></Placemark>"
                for x in longitudes
            )
            return f"<Folder><name>{name}</name>{marks}</Folder>"

        path = self.folder / "sites.kml"
        path.write_text(
            '<kml xmlns="http://www.opengis.net/kml/2.2"><Document>'
            f"{folder('water', 1, 2)}{folder('oak &amp; ash', 3)}</Document></kml>"
        )
        layer = self.backend.open(path, "")
        assert layer.column("folder").to_list() == ["water", "water", "oak & ash"]
        assert layer.shapes().bounds()[:, 0].tolist() == [1, 2, 3]

    def test_a_shapefile_in_a_zipped_folder(self):
        self.write("sites.shp", self.sites(), CRS)
        with zipfile.ZipFile(self.folder / "download.zip", "w") as archive:
            for part in self.folder.glob("sites.*"):
                archive.write(part, f"survey/{part.name}")
                archive.writestr(f"__MACOSX/survey/._{part.name}", "")
        assert self.reread("download.zip").column("n").to_list() == [0, 1, 2]

    def test_no_advice_of_gdals_is_passed_on(self):
        self.write("sites.shp", self.sites(), CRS).with_suffix(".shx").unlink()
        (self.folder / "notes.xyz9").write_text("a,b\n1,2\n")
        for name in ("sites.shp", "notes.xyz9"):
            with self.assertRaises(self.InputError) as caught:
                self.reread(name)
            assert name in str(caught.exception)
            assert "SHAPE_RESTORE_SHX" not in str(caught.exception)
            assert "DRIVER" not in str(caught.exception)

    def test_geojson_keeps_its_ids(self):
        for ids in ([7, 30, 12], ["way/1", "way/9", "node/4"]):
            features = [
                {"type": "Feature", "id": key, "properties": {"a": 1}, "geometry": point(1, 2)}
                for key in ids
            ]
            source = self.new_path(".geojson")
            source.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
            copy = json.loads(self.write("copy.geojson", self.backend.open(source, "")).read_text())
            copied = {item.get("id", item["properties"].get("id")) for item in copy["features"]}
            assert copied == set(ids)

    def test_a_geopackage_keeps_its_ids_and_column_types(self):
        source = self.write("source.gpkg", self.sites(), CRS)
        types = {"a": "INTEGER", "b": "MEDIUMINT", "c": "BOOLEAN", "d": "DATE", "e": "REAL"}
        with closing(sqlite3.connect(source)) as database, database:
            triggers = database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
            for (trigger,) in triggers.fetchall():
                database.execute(f'DROP TRIGGER "{trigger}"')
            database.execute("ALTER TABLE source RENAME COLUMN n TO m")
            for name, kind in types.items():
                database.execute(f"ALTER TABLE source ADD COLUMN {name} {kind}")
            database.execute("UPDATE source SET fid = fid * 10")
            database.execute("UPDATE source SET a=1, b=2, c=1, d='2021-03-04', e=0.5 WHERE m > 0")
        copy = self.write("copy.gpkg", self.reread("source.gpkg"))
        with closing(sqlite3.connect(copy)) as database:
            assert database.execute("SELECT fid, a, b, c, d, e FROM copy").fetchall() == [
                (10, None, None, None, None, None),
                (20, 1, 2, 1, "2021-03-04", 0.5),
                (30, 1, 2, 1, "2021-03-04", 0.5),
            ]
            columns = database.execute("SELECT name, type FROM pragma_table_info('copy')")
            assert types.items() <= dict(columns).items()

    def test_geojson_lies_in_its_place_without_an_epsg_code(self):
        crs = self.backend.full_crs(LOCAL.format(15.1))
        self.write("local.geojson", self.backend.points(np.zeros(1), np.zeros(1)), crs)
        layer = self.reread("local.geojson")
        assert self.backend.transformer(layer.crs, "EPSG:4326") is None
        assert_allclose(layer.shapes().bounds()[0, :2], [15.1, 46.9], atol=1e-8)

    def test_a_geopackage_is_written_in_place(self):
        path = self.write("town.gpkg|layername=notes", self.sites(), CRS)
        with closing(sqlite3.connect(path)) as editor:
            editor.execute("PRAGMA journal_mode = wal")
            editor.execute("CREATE TABLE remarks (remark TEXT)")
            self.write("town.gpkg|layername=result", self.sites(5), CRS)
            self.write("town.gpkg|layername=Result", self.sites(4), CRS)
            with editor:
                editor.execute("INSERT INTO remarks VALUES ('later')")
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("SELECT * FROM remarks").fetchall() == [("later",)]
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        assert len(self.reread("town.gpkg|layername=notes")) == 3
        assert len(self.reread("town.gpkg|layername=result")) == 4

    def test_each_layer_of_a_geopackage_keeps_its_own_crs(self):
        origin = self.backend.points(np.zeros(1), np.zeros(1))
        for meridian in (15, 16, 17):
            crs = self.backend.full_crs(LOCAL.format(meridian))
            self.write(f"town.gpkg|layername=at{meridian}", origin, crs)
        for meridian in (15, 16, 17):
            layer = self.reread(f"town.gpkg|layername=at{meridian}")
            x, _ = self.backend.transformer(layer.crs, "EPSG:4326")(np.zeros(1), np.zeros(1))
            assert_allclose(x, meridian)
