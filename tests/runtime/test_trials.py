import os

import numpy as np
import pytest
from pyspark import TaskContext

from annocomb.runtime.fingerprint import fingerprint
from annocomb.runtime.output import staged_output
from annocomb.runtime.trials import TrialRunner


@pytest.fixture
def run(tmp_path, spark):
    def multiply(data, trial):
        return {"product": data * trial, "task": np.array(TaskContext.get().partitionId())}

    def run(trials, data=2**60 + 1):
        with staged_output(str(tmp_path / "out"), [], True, {}) as folder:
            runner = TrialRunner(folder, str(tmp_path / "out"))
            return runner.run(multiply, trials, prepare=lambda: np.array([data]), depends_on=data, cost=float)

    return run


def test_each_distinct_trial_is_one_task_and_the_longest_is_first(run, tmp_path):
    outcomes = run([1, 3, 2, 3])
    assert [outcome["product"].item() for outcome in outcomes] == [(2**60 + 1) * n for n in (1, 3, 2, 3)]
    assert [outcome["task"] for outcome in outcomes] == [2, 0, 1, 0]
    assert os.listdir(tmp_path) == ["out"]


def test_finished_trials_are_reused_until_the_data_changes(run, capsys):
    run([1, 2], data=5)
    run([1, 2, 3], data=5)
    assert "1 to run, 2 kept" in capsys.readouterr().err
    assert run([1], data=7)[0]["product"] == 7


def test_fingerprints_tell_near_values_apart():
    values = [1, 1.0, "1", (1,), [1, 1], ("ab", "c"), ("a", "bc"), np.ones(2), np.ones((1, 2)), {"a": 1}, None]
    assert len({fingerprint(value) for value in values}) == len(values)
