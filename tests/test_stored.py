"""What version 0.1.0 stored must open, and score the same, in every later one. Never regenerate these files.

The models come from `phonate simulate --people 30 --effect 2 --seconds 2 --rate 16000`, and the voices from two more
simulated people.
"""

import json
from pathlib import Path

import pytest

import phonate
from phonate.evaluation.stored import read_results
from phonate.report.study import write_report

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
ANSWERS = json.loads((FORMAT_1 / "answers.json").read_text())


@pytest.mark.parametrize("method", ANSWERS)
def test_a_stored_model_gives_its_answers(method):
    model = phonate.load_model(FORMAT_1 / f"{method}.phonate")
    # Processors round differently, which can tip one of auto's trees or AVEC's counts.
    tolerance = 0.01 if method == "auto" else 0.0002
    for voice, (result, score) in ANSWERS[method].items():
        answer = model.screen(FORMAT_1 / voice, severity=5)
        assert (answer.result, answer.score) == (result, pytest.approx(score, abs=tolerance))


def without_new_keys(read, stored):
    if isinstance(stored, dict):
        return {key: without_new_keys(read[key], value) for key, value in stored.items()}
    if isinstance(stored, list):
        return [without_new_keys(*pair) for pair in zip(read, stored, strict=True)]
    return read


def test_stored_results_still_make_their_report(tmp_path):
    results = json.loads((FORMAT_1 / "results.json").read_text())
    assert without_new_keys(read_results(results).to_json(), results) == results
    write_report(read_results(results), tmp_path)
    assert f"AUC {results['methods']['auto']['auc']['value']:.2f}" in (tmp_path / "report.html").read_text(
        "utf-8"
    )
