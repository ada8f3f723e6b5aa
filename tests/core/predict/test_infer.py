import itertools

import numpy as np
import pytest

from geo_rough.core.predict import rule_tree
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.predict.infer import Reasoner
from geo_rough.core.predict.rule_tree import RuleTree
from geo_rough.core.rules.rule import OneOf
from geo_rough.errors import LimitError

from ..tables import landscape, learn, parse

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
    for texts, expected in [(("A1 B1", "A1 B1", "A2 C1"), k), (("A2 B1", "A2 B1", "B1 C1"), other)]:
        tree = RuleTree([premise(text) for text in texts])
        met = np.array([c in premise("A2 C1") for c in tree.conditions])
        known = np.array([c.attribute in "AC" for c in tree.conditions])
        assert tree.coverage(tree.roots, met, known, weight) == [expected]


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_clusters_are_those_of_the_plain_algorithm(linkage):
    apart = np.random.RandomState(0).rand(14, 14)
    apart += apart.T
    link = {"single": np.min, "complete": np.max, "average": np.mean}[linkage]
    clusters = [frozenset([n]) for n in range(14)]
    expected = set()
    while len(clusters) > 1:
        pairs = itertools.combinations(clusters, 2)
        a, b = min(pairs, key=lambda p: link(apart[np.ix_(*map(list, p))]))
        clusters = [cluster for cluster in clusters if cluster not in (a, b)] + [a | b]
        expected.add(a | b)
    slots = [frozenset([n]) for n in range(14)]
    merged = set()
    for one, other, _ in rule_tree._merges(apart.copy(), linkage, 0):
        slots[one] |= slots[other]
        merged.add(slots[one])
    assert merged == expected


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
    rules = learn(landscape(0)).rules
    rows = landscape(1, 150)
    classifier = Classifier(rules)
    reasoner = Reasoner(rules)
    outcome = classifier.decide(rows.columns)
    values = {name: rows.columns[name].to_list() for name in rules.scales}
    for row in range(len(rows)):
        facts = {name: column[row] for name, column in values.items()}
        if None not in facts.values():
            answer = reasoner(facts)
            assert answer.rule.id == classifier.outcomes.rule[outcome[row]]
            assert answer.region == classifier.outcomes.region_names[outcome[row]]


def test_what_could_overturn_a_match_is_worth_measuring():
    reasoner = Reasoner(parse("IF wet = true THEN marsh\nIF road <= 9 THEN town (CF 0.7)"))
    answer = reasoner({"Road": "5"})
    assert (answer.decision, answer.cf, answer.region) == ("town", 0.7, "boundary")
    assert answer.measure_next == ("wet",) and not answer.uncertain
    assert reasoner({}).decision is None and reasoner({"wet": "True"}).region == "positive"


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"road": 5}, "Answer('town' by rule 2, boundary, CF 0.70, measure wet next)"),
        ({"wet": True}, "Answer('marsh' by rule 1, positive, CF 1.00)"),
        ({}, "Answer(unclassified, measure wet next)"),
    ],
)
def test_an_answer_prints_on_one_line(facts, expected):
    reasoner = Reasoner(parse("IF wet = true THEN marsh\nIF road <= 9 THEN town (CF 0.7)"))
    assert repr(reasoner(facts)) == expected
