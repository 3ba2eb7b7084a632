"""What answers at once must not wait for the libraries that only the work needs."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
from phonate.cli.start import start
try:
    start()
finally:
    print("loaded:", *sorted({"sklearn", "scipy", "numba", "matplotlib"} & set(sys.modules)))
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["methods"], "mfcc-l1-svm"), (["study", "table.csv", "--target", "nope", "-o", "out"], "nope")],
)
def test_a_listing_or_a_mistake_loads_no_heavy_library(tmp_path, arguments, expected):
    (tmp_path / "table.csv").write_text("person,ill,jitter\na,1,0.5\nb,0,0.3\n")
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert expected in done.stdout + done.stderr
    assert done.stdout.endswith("loaded:\n")
