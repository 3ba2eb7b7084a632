"""Which task a recording sounds like."""

from typing import NamedTuple

import ndonnx as ndx
from ndonnx import Array

from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, count, real
from phonate.graph.source.frames import Frames
from phonate.graph.source.utterances import series
from phonate.graph.source.utterances.nuclei import Peaks, Syllables

_HELD_REACH, _CREST_REACH = 35, 12  # frames
_LOUD_RANGE_DB = 20.0
_HELD_DIP_DB = 7.0
# Tremor dips deeper, but the voice stays as periodic as it was.
_TREMOR_DIP_DB, _TREMOR_PERIODICITY_LOSS = 18.0, 0.12
# A rough vowel has dips too, but they are shallow, come at random and leave its timbre as it was.
_ROUGH_DIP_DB, _ROUGH_CHANGE_DB, _ROUGH_LENGTH_CHANGE = 9.5, 2.5, 0.5
_LEAST_PULSES, _EVEN_WITHIN, _LEAST_EVEN_SHARE, _ONSET_REACH = 12, 0.3, 0.85, 7
_CYCLES = (1, 2, 3)  # syllables after which the same one comes again
# Between these changes of spectrum, a recording passes as either task.
_REPEATED_CHANGE_DB, _SPOKEN_CHANGE_DB = 2.9, 3.9
_REPEATED_LENGTH_CHANGE = 0.35  # of the logarithm


class Kind(NamedTuple):
    """At most one holds, and none where the recording could be repetition or speech."""

    vowel: Array
    repetition: Array
    speech: Array


def kind_of(frames: Frames, peaks: Peaks, syllables: Syllables) -> Kind:
    change_db = _change(syllables.envelope_db, syllables)
    length_change = _change(ndx.log(syllables.stops - syllables.starts + 1)[:, None], syllables)

    loudness = peaks.loudness_db
    loud = loudness > arrays.quantile(loudness, frames.voiced, 0.9) - _LOUD_RANGE_DB
    dip = arrays.sliding_max(loudness, _CREST_REACH) - loudness
    loss = arrays.sliding_mean(frames.periodicity, _CREST_REACH) - frames.periodicity
    even = (dip < _HELD_DIP_DB) | ((dip < _TREMOR_DIP_DB) & frames.voiced & (loss < _TREMOR_PERIODICITY_LOSS))
    held = arrays.widened(arrays.narrowed(loud & even, _HELD_REACH), _HELD_REACH)
    rough = (
        (arrays.quantile(syllables.dip_db, syllables.found, 0.5) < _ROUGH_DIP_DB)
        & (arrays.quantile(frames.timbre_change_db, loud, 0.5) < _ROUGH_CHANGE_DB)
        & (length_change > _ROUGH_LENGTH_CHANGE)
    )
    vowel = ((count(held) / (count(loud) + TINY) > 0.5) | rough) & ~_is_pulsed(syllables, loss)
    repetition = (change_db < _REPEATED_CHANGE_DB) & (length_change < _REPEATED_LENGTH_CHANGE)
    return Kind(vowel, ~vowel & repetition, ~vowel & (change_db > _SPOKEN_CHANGE_DB))


def _is_pulsed(syllables: Syllables, periodicity_loss: Array) -> Array:
    """An echo can fill the dips of fast syllables, but they still come evenly, each with a break in the periodicity."""
    intervals = real(arrays.later(syllables.places, 1) - syllables.places)
    usual = arrays.quantile(intervals, intervals > 0, 0.5)
    even_share = series.mean(real(ndx.abs(intervals - usual) < _EVEN_WITHIN * usual), intervals > 0)
    losses = arrays.gather(arrays.sliding_max(periodicity_loss, _ONSET_REACH), syllables.places)
    broken = arrays.quantile(losses, syllables.found, 0.5) > _TREMOR_PERIODICITY_LOSS
    return (count(syllables.found) >= _LEAST_PULSES) & (even_share > _LEAST_EVEN_SHARE) & broken


def _change(rows: Array, syllables: Syllables) -> Array:
    """The mean difference between a syllable and the same one of the next cycle, for the cycle that fits best."""
    places = real(ndx.arange(arrays.length(rows)))
    changes = []
    for cycle in _CYCLES:
        differences = arrays.later(rows, cycle) - rows
        sizes = ndx.sqrt(arrays.mean(differences * differences))
        changes.append(series.mean(sizes, places < count(syllables.found) - cycle))
    return arrays.smallest(ndx.stack(changes))
