"""Whether a model that takes a severity score made any use of the voice."""

import numpy as np

_FLOAT32_ROUNDING = 1e-5


def by_severity_alone(margins: np.ndarray, severity: np.ndarray) -> bool:
    """Outside its band, a severity rule's margin is a straight line in the score. Any two rows lie on one."""
    line = np.column_stack([np.ones(len(severity)), severity])
    left = margins - line @ np.linalg.lstsq(line, margins, rcond=None)[0]
    return len(margins) > 2 and bool(np.abs(left).max() <= _FLOAT32_ROUNDING * np.abs(margins).max())
