import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from phonate.features import table_formats
from phonate.features.table_formats import Row, Table, write_csv, write_parquet


@pytest.mark.parametrize("write", [write_csv, write_parquet])
def test_every_float32_reads_back_the_same_and_nan_is_an_empty_cell(write, tmp_path, monkeypatch):
    monkeypatch.setattr(table_formats, "_GROUP_VALUES", 7 * 101)
    values = np.random.default_rng(0).integers(2**32, size=(30, 101), dtype=np.uint32).view(np.float32)
    values[~np.isfinite(values)] = values[3] = values[5, 0] = values[6, -1] = np.nan
    texts = [f'null, "{row}"\né' for row in range(len(values))]
    rows = (Row([text], numbers) for text, numbers in zip(texts, values, strict=True))
    with (tmp_path / "table").open("wb") as file:
        write(Table(["text"], [f"x{i}" for i in range(101)], rows, len(values)), file)
    if write is write_csv:
        written = pd.read_csv(file.name, keep_default_na=False, na_values="")
    else:
        written = pd.read_parquet(file.name, dtype_backend="pyarrow")
    assert written.pop("text").tolist() == texts
    np.testing.assert_array_equal(written.isna(), np.isnan(values))
    np.testing.assert_array_equal(written.to_numpy(np.float32, na_value=np.nan), values)


def test_naming_the_columns_of_both_papers_loads_no_slow_library():
    script = (
        "import sys, phonate.workflows.features; from phonate.features.recipe import Recipe, feature_names;"
        "sets = [Recipe.plan(name, rate=8000, durations=[1]) for name in ('mfcc', 'gemaps', 'avec2013')];"
        "print(len(feature_names(sets)), *{'av', 'numba', 'pandas'} & set(sys.modules))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.split() == [str(100 * 13 + 62 + 2268)]
