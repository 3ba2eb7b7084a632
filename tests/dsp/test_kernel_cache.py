"""The cache's promises, each tried with real processes on a small package of kernels."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

CALLEE = """
from phonate.dsp.jit import formula
from toy.constants import GAIN

@formula
def scaled(x):
    return GAIN * x + 1
"""
CALLER = """
from phonate.dsp.jit import kernel
from phonate.dsp.lanes import highest_lane, load
from toy.callee import scaled

@kernel
def pick(values, i):
    return scaled(values[i])

@kernel
def highest(values):
    return highest_lane(load(values, 0))
"""
# The slices are views, so reading past them is harmless when bounds are not checked.
PICK = "print(caller.pick(np.arange(32.0)[:8], 3), len(caller.pick.stats.cache_hits))"
NOTICE = "Compiling the signal kernels"


class Toy:
    def __init__(self, root):
        self.root, self.package, self.user_cache = root, root / "toy", root / "home"
        self.package.mkdir()
        for name, source in {"constants": "GAIN = 2", "callee": CALLEE, "caller": CALLER}.items():
            self.write(name, source)

    def write(self, name, source):
        (self.package / f"{name}.py").write_text(source)

    def start(self, code, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment |= {"HOME": str(self.user_cache), "XDG_CACHE_HOME": str(self.user_cache), **variables}
        command = [sys.executable, "-B", "-c", f"import numpy as np; from toy import caller; {code}"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(command, cwd=self.root, env=environment, text=True, **pipes)

    def run(self, code=PICK, **variables):
        out, errors = self.start(code, **variables).communicate(timeout=120)
        return out.strip(), errors


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def test_the_first_run_says_so_once_and_the_second_loads(toy):
    out, errors = toy.run(f"caller.highest(np.ones(16)); {PICK}")
    assert (out, errors.count(NOTICE)) == ("7.0 0", 1)
    assert toy.run() == ("7.0 1", "")


def test_only_changes_that_reach_a_kernel_recompile_it(toy):
    toy.run()
    toy.write("callee", f"# A comment\nUNRELATED = 1\n{CALLEE}")
    assert toy.run()[0] == "7.0 1"
    toy.write("callee", CALLEE.replace("+ 1", "+ 2"))
    assert toy.run()[0] == "8.0 0"
    toy.write("constants", "GAIN = 5")
    assert toy.run()[0] == "17.0 0"


@pytest.mark.parametrize("overrun", ["caller.pick(np.ones(32)[:8], 9)", "caller.highest(np.ones(32)[:15])"])
def test_bounds_checking_has_its_own_code(toy, overrun):
    assert "IndexError" not in toy.run(overrun)[1]
    assert "IndexError" in toy.run(overrun, NUMBA_BOUNDSCHECK="1")[1]
    assert toy.run(overrun)[1] == ""


def test_workers_that_start_cold_together_agree_and_one_speaks(toy):
    kinds = ["float64", "float32", "int64", "float64"]
    code = "print(int(caller.pick(np.arange(8, dtype='{}'), 3)), flush=True); input()"
    workers = [toy.start(code.format(kind)) for kind in kinds]
    assert [worker.stdout.readline() for worker in workers] == ["7\n"] * len(kinds)
    assert sum(worker.communicate("\n", timeout=120)[1].count(NOTICE) for worker in workers) == 1
    every_kind = f"print([int(caller.pick(np.arange(8, dtype=kind), 3)) for kind in {kinds}])"
    assert toy.run(every_kind) == ("[7, 7, 7, 7]", "")


def test_a_damaged_file_is_replaced(toy):
    toy.run()
    (file,) = toy.package.rglob("*.kernel")
    file.write_bytes(file.read_bytes()[:-100] + bytes(100))
    assert toy.run()[0] == "7.0 0"
    assert toy.run()[0] == "7.0 1"


def test_a_read_only_install_caches_in_the_users_folder(toy):
    (toy.package / "__pycache__").touch()  # a file in the folder's place stops root too
    assert toy.run()[0] == "7.0 0"
    assert toy.run() == ("7.0 1", "")
    assert list(toy.user_cache.rglob("*.kernel"))


def test_with_nowhere_to_write_kernels_still_run(toy):
    (toy.package / "__pycache__").touch()
    toy.user_cache.touch()
    out, errors = toy.run()
    assert out == "7.0 0"
    assert "NUMBA_CACHE_DIR" in errors
