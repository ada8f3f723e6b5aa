"""Rules read back as they were written, whatever their names and values hold."""

import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

AWKWARD = [
    *(
        "true",
        "TRUE",
        "False",
        "1",
        "1.0",
        "007",
        "1e3",
        "-",
        "nan",
        "inf",
        "AND",
        "or",
        "in",
        "THEN",
    ),
    *("IF x", "a, b", "{a}", "[a]", "(a)", "a ≤ 3", "x > 2", "a=b", "#1", 'say "hi"', "it's"),
    *("back\\slash", "two\nlines", "tab\tbed", "1. first", "5 m", "50%", "é ü 森", "CF 0.5"),
]


@pytest.mark.parametrize("seed", range(40))
def test_the_text_of_rules_reads_back(seed, tmp_path):
    random = np.random.default_rng(seed)
    words = random.choice(AWKWARD, 10, replace=False).tolist()
    kinds = random.integers(0, 4, 200)
    heights = random.normal(0, 10.0 ** random.integers(-7, 9), 200)
    frame = pd.DataFrame({words[0]: np.array(words[2:6])[kinds], words[1]: heights})
    frame["target"] = np.array(words[6:])[(kinds // 2) * 2 + (heights > 0)]
    model = gr.fit(frame, "target", words[:2])
    assert set(model.reduct) == set(words[:2])
    path = tmp_path / "rules.txt"
    path.write_text(str(model.rules), "utf-8")
    assert gr.recount(model, path, frame).rules == model.rules


def test_true_beside_other_words_is_a_category(tmp_path):
    path = tmp_path / "rules.txt"
    path.write_text("IF wet = true THEN marsh\nIF wet = sometimes THEN meadow\n")
    assert gr.infer(path, {"wet": "true"}).decision == "marsh"
    assert gr.infer(path, {"wet": "sometimes"}).decision == "meadow"
