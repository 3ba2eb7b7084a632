"""A method: which blocks of inputs, which steps, and how they are fitted as a whole."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

from phonate.core.errors import UsageError
from phonate.features.pretrained.weights import require_libraries
from phonate.features.sets import ENCODER
from phonate.methods import parts
from phonate.methods.inputs import SEVERITY, Inputs, Layout

# Whatever needs scikit-learn is imported only to fit, so that listing the methods and reading results are quick.
if TYPE_CHECKING:
    import numpy as np
    from sklearn.base import BaseEstimator
    from sklearn.pipeline import Pipeline

    from phonate.audio.signal import Audio
    from phonate.methods.fitted import Fitted
    from phonate.methods.heads import Head

Choices = dict[str, object]
"""What fitting decided, by the name of the setting."""


@dataclass(frozen=True)
class Method:
    name: str
    features: tuple[str, ...]
    """Feature sets, side by side; or ("table",) for ready features."""
    steps: Callable[[], Sequence[BaseEstimator]]
    summary: str
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Settings of the last step to choose among, by inner cross-validation."""
    counts: tuple[int, ...] = ()
    """Numbers of features for mRMR to choose among."""
    max_rate: int | None = None
    max_rows: int | None = None
    """A larger cohort is sampled down to this, evenly over its people."""
    needs_torch: bool = False
    severity: Literal["alone", "rule", "feature"] | None = None
    """How the method uses severity."""
    fitting_only: tuple[str, ...] = ()
    """Blocks that reach the steps whose `fit` takes `fitting_only`, and are no input of the saved model."""
    adjusted: bool = False
    """Whether it first removes what the block `COVARIATES`, which only fitting has, does to the features."""
    is_own: bool = False
    """Whether a user brought it. Such a method may have no form that a model file can hold."""
    function: Callable[[Audio], Any] | None = None
    """The user's function that gives its features."""
    head: Head | None = None
    """How it is fitted to a score or to groups. Without one, it tells cases from controls."""

    @property
    def blocks(self) -> tuple[str, ...]:
        """The names of its inputs, in the order in which a saved model takes them."""
        return (*self.features, SEVERITY) if self.severity else self.features

    @property
    def voice_only(self) -> Method:
        """The voice method inside a severity rule."""
        return (
            replace(self, name=self.name.removesuffix("+severity"), severity=None)
            if self.severity == "rule"
            else self
        )

    def check_installed(self) -> None:
        if any(name.startswith(ENCODER) for name in self.features):
            require_libraries()
        if self.needs_torch and find_spec("torch") is None:
            raise UsageError(f'{self.name} needs torch. In the phonate folder, run: pip install ".[deep]"')

    def would_hold_audio(self) -> bool:
        """Whether a fitted model would contain participants' waveforms, as support vectors."""
        last = self.steps()[-1]
        keeps_rows = isinstance(last, parts.KernelMachine) and last.kernel == "rbf"
        return keeps_rows and not {"samples", "waveform-image"}.isdisjoint(self.features)

    def pipeline(self, layout: Layout, seed: int = 0) -> Pipeline:
        """The steps, unfitted and untuned. Those with the parameter `layout` are told where each block lies."""
        from phonate.methods.fitting.base import seeded, set_throughout

        own = {name: layout[name] for name in self.voice_only.blocks}
        steps = [parts.RemoveCovariates(), *self.steps()] if self.adjusted else self.steps()
        return set_throughout(seeded(parts.make_pipeline(*steps), seed), "layout", own)

    def tuned(self, layout: Layout, seed: int) -> BaseEstimator:
        """The unfitted estimator that also gives its training rows' `held_out_margins_`."""
        from phonate.methods.fitting.tuning import Tuned
        from phonate.methods.regression.composites import TunedRegression

        tuner = TunedRegression if self.head else Tuned
        return tuner(self.pipeline(layout, seed), self.grid, self.counts, random_state=seed)

    def fit(
        self,
        inputs: Inputs,
        labels: np.ndarray,
        people: np.ndarray,
        *,
        seed: int = 0,
        sensitivity: float | None = None,
        voice: Fitted | None = None,
    ) -> Fitted:
        """Tune, fit, calibrate and set the threshold, all from these rows.

        `voice` is `voice_only` already fitted on the same rows, which spares a severity rule fitting it again.
        """
        from phonate.methods.fitted import fit_method

        return fit_method(self, inputs, labels, people, seed, sensitivity, voice)
