"""What both backends make of a raster file. The files are synthetic, and written with NumPy."""

import contextlib
import warnings
import zipfile

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from .primitives import CRS, SOUTH, WEST, Contract

GDAL_TYPES = {"uint8": "Byte", "uint16": "UInt16", "int16": "Int16", "float32": "Float32"}
PLACE = f"<SRS>{CRS}</SRS><GeoTransform>{WEST},10,0,{SOUTH},0,-10</GeoTransform>"
ALPHA = "<ColorInterp>Alpha</ColorInterp>"


def noise(low, high, dtype, bands=1):
    return np.random.default_rng(0).uniform(low, high, (bands, 40, 40)).astype(dtype)


def colour_table(colours):
    entries = (f'<Entry c1="{r}" c2="{g}" c3="{b}" c4="255"/>' for r, g, b in colours)
    return f"<ColorInterp>Palette</ColorInterp><ColorTable>{''.join(entries)}</ColorTable>"


def attribute_table(fields, rows, binning=""):
    """Return a table as XML. Each field is its name, and GDAL's numbers for its type and usage."""
    head = "".join(
        f'<FieldDefn index="{n}"><Name>{name}</Name><Type>{kind}</Type><Usage>{usage}</Usage>'
        "</FieldDefn>"
        for n, (name, kind, usage) in enumerate(fields)
    )
    body = "".join(
        f'<Row index="{n}">{"".join(f"<F>{cell}</F>" for cell in row)}</Row>'
        for n, row in enumerate(rows)
    )
    return f"<GDALRasterAttributeTable {binning}>{head}{body}</GDALRasterAttributeTable>"


def control_points(bend=0):
    """Return nine control points as XML, with the middle one `bend` metres too far east."""
    points = []
    for row in (0, 20, 40):
        for col in (0, 20, 40):
            x = WEST + 10 * col
            if row == col == 20:
                x += bend
            points.append(f'<GCP Pixel="{col}" Line="{row}" X="{x}" Y="{SOUTH - 10 * row}"/>')
    return f'<GCPList Projection="{CRS}">{"".join(points)}</GCPList>'


