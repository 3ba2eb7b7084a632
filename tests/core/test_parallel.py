import os
import time

import pytest

from phonate.core.parallel import Workers


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_task_that_kills_or_stalls_its_worker_costs_only_itself(jobs):
    def task(number):
        if number == 4:
            os._exit(1)
        time.sleep(600 if number == 9 else 0)
        return number

    results = list(Workers(jobs).map_guarded(task, range(14), timeout_s=8, on_loss=str))
    assert results == [0, 1, 2, 3, "crashed", 5, 6, 7, 8, "timed-out", 10, 11, 12, 13]


@pytest.mark.slow
def test_a_worker_that_grows_is_replaced_without_a_word(recwarn):
    def task(number):
        time.sleep(0.6)
        if number == 4:
            time.kept = b"x" * 400_000_000
        return os.getpid()

    assert len(set(Workers(2).map(task, range(14)))) > 2
    assert not recwarn.list
