"""A score in words and figures."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from phonate.core.wording import listed
from phonate.evaluation.multivalued.score import MEDIAN, Agreement, ScoreFigures
from phonate.model.calibrations import COVERAGE
from phonate.report.charts import Row, forest
from phonate.report.drawing import BLUE, INK, MUTED, VERMILION, Drawing, finished, panel
from phonate.report.multivalued.wording import Code, Wording
from phonate.report.numbers import counted, interval, percent

# An error that is not this much smaller than the median's leaves an interval nearly as wide as the cohort's range.
_LEAST_USEFUL_GAIN = 0.2
_NOTABLE_SHORTFALL = 0.05
_NOTABLE_BIAS = 0.5  # as a share of the mean absolute error
_LARGEST_DOT_PT2 = 60


class ScoreWording(Wording):
    subject = "the score"
    lead, ranking, chance = ScoreFigures.lead, ScoreFigures.ranking, ScoreFigures.chance
    strength = "rank correlation"
    changed = "moved by more than a quarter of the interval’s width"
    do_not_use = "Do not estimate with this model"
    names = {  # noqa: RUF012
        "mae": "mean absolute error",
        "spearman": "rank correlation",
        "coverage": f"within the {COVERAGE:.0%} interval",
        "rmse": "RMSE",
        "concordance": "concordance",
    }
    by_level = ("mae", "spearman", "coverage")

    @property
    def title(self) -> str:
        return f"Estimating {self.results.condition.name}"

    def form(self, metric: str) -> str:
        if metric == "coverage":
            return ".0%"
        if metric in ("concordance", "spearman"):
            return ".2f"
        error = self.figures["mae"].value
        return f".{max(0, 1 - math.floor(math.log10(error)) + (10 <= error < 100)) if error > 0 else 2}f"

    def accuracy(self) -> Iterator[str]:
        figures, results = self.figures, self.results
        median = results.baselines.get(MEDIAN)
        guess = (
            f", where guessing the median for everyone is off by {self.value('mae', median['mae'])}"
            if median
            else ""
        )
        yield (
            f"For {counted(results.people, 'person', 'people')} whom it had not learnt from, the estimate was off by "
            f"{self.stated('mae', figures['mae'])} on average{guess}."
        )
        yield (
            f"Its {COVERAGE:.0%} intervals were {self.value('width', figures['width'])} wide on average, and held "
            f"{self.stated('coverage', figures['coverage'])} of the scores."
        )

    def failure(self) -> str | None:
        gain = self.details.gain_over.get(MEDIAN)
        if gain is None:
            return "there are too few people, or too few different scores, to compare it with guessing the median"
        if gain.low > 0:
            return None
        own, median = (
            self.value("mae", one["mae"]) for one in (self.figures, self.results.baselines[MEDIAN])
        )
        # A gain that even at best would be of no use is reported as none.
        slight = gain.value <= 0 or gain.high < _LEAST_USEFUL_GAIN / 2 * self.figures["mae"].value
        claim = "does no better than" if slight else "is not shown to do better than"
        others = f", and does no better than {listed(rivals)}" if (rivals := self.unbeaten()) else ""
        return f"the voice {claim} the median (an error of {own} against {median}){others}"

    def caveats(self) -> Iterator[str]:
        share = self.details.gain_over[MEDIAN].value / self.results.baselines[MEDIAN]["mae"].value
        if share < _LEAST_USEFUL_GAIN:
            yield f"its error is only {percent(share)} smaller than that of guessing the median"

    def findings(self) -> Iterator[tuple[Code, str]]:
        coverage, bias, error = (self.figures[name] for name in ("coverage", "bias", "mae"))
        if coverage.high < COVERAGE and coverage.value < COVERAGE - _NOTABLE_SHORTFALL:
            message = (
                f"The {COVERAGE:.0%} intervals held only {self.stated('coverage', coverage)} of the scores."
            )
            yield "intervals-too-narrow", message
        # Where a scale is skewed, the estimate that errs least lies below the mean even in the model's own cohort.
        if max(bias.low, -bias.high) > _NOTABLE_BIAS * error.value:
            yield (
                "estimates-biased",
                f"On average, the estimate less the score is {self.stated('bias', bias, signed=True)}.",
            )
        visits = self.details.over_visits
        if visits and not visits.within.low > 0:
            yield (
                "change-not-followed",
                (
                    f"Within the {visits.people:,} people whose score changes, estimate and score correlate at "
                    f"{interval(visits.within)}. Between people, their rank correlation is {interval(visits.between)}."
                ),
            )
        if visits and visits.carried_forward and visits.at_later_visits:
            carried, own = visits.carried_forward, visits.at_later_visits
            if carried.value <= own.value:
                yield (
                    "first-visit-is-better",
                    (
                        f"At later visits, the first visit’s score is off by {self.stated('mae', carried)}, and the "
                        f"model by {self.stated('mae', own)}."
                    ),
                )

    def drawings(self) -> dict[str, Drawing | None]:
        results, agreement = self.results, self.details.agreement
        assert agreement
        errors = [(name, one["mae"], BLUE) for name, one in results.methods.items()]
        errors += [
            (self.baseline_title(name), one["mae"], VERMILION) for name, one in results.baselines.items()
        ]
        rows = [Row(name, error, colour, self.stated("mae", error)) for name, error, colour in errors]
        top = max((error.high for _, error, _ in errors if error.measured), default=0)
        ticks = list(MaxNLocator(4).tick_values(0, top or 1))
        reference = results.baselines[MEDIAN]["mae"].value if MEDIAN in results.baselines else 0
        return {
            "error": forest(rows, "Mean absolute error", ticks=ticks, reference=reference),
            "estimates": _estimates(agreement),
            "bland-altman": _bland_altman(agreement),
        }


def _dots(agreement: Agreement, *, as_differences: bool) -> Axes:
    scores, estimates, people = np.array([(one.score, one.estimate, one.people) for one in agreement.cells]).T
    across, up = ((scores + estimates) / 2, estimates - scores) if as_differences else (scores, estimates)
    axes = panel(190)
    sizes = _LARGEST_DOT_PT2 * people / max(people.max(), 2)
    axes.scatter(across, up, s=sizes, color=BLUE, alpha=0.6, linewidths=0)
    return axes


def _estimates(agreement: Agreement) -> Drawing:
    axes = _dots(agreement, as_differences=False)
    ends = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot(ends, ends, color=MUTED, linewidth=0.5)
    axes.set(xlim=ends, ylim=ends, xlabel="Score", ylabel="Estimate")
    return finished(axes, "Each held-out estimate against the person’s score.")


def _bland_altman(agreement: Agreement) -> Drawing:
    axes = _dots(agreement, as_differences=True)
    lines = [agreement.bias.value, agreement.lower_limit.value, agreement.upper_limit.value]
    for level, dashes in zip(lines, ("-", "--", "--"), strict=True):
        axes.axhline(level, color=INK, linewidth=0.7, linestyle=dashes)
    axes.set(xlabel="Mean of estimate and score", ylabel="Estimate less score")
    return finished(
        axes, "Bland–Altman plot. The bias is {:.3g}, and the limits are {:.3g} and {:.3g}.".format(*lines)
    )
