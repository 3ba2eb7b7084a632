"""The cheapest path through each frame's pitch candidates, with the costs that openSMILE uses."""

import numpy as np

from phonate.dsp.jit import formula, kernel

_VOICING_THRESHOLD = 0.7
_STAY_UNVOICED_COST = 1.0
_ONSET_COST = 10.0
_COST_PER_LOG_RATIO = 10.0
_EMPTY_SLOT_COST = 999.0


def cheapest_path(hertz: np.ndarray, voicing: np.ndarray, decision_lag: int) -> tuple[np.ndarray, int]:
    """Each frame's slot, or the number of slots for unvoiced, and how many frames were decided in time.

    The search runs as if live: a frame is decided once all surviving paths agree on it, or when it is
    `decision_lag` frames old. The frames left at the end follow the cheapest path.
    """
    hertz, voicing = hertz.astype(np.float64, order="C"), voicing.astype(np.float64)
    costs = np.empty((len(hertz), hertz.shape[1] + 1))
    costs[:, :-1] = -2 * np.log(np.clip(voicing, 0.01, 1)) + 8 * (voicing < _VOICING_THRESHOLD)
    costs[:, :-1] += _range_cost(hertz)
    costs[:, -1] = 8 * (voicing >= _VOICING_THRESHOLD).any(axis=1)
    path = np.empty(len(hertz), np.int64)
    decided = _viterbi(
        np.log(np.maximum(hertz, 1)), costs, decision_lag, np.empty(costs.shape, np.int8), path
    )
    return path, decided


def _range_cost(hertz: np.ndarray) -> np.ndarray:
    """A preference for the usual speaking range."""
    within = np.maximum(np.maximum(1 - hertz / 100, (hertz - 350) / 250), 0)
    return np.where(hertz < 600, within, 1.2) + (hertz == 0)


@kernel
def _viterbi(logs: np.ndarray, costs: np.ndarray, lag: int, origins: np.ndarray, path: np.ndarray) -> int:
    """Turn `costs` into running totals and fill `path`. `logs` holds log pitches, 0 in empty slots."""
    decided = 0
    for t in range(1, len(costs)):
        for state in range(costs.shape[1]):
            origins[t, state], total = _cheapest_move(logs, costs, t, state)
            costs[t, state] += total
        if t + 1 - decided >= lag:
            _trace_back(origins, t, _cheapest(costs[t]), decided, path)
            decided += 1
        else:
            agreed, state = _latest_agreement(origins, t, decided)
            if agreed >= decided:
                _trace_back(origins, agreed, state, decided, path)
                decided = agreed + 1
    last = len(costs) - 1
    _trace_back(origins, last, _cheapest(costs[last]), decided, path)
    return decided


@formula
def _cheapest_move(logs: np.ndarray, totals: np.ndarray, t: int, state: int) -> tuple[int, float]:
    unvoiced = logs.shape[1]
    best, least = 0, np.inf
    # The standard charges for a change of slope, but measures it against the previous slot's move,
    # not the previous frame's.
    earlier_move = 1.0 if t == 1 and state == 0 else 0.0
    for origin in range(unvoiced + 1):
        if state == unvoiced or origin == unvoiced:
            cost = _STAY_UNVOICED_COST if state == origin else _ONSET_COST
        elif logs[t, state] == 0 or logs[t - 1, origin] == 0:
            cost = _EMPTY_SLOT_COST
        else:
            move = logs[t, state] - logs[t - 1, origin]
            cost = _COST_PER_LOG_RATIO * (abs(move) + abs(move - earlier_move))
            earlier_move = move
        if totals[t - 1, origin] + cost < least:
            best, least = origin, totals[t - 1, origin] + cost
    return best, least


@formula
def _cheapest(totals: np.ndarray) -> int:
    best = 0
    for state in range(len(totals)):
        if totals[state] < totals[best]:
            best = state
    return best


@formula
def _latest_agreement(origins: np.ndarray, t: int, oldest: int) -> tuple[int, int]:
    """The latest frame from `oldest` on where the paths to frame t meet, and their state; else (−1, 0)."""
    states = origins.shape[1]
    alive = (1 << states) - 1  # a bit for each state that some path passes through
    for frame in range(t, oldest, -1):
        earlier = origin = 0
        for state in range(states):
            if alive >> state & 1:
                origin = origins[frame, state]
                earlier |= 1 << origin
        if earlier == 1 << origin:
            return frame - 1, origin
        alive = earlier
    return -1, 0


@formula
def _trace_back(origins: np.ndarray, t: int, state: int, oldest: int, path: np.ndarray) -> None:
    for frame in range(t, oldest - 1, -1):
        path[frame] = state
        state = origins[frame, state]
