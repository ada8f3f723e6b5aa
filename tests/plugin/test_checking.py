"""Assessment, and rules that travel."""

import bisect
import json
import random
from pathlib import Path

from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsVectorLayer,
)

from .harness import (
    LAND_COVER,
    PARCEL_OPTIONS,
    PARCELS,
    Case,
    command,
    drawn_as,
    rules_in,
    sample,
    values,
)

HEIGHT = 'höhe "m"'
SOIL = "l'été"
SOILS = ("l'argile", 'tourbe "é"', "a\\b [% 1 %]")
USES = ("d'abord", 'zwei "ü" <&>', "%3")


def awkward_plots(seed, gaps=0.0):
    """Return plots with awkward names, whose heights are halves so that some lie on the cuts."""
    fields = "field=h:double&field=s:string&field=use:string&field=rain:int&field=snow:int"
    layer = QgsVectorLayer(f"Point?crs=EPSG:32633&{fields}", "plots", "memory")
    layer.dataProvider().renameAttributes({0: HEIGHT, 1: SOIL})
    layer.updateFields()
    draw = random.Random(seed)
    soil_merits = dict(zip(SOILS, (9, 0, -6), strict=True))
    features = []
    for number in range(700):
        height = draw.randrange(60) / 2
        soil = draw.choice(SOILS)
        merit = height + soil_merits[soil] + draw.gauss(0, 3)
        use = USES[bisect.bisect_left((10, 22), merit)]
        known = [None if draw.random() < gaps else value for value in (height, soil)]
        feature = QgsFeature(layer.fields())
        feature.setAttributes([*known, use, number % 11, number % 7])
        feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(500_000 + number, 5_200_000)))
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    return layer


class Exports(Case):
    def check(self, settings, added=""):
        """Assert that the exported expression gives our classes. Return the plots and rules."""
        model = self.path("model.json")
        plots = awkward_plots(1, 0.08)
        self.run_algorithm(
            "learnrules", {"TRAINING": awkward_plots(0), "TARGET": "use", "MODEL": model} | settings
        )
        if added:
            text = self.path("rules.txt")
            self.run_algorithm("exportrules", {"MODEL": model, "TEXT": text})
            Path(text).write_text(Path(text).read_text("utf-8") + added, "utf-8")
            edit = {"MODEL": model, "TEXT": text, "TRAINING": awkward_plots(0)}
            edited = self.path("edited.json")
            self.run_algorithm("recountrules", edit | {"OUTPUT": edited})
            Path(edited).replace(model)
        cuts = json.loads(Path(model).read_text("utf-8"))["scales"][HEIGHT]["cuts"]
        assert set(cuts) & set(values(plots, HEIGHT))
        applied = self.run_algorithm(
            "applytofeatures", {"MODEL": model, "INPUT": plots, "PARTIAL": False}
        )
        classes = values(self.layer(applied["OUTPUT"]), "gr_class")
        rules = values(self.layer(applied["OUTPUT"]), "gr_rule")
        assert set(classes) == {*USES, None}
        self.run_algorithm("exportrules", {"MODEL": model, "EXPRESSION": self.path("e.txt")})
        expression = QgsExpression(Path("e.txt").read_text("utf-8"))
        context = QgsExpressionContext()
        for feature, label in zip(plots.getFeatures(), classes, strict=True):
            context.setFeature(feature)
            assert (expression.evaluate(context) or None) == label
        return plots, rules

    def test_the_expression_and_the_style_give_our_class(self):
        self.check_style(*self.check({}))

    def test_they_do_so_for_a_list(self):
        self.check_style(*self.check({"METHOD": 0}))

    def test_they_do_so_with_a_difference_and_a_rule_that_overrides(self):
        added = "IF nd(rain, snow) > 0.25 AND rain <= 6 THEN %3 (overrides)\n"
        plots, rules = self.check({}, added)
        assert max(filter(None, rules)) == len(rules_in(self.path("model.json")))
        self.check_style(plots, rules)

    def check_style(self, plots, rules):
        style = {"MODEL": self.path("model.json"), "GEOMETRY": 2, "STYLE": self.path("s.qml")}
        self.run_algorithm("exportrules", style | {"TEXT": self.path("s.txt")})
        assert plots.loadNamedStyle(style["STYLE"])[1]
        legend = [line.strip() for line in Path("s.txt").read_text("utf-8").splitlines()]
        assert drawn_as(plots) == [
            [legend[rule - 1] if rule else "no rule matches"] for rule in rules
        ]

    def test_the_expression_does_so_for_ordered_classes(self):
        self.check({"ORDER": ",".join(USES), "GAIN": HEIGHT})

    def test_edited_rules_are_recounted(self):
        model = self.path("model.json")
        text = self.path("rules.txt")
        self.run_algorithm("learnrules", PARCELS | {"MODEL": model})
        self.run_algorithm("exportrules", {"MODEL": model, "TEXT": text})
        lines = Path(text).read_text("utf-8").splitlines()
        Path(text).write_text("\n".join(["IF roads <= 33 THEN built", *lines[:4]]), "utf-8")
        self.run_algorithm(
            "recountrules", {"MODEL": model, "TEXT": text, "OUTPUT": self.path("a.json")}
        )
        command("recount", model, text, "-o", "b.json")
        assert rules_in("a.json") == rules_in("b.json")
        assert len(rules_in("a.json")) == 5


class Assessing(Case):
    def test_cross_validation_is_the_commands(self):
        results = self.run_algorithm("assesstraining", PARCELS | {"REPORT": self.path("r.html")})
        expected = json.loads(command("assess", *PARCEL_OPTIONS, "--json"))
        assert results["OVERALL_ACCURACY"] == expected["overall_accuracy"]
        assert results["KAPPA"] == expected["kappa"]
        assert f"{expected['overall_accuracy']:.1%}" in Path("r.html").read_text("utf-8")

    def test_a_map_is_reported_checked_and_explained(self):
        files = {
            "OUTPUT": self.path("m.tif"),
            "MODEL": self.path("m.json"),
            "REPORT": self.path("r.html"),
        }
        self.run_algorithm("classifyraster", LAND_COVER | files)
        assert Path("r.html").read_text("utf-8").count("data:image/png") == 3
        reference = {"REFERENCE": sample("parcels.gpkg"), "TARGET": "land_use"}
        expected = command(
            "assess", "m.tif", "--reference", reference["REFERENCE"], "--target=land_use", "--json"
        )
        for subject in ({"MAP": files["OUTPUT"]}, {"MODEL": files["MODEL"]}):
            results = self.run_algorithm("assessmap", subject | reference)
            assert results["OVERALL_ACCURACY"] == json.loads(expected)["overall_accuracy"] > 0.6
        place = {"MODEL": files["MODEL"], "POINT": "15.02,46.97 [EPSG:4326]"}
        expected = command("why", "m.json", "--at=15.02,46.97", "--crs=EPSG:4326")
        assert self.run_algorithm("whyhere", place)["EXPLANATION"] == expected.strip()
