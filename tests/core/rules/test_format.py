"""Rules as sentences."""

from geo_rough.core.rules.format import rule_text
from geo_rough.core.rules.rule import CategoryScale, Interval, NumericScale, OneOf, Rule, RuleSet


def test_a_rule_reads_as_a_sentence():
    conditions = Interval("ndvi", 0.42), Interval("road", 120, 480), OneOf("soil", ("clay", "loam"))
    scales = {
        "ndvi": NumericScale((0.42,), (0.5,), 0, 1),
        "road": NumericScale((120, 480), (0.2, 0.6), 0, 900, "m"),
        "soil": CategoryScale(("clay", "loam", "sand")),
    }
    rules = RuleSet(
        (Rule(1, conditions, (1,), (31, 412), (900, 800)),),
        ("crop", "forest"),
        scales,
        0.05,
        "cell",
    )
    assert rule_text(rules[0], rules) == (
        "IF ndvi > 0.42 AND 120 m < road ≤ 480 m AND soil in {clay, loam} "
        "THEN forest (CF 0.93, 412 cells)"
    )
