import os
import signal
import subprocess
import sys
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


def test_a_worker_ends_with_a_parent_whose_id_it_keeps_as_on_windows():
    worker_code = (
        "import os, sys; from phonate.core import parallel; os.getppid = lambda: int(sys.argv[1]); "
        "parallel._end_with_parent(); print('watching', flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], **pipes) as parent,
        subprocess.Popen([sys.executable, "-c", worker_code, str(parent.pid)], **pipes) as worker,
    ):
        assert (worker.stdout.readline(), worker.poll()) == ("watching\n", None)
        parent.communicate()
        assert worker.wait(60) == 1


@pytest.mark.slow
def test_workers_leave_ctrl_c_to_their_parent():
    assert set(Workers(2).map(signal.getsignal, [signal.SIGINT] * 4)) == {signal.SIG_IGN}
