"""Python's resampler as a convolution, so that a phone hears what the model was trained on.

The top mel band lies in the resampler's transition band, so a merely similar filter would move the score.
The kernels are therefore not designed but measured, by passing impulses through the resampler itself.
"""

import math
from collections.abc import Sequence

import numpy as np

from phonate.audio.signal import Audio
from phonate.methods.export.graph import Graph

# The filter has died away this many samples of the lower rate from its centre.
_REACH = 112
# Narrower blocks make the convolution's matrix product slow.
_LEAST_BLOCK = 32


def polyphase_kernel(source: int, target: int) -> np.ndarray:
    """Shape (outputs in a block, inputs in a block, neighbouring blocks), with the block's own in the middle."""
    common = math.gcd(source, target)
    repeats = math.ceil(_LEAST_BLOCK * common / min(source, target))
    inputs, outputs = source // common * repeats, target // common * repeats
    span = 2 * math.ceil(_REACH / min(inputs, outputs)) + 1
    # One impulse at each place in a block, far enough apart that their responses do not meet.
    impulses = np.zeros((inputs, span, inputs), np.float32)
    impulses[:, span // 2] = np.eye(inputs)
    responses = Audio(impulses.ravel(), source).resampled(target).samples.reshape(inputs, span, outputs)
    return np.ascontiguousarray(responses[:, ::-1].transpose(2, 0, 1))


def resampler_graph(conversions: Sequence[tuple[int, int]]) -> bytes:
    """From `samples` to `resampled`. `source` and `target`, of shape (1,), are the rates of one of `conversions`."""
    graph = Graph()
    kernels = [polyphase_kernel(source, target) for source, target in conversions]
    edges = np.cumsum([0, *(kernel.size for kernel in kernels)])
    sources, targets = np.array(conversions).T
    wanted = graph.add("And", graph.add("Equal", "source", sources), graph.add("Equal", "target", targets))
    chosen = graph.add("ArgMax", graph.cast(wanted, np.float32))
    outputs, inputs, span = (
        graph.add("Gather", sizes, chosen) for sizes in np.array([kernel.shape for kernel in kernels]).T
    )
    weights = graph.add(
        "Slice",
        np.concatenate([kernel.ravel() for kernel in kernels]),
        graph.add("Gather", edges[:-1], chosen),
        graph.add("Gather", edges[1:], chosen),
    )
    kernel = graph.add("Reshape", weights, graph.add("Concat", outputs, inputs, span, axis=0))

    count = graph.add("Shape", "samples")
    margin = graph.add("Mul", graph.add("Div", span, [2]), inputs)
    to_whole_block = graph.add("Sub", inputs, graph.add("Mod", count, inputs))
    padding = graph.add("Concat", margin, graph.add("Add", margin, to_whole_block), axis=0)
    blocks = graph.add(
        "Reshape", graph.add("Pad", "samples", padding), graph.add("Concat", [1, -1], inputs, axis=0)
    )
    filtered = graph.add("Conv", graph.add("Transpose", blocks, perm=[0, 2, 1]), kernel)
    stream = graph.add("Reshape", graph.add("Transpose", filtered, perm=[0, 2, 1]), [-1])

    # Rounded as the resampler rounds it: a short clip is repeated, so one sample more would shift every frame.
    doubled = graph.add("Add", graph.add("Mul", count, graph.add("Mul", "target", [2])), "source")
    cut = graph.add("Slice", stream, [0], graph.add("Div", doubled, graph.add("Mul", "source", [2])))
    return graph.serialised(
        {"samples": (np.float32, ["count"]), "source": (np.int64, [1]), "target": (np.int64, [1])},
        {"resampled": (cut, (np.float32, ["resampled_count"]))},
    )
