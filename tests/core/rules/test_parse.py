"""Reading rules from their text."""

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.rules.compile import recounted
from geo_rough.core.rules.format import rules_text
from geo_rough.core.rules.parse import read_sentences
from geo_rough.errors import InputError

from ..tables import landscape, learn, parse, table_of


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("cut", [0, 0.1, 5, -2.7])
def test_every_comparison_is_exact_on_its_number(dtype, cut):
    on = dtype(cut)
    values = np.array([np.nextafter(on, dtype(-9)), on, np.nextafter(on, dtype(9))])
    for sign, expected in {"<": "100", "<=": "110", ">": "001", ">=": "011"}.items():
        rules = parse(f"if x {sign} {cut} then yes")
        classifier = Classifier(rules, partial=False)
        rule_ids = classifier.outcomes.rule[classifier.decide({"x": Column(values)})]
        assert "".join(map(str, rule_ids)) == expected
        assert parse(rules_text(rules)).rules == rules.rules


def test_printed_rules_read_back_whatever_their_names():
    words = [
        "trees and shrubs",
        "A AND B",
        "x, y",
        '"q"',
        "<5",
        "a THEN b",
        "it's",
        "1.50",
        "in (x)",
    ]
    labels = [words[n % 9] for n in range(90)]
    awkward = table_of(labels, **{"soil and rock = ?": labels[1:] + labels[:1]})
    for table in (awkward, landscape(0)):
        rules = learn(table).rules
        again = recounted(read_sentences(rules_text(rules)), table, rules)
        assert (again.rules, again.scales) == (rules.rules, rules.scales)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no rules"),
        ("# note\nroad < 5 gives town", "line 2: .* not of the form"),
        ("IF road near THEN town", "cannot read the condition 'road near'"),
        ("IF road <= 2,5 THEN town", "cannot read the condition"),
        ("IF a = 1 OR b = 2 THEN x", "no OR"),
        ("IF a > 5 AND a < 2 THEN x", "no value of 'a' meets"),
        ("IF a > 5 m THEN x\nIF a < 2 km THEN y", "line 2: 'a' is in m"),
        ("IF a > 5 THEN x\nIF a = low THEN y", "'a' is a quantity"),
        ("IF a > 5 THEN x (CF 80)", "at most 1"),
    ],
)
def test_a_rule_that_cannot_be_read_says_why(text, problem):
    with pytest.raises(InputError, match=problem):
        parse(text)


def test_words_after_the_cf_are_not_taken_for_a_class():
    with pytest.raises(InputError, match="line 1: end the rule with its CF"):
        read_sentences("IF slope < 2 THEN marsh (CF 0.9) check this")
