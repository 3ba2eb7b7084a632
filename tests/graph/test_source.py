"""The .onnx files must be what their source says, and the default features must mean what their names say."""

import numpy as np
import pytest

import phonate
from phonate.graph.run import graph_path, open_session
from phonate.graph.source.build import GRAPHS, build
from tests.additions import ADDITIONS
from tests.voices import vowel


@pytest.mark.slow
@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_is_built_from_its_present_source(name):
    """To mend this, run `python -m phonate.graph.source`."""
    import onnx
    from onnx.numpy_helper import to_array

    shipped, built = (
        onnx.load_from_string(graph).graph for graph in (graph_path(name).read_bytes(), build(name))
    )

    def numbers(graph):
        tensors = [to_array(node.attribute[0].t) for node in graph.node if node.op_type == "Constant"]
        return np.unique(
            np.concatenate([tensor.ravel() for tensor in tensors if tensor.size == 1]).astype(float)
        )

    assert numbers(shipped) == pytest.approx(numbers(built), nan_ok=True)
    assert [output.name for output in shipped.output] == [output.name for output in built.output]


@pytest.mark.slow
def test_the_voice_graph_computes_what_its_source_does():
    shipped, built = open_session(graph_path("voice").read_bytes()), open_session(build("voice"))
    for add in ADDITIONS.values():
        audio = add(vowel(drift_st=0.1))
        inputs = {
            "samples": audio.samples,
            "rate": np.array(audio.rate),
            "band": audio.resampled(8000).samples,
        }
        inputs |= {"room_dbfs": np.array(np.nan, np.float32), "room_too_loud": np.array(0, np.float32)}
        for old, new in zip(shipped.run(None, inputs), built.run(None, inputs), strict=True):
            np.testing.assert_allclose(old, new, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(("tremor_hz", "band"), [(4.5, "3-6"), (7.5, "6-9"), (11.5, "9-14")])
def test_a_tremor_shows_in_its_own_band(tremor_hz, band):
    audio = vowel(5, f0_hz=200, tremor_hz=tremor_hz, pitch_tremor_st=0.5, loudness_tremor_db=2)
    pitch, sound = phonate.extract(audio, "pitch-swings"), phonate.extract(audio, "sound-swings")
    assert 2 ** (pitch["pitch_mean"] / 12) == pytest.approx(200, rel=0.005)
    for values, contour, amplitude in [(pitch, "pitch", 0.5), (sound, "level", 2)]:
        swings = values.filter(like=f"{contour}_swing")
        assert swings.idxmax() == f"{contour}_swing_{band}Hz"
        # The mean size of a sine is 2/π of its amplitude, and the 50 ms window blurs some of that away.
        assert np.exp(swings.max()) == pytest.approx(amplitude * 2 / np.pi, rel=0.25)


@pytest.mark.parametrize("hnr_db", [5, 15])
def test_the_mean_hnr_is_the_voices(hnr_db):
    audio = vowel(f0_hz=200, hnr_db=hnr_db, jitter=0, shimmer=0, drift_st=0.05)
    assert phonate.extract(audio, "sound-swings")["hnr_mean"] == pytest.approx(hnr_db, abs=1)


def test_gain_changes_no_feature():
    audio = vowel(drift_st=0.1)
    quiet, loud = (
        phonate.extract(one, ["pitch-swings", "sound-swings"])
        for one in (audio.with_samples(audio.samples / 30), audio)
    )
    assert quiet.to_numpy() == pytest.approx(loud.to_numpy(), abs=2e-3)
