"""The ONNX graphs that an exported site runs: Python's own files, and two that stand in for its libraries."""

from collections.abc import Sequence

import numpy as np

from phonate.app.polyphase_resampler import resampler_graph
from phonate.core.errors import UsageError
from phonate.dsp.spectra.cepstrum import ENERGY_FLOOR
from phonate.features.recipe import Recipe
from phonate.features.windowed import mfcc
from phonate.graph import utterance
from phonate.graph.limits import RATE_HZ
from phonate.graph.names import FEATURES
from phonate.graph.run import graph_path
from phonate.methods.catalogue import CATALOGUE
from phonate.methods.export.graph import Graph
from phonate.model.card import Card
from phonate.model.model import Model

# The rates of phones' microphones, headsets and recorder apps.
INPUT_RATES_HZ = (8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000)
# Between rates with a small common divisor, the resampling kernel would take many megabytes.
_RATE_STEP_HZ = 25
_SHARED_GRAPHS = ("voice", "room", "microphone", "measures")


def phone_graphs(model: Model) -> dict[str, bytes]:
    """By file name. Raises `UsageError` for a model whose features a browser cannot compute."""
    model.require_audio()
    graphs = {name: graph_path(name).read_bytes() for name in _SHARED_GRAPHS} | {"model": model.graph}
    conversions = {(rate, RATE_HZ) for rate in INPUT_RATES_HZ}
    if model.card.tasks and all(
        graph_columns(task.recipes, task.kind) is not None for task in model.card.tasks
    ):
        graphs |= {
            str(task.kind): graph_path(str(task.kind)).read_bytes()
            for task in model.card.tasks
            if task.kind != "vowel"
        }
    elif model.card.tasks:
        raise UsageError(
            f"The features of {model.card.method} cannot be computed in a browser for a visit. Study the method auto, "
            "or use `phonate serve`."
        )
    elif recipe := mfcc_recipe(model.card):
        graphs["mfcc"] = mfcc_graph(recipe)
        # The hum is found at RATE_HZ, and subtracted at the recording's own rate.
        conversions |= {pair for rate in INPUT_RATES_HZ for pair in ((rate, recipe.rate), (RATE_HZ, rate))}
    elif graph_columns(model.card.recipes) is None:
        able = ", ".join(name for name, method in CATALOGUE.items() if method.features == ("mfcc",))
        raise UsageError(
            f"The features of {model.card.method} cannot be computed in a browser. These methods can run there: "
            f"auto, {able}. Study one with --method, or use `phonate serve`."
        )
    graphs["resampler"] = resampler_graph(sorted(pair for pair in conversions if pair[0] != pair[1]))
    return {f"{name}.onnx": graph for name, graph in graphs.items()}


def graph_columns(recipes: Sequence[Recipe], kind: str | None = "vowel") -> list[int] | None:
    """Where these features lie among those of the task's graph, or None if it lacks some."""
    given = utterance.FEATURES.get(str(kind), FEATURES)
    if not all(set(recipe.names()) <= set(given) for recipe in recipes):
        return None
    return [given.index(name) for recipe in recipes for name in recipe.names()]


def mfcc_recipe(card: Card) -> Recipe | None:
    """None for a model of other features."""
    if [recipe.features for recipe in card.recipes] != ["mfcc"]:
        return None
    [recipe] = card.recipes
    if recipe.trim not in ("none", "take") or recipe.levelled:
        raise UsageError(
            "This model trims or levels its recordings in a way that the phone cannot. "
            "Study it again without --trim, or use `phonate serve`."
        )
    if recipe.rate % _RATE_STEP_HZ:
        raise UsageError(f"A phone cannot resample to {recipe.rate:,} Hz. Study again with --rate 16000.")
    return recipe


def mfcc_graph(recipe: Recipe) -> bytes:
    """From `samples` at the recipe's rate to its `features`, with the matrices of Python's `MelCepstrum`."""
    graph, transform = Graph(), mfcc.cepstrum(recipe.rate, recipe.frame_s, recipe.stride_s)
    copies = graph.add("Add", graph.add("Div", [recipe.window_samples], graph.add("Shape", "samples")), [1])
    repeated = graph.add("Slice", graph.add("Tile", "samples", copies), [0], [recipe.window_samples])

    padded = graph.add("Reshape", graph.add("Pad", repeated, [0, transform.size - 1]), [1, -1, 1])
    window = np.pad(transform.window, (0, transform.size - len(transform.window)))
    spectra = graph.add("STFT", padded, np.int64(transform.hop), window)
    # Real and imaginary parts lie side by side, so with each filter weight twice one product sums both.
    parts = graph.add("Reshape", spectra, [-1, 2 * len(transform.filters)])
    energies = graph.add("MatMul", graph.add("Mul", parts, parts), transform.filters.repeat(2, axis=0))

    logs = graph.add("Log", graph.add("Max", energies, np.float32(ENERGY_FLOOR)))
    row = graph.add("Reshape", graph.add("MatMul", logs, transform.cosines), [-1])
    return graph.serialised(
        {"samples": (np.float32, ["count"])}, {"features": (row, (np.float32, ["width"]))}
    )
