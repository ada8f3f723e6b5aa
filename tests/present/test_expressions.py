"""Rules as SQL."""

import sqlite3

from geo_rough.core.column import Column
from geo_rough.core.predict.classifier import Classifier
from geo_rough.present.expressions import case_expression

from ..core.tables import landscape, learn


def test_sql_gives_the_class_of_every_full_match():
    table = landscape(2)
    rules = learn(table).rules
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (ndvi, road, soil)")
    columns = [column.to_list() for column in table.columns.values()]
    database.executemany("INSERT INTO t VALUES (?, ?, ?)", zip(*columns, strict=True))
    labels = [row[0] for row in database.execute(f"SELECT {case_expression(rules, 'sql')} FROM t")]
    database.close()
    codes = Classifier(rules, partial=False).predict(table.columns)
    assert labels == Column(codes, rules.classes).to_list()
