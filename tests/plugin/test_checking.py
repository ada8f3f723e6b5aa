"""Assessment, and rules that travel."""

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

HEIGHT, SOIL = 'höhe "m"', "l'été"
SOILS, USES = ("l'argile", 'tourbe "é"', "a\\b [% 1 %]"), ("d'abord", 'zwei "ü" <&>', "%3")


def awkward_plots(seed, gaps=0.0):
    """Heights in halves, so that some lie on the cuts."""
    layer = QgsVectorLayer(
        "Point?crs=EPSG:32633&field=h:double&field=s:string&field=use:string", "plots", "memory"
    )
    layer.dataProvider().renameAttributes({0: HEIGHT, 1: SOIL})
    layer.updateFields()
    draw, features = random.Random(seed), []
    for number in range(700):
        height, soil = draw.randrange(60) / 2, draw.choice(SOILS)
        merit = height + 9 * (soil == SOILS[0]) - 6 * (soil == SOILS[2]) + draw.gauss(0, 3)
        known = [None if draw.random() < gaps else each for each in (height, soil)]
        features.append(QgsFeature(layer.fields()))
        features[-1].setAttributes([*known, USES[(merit > 10) + (merit > 22)]])
        features[-1].setGeometry(QgsGeometry.fromPointXY(QgsPointXY(500_000 + number, 5_200_000)))
    layer.dataProvider().addFeatures(features)
    return layer


class Exports(Case):
    def check(self, settings):
        model, plots = self.path("model.json"), awkward_plots(1, 0.08)
        self.run_algorithm(
            "learnrules", {"TRAINING": awkward_plots(0), "TARGET": "use", "MODEL": model} | settings
        )
        cuts = json.loads(Path(model).read_text("utf-8"))["scales"][HEIGHT]["cuts"]
        assert set(cuts) & set(values(plots, HEIGHT))
        applied = self.run_algorithm(
            "applytofeatures", {"MODEL": model, "INPUT": plots, "PARTIAL": False}
        )
        wanted, rules = (values(self.layer(applied["OUTPUT"]), f) for f in ("gr_class", "gr_rule"))
        assert set(wanted) == {*USES, None}
        self.run_algorithm("exportrules", {"MODEL": model, "EXPRESSION": self.path("e.txt")})
        expression, context = (
            QgsExpression(Path("e.txt").read_text("utf-8")),
            QgsExpressionContext(),
        )
        for feature, label in zip(plots.getFeatures(), wanted, strict=True):
            context.setFeature(feature)
            assert (expression.evaluate(context) or None) == label
        return plots, rules

    def test_the_expression_and_the_style_give_our_class(self):
        plots, rules = self.check({})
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
        model, text = self.path("model.json"), self.path("rules.txt")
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
        wanted = json.loads(command("assess", *PARCEL_OPTIONS, "--json"))
        assert (results["OVERALL_ACCURACY"], results["KAPPA"]) == (
            wanted["overall_accuracy"],
            wanted["kappa"],
        )
        assert f"{wanted['overall_accuracy']:.1%}" in Path("r.html").read_text("utf-8")

    def test_a_map_is_reported_checked_and_explained(self):
        files = {
            key: self.path(name)
            for key, name in (("OUTPUT", "m.tif"), ("MODEL", "m.json"), ("REPORT", "r.html"))
        }
        self.run_algorithm("classifyraster", LAND_COVER | files)
        assert Path("r.html").read_text("utf-8").count("data:image/png") == 3
        reference = {"REFERENCE": sample("parcels.gpkg"), "TARGET": "land_use"}
        wanted = command(
            "assess", "m.tif", "--reference", reference["REFERENCE"], "--target=land_use", "--json"
        )
        for subject in ({"MAP": files["OUTPUT"]}, {"MODEL": files["MODEL"]}):
            results = self.run_algorithm("assessmap", subject | reference)
            assert results["OVERALL_ACCURACY"] == json.loads(wanted)["overall_accuracy"] > 0.6
        place = {"MODEL": files["MODEL"], "POINT": "15.02,46.97 [EPSG:4326]"}
        wanted = command("why", "m.json", "--at=15.02,46.97", "--crs=EPSG:4326")
        assert self.run_algorithm("whyhere", place)["EXPLANATION"] == wanted.strip()
