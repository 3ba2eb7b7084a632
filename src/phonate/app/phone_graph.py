"""One ONNX graph from a microphone's samples to a model's margin, built from the matrices that Python uses."""

import numpy as np
import onnx
from onnx import compose

from phonate.app.resampling import resampled
from phonate.core.errors import UsageError
from phonate.dsp.spectra.cepstrum import ENERGY_FLOOR, MelCepstrum
from phonate.features import timbre
from phonate.features.recipe import Recipe
from phonate.features.windowed import mfcc
from phonate.methods.catalogue import CATALOGUE
from phonate.methods.export.graph import Graph, Port
from phonate.model.card import Card, Familiarity, Hearing
from phonate.model.model import GRAPH_INPUT, GRAPH_OUTPUT, Model

# The rates of phones' microphones, headsets and recorder apps.
INPUT_RATES_HZ = (8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000)
# Between rates with a small common divisor, the resampling kernel would take many megabytes.
_RATE_STEP_HZ = 25


def phone_graph(model: Model) -> bytes:
    """From float32 `samples`, their int64 `rate` and any `severity`, to the `margin` and the timbre's `distance`."""
    recipe, hearing = _portable(model.card)
    graph = Graph()
    inputs: dict[str, Port] = {"samples": (np.float32, ["count"]), "rate": (np.int64, [1])}
    samples = resampled(graph, "samples", "rate", INPUT_RATES_HZ, hearing.rate)

    transform = mfcc.cepstrum(recipe.rate, recipe.frame_s, recipe.stride_s)
    energies = _energies(graph, _repeated(graph, samples, recipe.window_samples), transform)
    row = graph.add("Reshape", _coefficients(graph, energies, transform), [-1])
    if model.card.severity:
        inputs["severity"] = (np.float32, [1])
        row = graph.add("Concat", row, "severity", axis=0)

    distance = _distance(graph, _timbre(graph, samples, hearing.rate), hearing.familiarity)
    outputs: dict[str, tuple[str, Port]] = {
        "row": (graph.add("Unsqueeze", row, [0]), (np.float32, [1, "width"])),
        "distance": (distance, (np.float32, [1, 1])),
    }
    front = onnx.load_from_string(graph.serialised(inputs, outputs))
    back = compose.add_prefix(onnx.load_from_string(model.graph), "model/", rename_outputs=False)
    joined = compose.merge_models(
        front, back, io_map=[("row", f"model/{GRAPH_INPUT}")], outputs=["distance", GRAPH_OUTPUT]
    )
    return joined.SerializeToString()


def _portable(card: Card) -> tuple[Recipe, Hearing]:
    if card.hearing is None or [recipe.features for recipe in card.recipes] != ["mfcc"]:
        able = ", ".join(name for name, method in CATALOGUE.items() if method.features == ("mfcc",))
        raise UsageError(
            f"The features of {card.method} cannot be computed in a browser. These methods can run there: "
            f"{able}. Study one with --method, or use `phonate serve`."
        )
    [recipe] = card.recipes
    if recipe.trim != "none" or recipe.levelled:
        raise UsageError(
            "This model trims or levels its recordings, which the phone's graph does not. "
            "Study it again without --trim, or use `phonate serve`."
        )
    if recipe.rate % _RATE_STEP_HZ or recipe.rate != card.hearing.rate:
        raise UsageError(f"A phone cannot resample to {recipe.rate:,} Hz. Study again with --rate 16000.")
    return recipe, card.hearing


def _repeated(graph: Graph, samples: str, length: int) -> str:
    copies = graph.add("Add", graph.add("Div", [length], graph.add("Shape", samples)), [1])
    return graph.add("Slice", graph.add("Tile", samples, copies), [0], [length])


def _energies(graph: Graph, samples: str, transform: MelCepstrum) -> str:
    """As `MelCepstrum.energies`."""
    padded = graph.add("Reshape", graph.add("Pad", samples, [0, transform.size - 1]), [1, -1, 1])
    window = np.pad(transform.window, (0, transform.size - len(transform.window)))
    spectra = graph.add("STFT", padded, np.int64(transform.hop), window)
    # Real and imaginary parts lie side by side, so with each filter weight twice one product sums both.
    parts = graph.add("Reshape", spectra, [-1, 2 * len(transform.filters)])
    return graph.add("MatMul", graph.add("Mul", parts, parts), transform.filters.repeat(2, axis=0))


def _coefficients(graph: Graph, energies: str, transform: MelCepstrum) -> str:
    """As `MelCepstrum.coefficients`."""
    logs = graph.add("Log", graph.add("Max", energies, np.float32(ENERGY_FLOOR)))
    return graph.add("MatMul", logs, transform.cosines)


def _timbre(graph: Graph, samples: str, rate: int) -> str:
    """As `timbre.compute`."""
    transform = timbre.cepstrum(rate)
    energies = _energies(graph, samples, transform)
    weights = graph.add("Add", graph.add("ReduceSum", energies, [1]), np.float32(ENERGY_FLOOR))
    total = graph.add("MatMul", graph.add("Transpose", weights), _coefficients(graph, energies, transform))
    return graph.add("Div", total, graph.add("ReduceSum", weights))


def _distance(graph: Graph, timbres: str, familiarity: Familiarity) -> str:
    """As `Familiarity.distance`."""
    centred = graph.add("Sub", timbres, np.array(familiarity.centre, np.float32))
    return graph.add("ReduceL2", graph.add("MatMul", centred, np.array(familiarity.whitening, np.float32)))