class RasterContract(Contract):
    """How a backend must read rasters.

    The TestCase also has `translate(source, target, driver, **options)`.
    """

    def setUp(self):
        super().setUp()
        self.notes = self.enterContext(warnings.catch_warnings(record=True))
        warnings.simplefilter("always")

    def raster(self, bands, *facts, place=PLACE):
        """Write a virtual raster of raw numbers. `facts` are more XML for each band."""
        path = self.new_path(".vrt")
        bands.tofile(path.with_suffix(".raw"))
        parts = "".join(
            f'<VRTRasterBand dataType="{GDAL_TYPES[band.dtype.name]}" band="{n + 1}" '
            f'subClass="VRTRawRasterBand">{facts[n] if facts else ""}'
            f'<SourceFilename relativeToVRT="1">{path.stem}.raw</SourceFilename>'
            f"<ImageOffset>{n * band.nbytes}</ImageOffset></VRTRasterBand>"
            for n, band in enumerate(bands)
        )
        size = f'rasterXSize="{bands.shape[2]}" rasterYSize="{bands.shape[1]}"'
        path.write_text(f"<VRTDataset {size}>{place}{parts}</VRTDataset>")
        return path

    def cells(self, path, bands=None):
        raster = self.backend.open(path, "")
        numbers = bands or [band.number for band in raster.bands]
        return np.array([column.floats() for column in raster.read(numbers, raster.grid.window)])

    def names(self, path):
        classes = self.backend.open(path, "").classes(1)
        return None if classes is None else classes.name_of

    def test_a_fill_far_from_the_other_values_is_nodata(self):
        for dtype, fill in [
            ("float32", -9999),
            ("float32", -3.4e38),
            ("float32", 9.96921e36),
            ("int16", -32768),
            ("int16", -9999),
            ("uint16", 65535),
        ]:
            with self.subTest(dtype=dtype, fill=fill):
                band = noise(200, 900, dtype)
                band[0, 7:9, 3:30] = fill
                path = self.raster(band)
                assert_array_equal(np.isnan(self.cells(path)), band == band[0, 7, 3])
                assert "|nodata=none" in str(self.notes[-1].message)
                assert_array_equal(self.cells(f"{path}|nodata=none"), band)

    def test_a_fills_value_among_its_like_is_data(self):
        depths = noise(-10_900, -200, "int16")
        depths[0, :3] = -9999
        bright = noise(20, 254, "uint8")
        bright[0, :3] = 255
        mask = (noise(0, 2, "uint8") * 255).astype("uint8")
        for band in (depths, bright, mask):
            assert_array_equal(self.cells(self.raster(band)), band)
        assert not self.notes

    def test_a_collar_of_zeros_is_nodata_whichever_bands_are_read(self):
        image = noise(300, 3000, "uint16", 4)
        collar = np.add.outer(np.arange(40), np.arange(40)) < 18
        image[:, collar] = 0
        image[1, 30, 30] = 0
        path = self.raster(image)
        assert_array_equal(np.isnan(self.cells(path)), [collar] * 4)
        assert_array_equal(np.isnan(self.cells(path, [2])), [collar])

    def test_zeros_that_are_measured_are_data(self):
        coast = np.maximum(np.add.outer(np.arange(40), np.arange(40) * 1.1) - 18, 0)
        counts = np.random.default_rng(0).poisson(0.4, (3, 40, 40))
        one_band_dark = noise(300, 3000, "uint16", 3)
        one_band_dark[0, :9] = 0
        for bands in (coast[None].astype("float32"), counts.astype("uint8"), one_band_dark):
            assert_array_equal(self.cells(self.raster(bands)), bands)
        assert not self.notes

    def test_the_user_can_name_the_nodata(self):
        band = noise(0, 9, "uint8")
        assert_array_equal(np.isnan(self.cells(f"{self.raster(band)}|nodata=4")), band == 4)

    def test_near_infrared_that_is_tagged_as_alpha_is_a_band(self):
        image = noise(0, 200, "uint8", 4)
        assert_array_equal(self.cells(self.raster(image, "", "", "", ALPHA)), image)

    def test_a_true_alpha_band_is_a_mask(self):
        image = noise(30, 200, "uint8", 4)
        image[3] = 255
        image[3, :9] = 0
        image[3, 9] = 128
        path = self.raster(image, "", "", "", ALPHA)
        assert_array_equal(np.isnan(self.cells(path)), [image[3] == 0] * 3)
        assert len(self.cells(f"{path}|alpha=band")) == 4

    def test_each_band_has_its_own_scale_and_name(self):
        image = noise(300, 3000, "uint16", 2)
        path = self.raster(
            image,
            "<Description>red</Description><Scale>0.0001</Scale><Offset>-0.1</Offset>",
            "<Scale>0.5</Scale>",
        )
        assert_allclose(self.cells(path), [image[0] * 1e-4 - 0.1, image[1] * 0.5], atol=1e-7)
        assert [band.name for band in self.backend.open(path, "").bands] == ["red", ""]

    def test_classes_are_named_by_any_kind_of_table(self):
        codes = noise(1, 3, "uint8")
        words = ("", "water", "forest")
        categories = "".join(f"<Category>{word}</Category>" for word in words)
        by_value = [("Count", 0, 1), ("Value", 0, 0), ("Note", 2, 0), ("Class_name", 2, 0)]
        by_range = [("From", 0, 3), ("To", 0, 4), ("Type", 2, 2)]
        for facts in (
            f"<CategoryNames>{categories}</CategoryNames>",
            attribute_table(by_value, [(9, 2, "a", "forest"), (5, 1, "b", "water")]),
            attribute_table(by_range, [(1, 1, "water"), (2, 2, "forest")]),
            attribute_table([("Class", 2, 0)], [["water"], ["forest"]], 'Row0Min="1" BinSize="1"'),
        ):
            assert self.names(self.raster(codes, facts)) == {1: "water", 2: "forest"}

    def test_reading_leaves_no_file_in_the_working_folder(self):
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        with contextlib.chdir(elsewhere):
            assert self.names(self.raster(noise(1, 3, "uint8"))) is None
        assert not list(elsewhere.iterdir())

    def test_a_palette_means_codes_but_a_ramp_does_not(self):
        band = noise(0, 3, "uint8")
        palette = colour_table([(0, 0, 255), (0, 99, 0), (170, 110, 40)])
        ramp = colour_table([(n, n, n) for n in range(256)])
        assert self.names(self.raster(band, palette)) == {}
        assert self.names(self.raster(band, ramp)) is None
        assert self.names(self.raster(band)) is None

    def test_control_points_place_a_raster_unless_they_bend_it(self):
        band = noise(1, 9, "uint8")
        grid = self.backend.open(self.raster(band, place=control_points()), "").grid
        assert grid.transform == (10, 0, WEST, 0, -10, SOUTH)
        assert self.backend.transformer(grid.crs, CRS) is None
        with self.assertRaisesRegex(self.InputError, "control points that bend.*gdalwarp"):
            self.backend.open(self.raster(band, place=control_points(bend=40)), "")

    def test_an_envi_header_opens_its_data_and_lists_its_bad_bands(self):
        image = noise(300, 3000, "uint16", 3)
        image.tofile(self.folder / "cube.bsq")
        (self.folder / "cube.hdr").write_text(
            "ENVI\nsamples = 40\nlines = 40\nbands = 3\ndata type = 12\ninterleave = bsq\n"
            "byte order = 0\nband names = {blue, vapour, red}\nbbl = {1, 0, 1}\n"
        )
        bands = self.backend.open(self.folder / "cube.hdr", "").bands
        assert [band.name for band in bands if not band.bad] == ["blue", "red"]
        assert_array_equal(self.cells(self.folder / "cube.hdr"), image)

    def test_a_variable_of_a_netcdf_file(self):
        image = noise(1, 9, "float32", 2)
        path = self.folder / "two.nc"
        self.translate(self.raster(image), path, "netCDF")
        assert_array_equal(self.cells(f"{path}|layername=band2"), image[1:])
        with self.assertRaisesRegex(self.InputError, r"Band1, Band2.*\|layername="):
            self.backend.open(path, "")

    def test_rasters_in_a_geopackage(self):
        heights = noise(1, 9, "float32", 2)
        path = self.folder / "town.gpkg"
        self.translate(self.raster(heights[:1]), path, "GPKG", RASTER_TABLE="dem")
        assert_array_equal(self.cells(path), heights[:1])
        more = {"RASTER_TABLE": "roofs", "APPEND_SUBDATASET": "YES"}
        self.translate(self.raster(heights[1:]), path, "GPKG", **more)
        assert_array_equal(self.cells(f"{path}|layername=roofs"), heights[1:])

    def test_a_raster_in_an_archive(self):
        band = noise(1, 9, "uint8")
        self.translate(self.raster(band), self.folder / "dem.tif", "GTiff")
        with zipfile.ZipFile(self.folder / "download.zip", "w") as archive:
            archive.write(self.folder / "dem.tif", "data/dem.tif")
        assert_array_equal(self.cells(self.folder / "download.zip"), band)
