"""Rules as SQL."""

from geo_rough.core.column import Column
from geo_rough.core.predict.classifier import Classifier

from ..core.tables import classes_by_sql, landscape, learn


def test_sql_gives_the_class_of_every_full_match():
    table = landscape(2)
    rules = learn(table).rules
    labels = classes_by_sql(rules, table)
    codes = Classifier(rules, partial=False).predict(table.columns)
    assert labels == Column(codes, rules.classes).to_list()
