"""Rules as sentences."""

from geo_rough.core.rules.format import rule_text
from geo_rough.core.rules.rule import CategoryScale, Interval, NumericScale, OneOf, Rule, RuleSet

from ..tables import parse


def one_rule():
    conditions = Interval("ndvi", 0.42), Interval("road", 120, 480), OneOf("soil", ("clay", "loam"))
    scales = {
        "ndvi": NumericScale((0.42,), (0.5,), 0, 1),
        "road": NumericScale((120, 480), (0.2, 0.6), 0, 900, "m"),
        "soil": CategoryScale(("clay", "loam", "sand")),
    }
    return RuleSet(
        (Rule(1, conditions, (1,), (31, 412), (900, 800)),),
        ("crop", "forest"),
        scales,
        0.05,
        "cell",
    )


def test_a_rule_reads_as_a_sentence():
    rules = one_rule()
    assert rule_text(rules[0], rules) == (
        "IF ndvi > 0.42 AND 120 m < road ≤ 480 m AND soil in {clay, loam} "
        "THEN forest (CF 0.93, 412 cells)"
    )


def test_a_rule_and_its_conditions_print_without_their_rule_set():
    rule = one_rule()[0]
    assert repr(rule.conditions[1:]) == "(Interval(120 < road <= 480), OneOf(soil in {clay, loam}))"
    assert repr(rule) == (
        "Rule(1. IF ndvi > 0.42 AND 120 < road <= 480 AND soil in {clay, loam} "
        "THEN class 1, CF 0.93, support 412)"
    )


def test_a_slice_is_a_rule_set_of_the_same_class():
    class Special(RuleSet):
        pass

    written = parse("IF a > 1 THEN x\nIF a <= 0 THEN y\nIF b = u THEN y (CF 0.6)")
    rules = Special(written.rules, written.classes, written.scales, written.beta)
    assert type(rules[1:]) is Special
    assert repr(rules[1:]) == "2. IF a ≤ 0 THEN y (CF 1.00)\n3. IF b = u THEN y (CF 0.60)"
    assert rules[-1] is rules.rules[2]
    assert len(rules[:0].certain()) == 0
