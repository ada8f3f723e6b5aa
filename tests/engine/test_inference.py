import itertools

import numpy as np
import pytest

from geo_rough.core import rule_tree
from geo_rough.core.classifier import Classifier
from geo_rough.core.columns import Column
from geo_rough.core.induction import induce
from geo_rough.core.inference import Reasoner
from geo_rough.core.reading import read_sentences
from geo_rough.core.rule_tree import RuleTree
from geo_rough.core.rules import OneOf
from geo_rough.core.text import rules_text
from geo_rough.core.written import recounted, rule_base
from geo_rough.errors import InputError, LimitError

from .tables import landscape, table_of


def parse(text):
    return rule_base(read_sentences(text))


PAPER = parse("""
R1: IF attr4 = 8600 AND attr8 = 177 AND attr1 = 152 THEN class = 2
R2: IF attr4 = 8600 AND attr1 = 151 THEN class = 2
R3: IF attr4 = 8600 AND attr7 = 30 THEN class = 2
""")


@pytest.mark.parametrize("search", ["exact", "ahc", "mahc"])
def test_the_papers_first_rule_fires_as_uncertain(search):
    answer = Reasoner(PAPER, search)({"attr4": 8600, "attr7": 40, "attr1": "152"})
    assert (answer.decision, answer.rule.id, answer.uncertain, answer.cf) == (2, 1, True, None)
    assert [c.attribute for c in answer.met] == ["attr4", "attr1"] and not answer.failed
    assert answer.measure_next == ("attr8",) == tuple(c.attribute for c in answer.unknown)


def premise(text):
    return [OneOf(word[0], (int(word[1]),)) for word in text.split()]


@pytest.mark.parametrize(
    ("weight", "k", "other"), [(1, 2, 3), (0, 4, 3), (0.75, 2.5, 3), (0.25, 3.5, 3)]
)
def test_the_papers_coverages(weight, k, other):
    for texts, wanted in [(("A1 B1", "A1 B1", "A2 C1"), k), (("A2 B1", "A2 B1", "B1 C1"), other)]:
        tree = RuleTree([premise(text) for text in texts])
        met = np.array([c in premise("A2 C1") for c in tree.conditions])
        known = np.array([c.attribute in "AC" for c in tree.conditions])
        assert tree.coverage(tree.roots, met, known, weight) == [wanted]


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_clusters_are_those_of_the_plain_algorithm(linkage):
    apart = np.random.RandomState(0).rand(14, 14)
    apart += apart.T
    link = {"single": np.min, "complete": np.max, "average": np.mean}[linkage]
    clusters, wanted = [frozenset([n]) for n in range(14)], set()
    while len(clusters) > 1:
        pairs = itertools.combinations(clusters, 2)
        a, b = min(pairs, key=lambda p: link(apart[np.ix_(*map(list, p))]))
        clusters = [each for each in clusters if each not in (a, b)] + [a | b]
        wanted.add(a | b)
    slots, found = [frozenset([n]) for n in range(14)], set()
    for one, other, _ in rule_tree._merges(apart.copy(), linkage, 0):
        slots[one] |= slots[other]
        found.add(slots[one])
    assert found == wanted


def test_mending_keeps_tied_rules_from_chaining():
    alike = [[OneOf("a", (0,)), OneOf("b", (n,))] for n in range(64)]
    assert (RuleTree(alike, mended=False).depth, RuleTree(alike).depth) == (63, 6)


def test_a_forest_keeps_unlike_rules_apart():
    texts = ("A1 B1", "A1 B2", "C1 D1", "C1 D2")
    assert len(RuleTree([premise(text) for text in texts], forest=True).roots) == 2


def test_a_tree_has_a_limit():
    with pytest.raises(LimitError, match="use the exact search"):
        RuleTree([premise("A1")] * 5001)


def test_whole_facts_give_what_classifying_gives():
    rules, rows = induce(landscape(0))[1], landscape(1, 150)
    classifier, reasoner = Classifier(rules), Reasoner(rules)
    outcome = classifier(classifier.bins(rows.columns))
    values = {name: rows.columns[name].to_list() for name in rules.scales}
    for row in range(len(rows)):
        if None not in (facts := {name: column[row] for name, column in values.items()}).values():
            answer = reasoner(facts)
            assert answer.rule.id == classifier.outcomes.rule[outcome[row]]
            assert answer.region == classifier.outcomes.region_names[outcome[row]]


def test_what_could_overturn_a_match_is_worth_measuring():
    reasoner = Reasoner(parse("IF wet = true THEN marsh\nIF road <= 9 THEN town (CF 0.7)"))
    answer = reasoner({"Road": "5"})
    assert (answer.decision, answer.cf, answer.region) == ("town", 0.7, "boundary")
    assert answer.measure_next == ("wet",) and not answer.uncertain
    assert reasoner({}).decision is None and reasoner({"wet": "True"}).region == "positive"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("cut", [0, 0.1, 5, -2.7])
def test_every_comparison_is_exact_on_its_number(dtype, cut):
    on = dtype(cut)
    values = np.array([np.nextafter(on, dtype(-9)), on, np.nextafter(on, dtype(9))])
    for sign, wanted in {"<": "100", "<=": "110", ">": "001", ">=": "011"}.items():
        rules = parse(f"if x {sign} {cut} then yes")
        classifier = Classifier(rules, partial=False)
        found = classifier.outcomes.rule[classifier(classifier.bins({"x": Column(values)}))]
        assert "".join(map(str, found)) == wanted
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
    table = table_of(labels, **{"soil and rock = ?": labels[1:] + labels[:1]})
    for each in (table, landscape(0)):
        rules = induce(each)[1]
        again = recounted(read_sentences(rules_text(rules)), each, rules)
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
