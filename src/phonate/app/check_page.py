"""What the page that screens a voice is told, whether a server or the phone does the scoring."""

import hashlib
from dataclasses import asdict
from typing import Any

import numpy as np

from phonate.app import site
from phonate.app.catalogue import shipped_words
from phonate.core.jsonable import plain
from phonate.features.task_names import sound_named
from phonate.features.tasks import VOWEL
from phonate.model.model import Model

SERVED, EXPORTED = ((site.PAGE / "check", site.PAGE / scorer) for scorer in ("server", "phone"))
_TOTALS_TRIED = 1001


def check_settings() -> dict[str, Any]:
    english = shipped_words("en")
    return {
        "units": {name: measure.unit for name, measure in VOWEL.glossary.items()},
        "usualConditions": {kind: english[f"condition.{kind}"] for kind in ("parkinsons", "mood")},
    }


def describe(model: Model) -> dict[str, Any]:
    """What someone who is given a result should know of the model."""
    card = model.card
    return plain(
        {
            "id": hashlib.sha256(repr(card).encode() + model.graph).hexdigest()[:16],
            "method": card.method,
            "summary": card.summary,
            "condition": asdict(card.condition),
            "uses_voice": _ever_uses_voice(model),
            "severity": card.severity and asdict(card.severity) | {"admitted": card.severity.admitted},
            "tasks": [
                {"name": one.name, "kind": one.kind, "sound": sound_named(one.name)} for one in card.tasks
            ],
            "outcome": card.outcome,
            **card.calibration.for_display,
            "people": card.cohort.get("people"),
            "validated": card.validated,
            "findings": card.findings,
            "simulated": card.simulated,
            "phonate_version": card.phonate_version,
        }
    )


def _ever_uses_voice(model: Model) -> bool:
    if model.card.severity is None:
        return True
    return any(map(model.uses_voice, np.linspace(*model.card.severity.admitted, _TOTALS_TRIED).tolist()))
