"""The methods that use a pretrained encoder: one on its own, and `auto-large`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from phonate.features.pretrained.weights import WHISPER_TINY, shared_name
from phonate.features.sets import ENCODER
from phonate.methods import auto, parts
from phonate.methods.inputs import COPIES, SEVERITY
from phonate.methods.method import Method

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

_WHISPER = ENCODER + WHISPER_TINY


def on_encoder(source: str) -> Method:
    """`source` is an encoder's name or its folder."""
    name = shared_name(source)
    return Method(
        ENCODER + name,
        (ENCODER + source,),
        lambda: [parts.RoomLogistic()],
        f"logistic regression on the hidden states of the pretrained encoder {name}, scaled so as to ignore what "
        "simulated rooms and microphones change",
        fitting_only=(COPIES,),
    )


def _auto_large() -> list[BaseEstimator]:
    (blend,) = auto.FOR_RECORDINGS.steps()
    members = [
        (member, blocks or [*auto.FOR_RECORDINGS.features, SEVERITY]) for member, blocks in blend.members
    ]
    weights = list(blend.weights or [1] * len(members))
    return [parts.Blend([*members, (parts.RoomLogistic(), [_WHISPER])], [*weights, sum(weights) / 2])]


AUTO_LARGE = replace(
    auto.FOR_RECORDINGS,
    name="auto-large",
    features=(*auto.FOR_RECORDINGS.features, _WHISPER),
    steps=_auto_large,
    summary=f"auto, blended two to one with a logistic regression on the pretrained encoder {WHISPER_TINY}",
    needs_torch=True,
)
