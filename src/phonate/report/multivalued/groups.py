"""Three or more groups in words and figures."""

from collections.abc import Iterator

from phonate.core.wording import first_few, listed
from phonate.evaluation.covariate_audit import ALPHA
from phonate.evaluation.multivalued.groups import ByGroup, GroupFigures, Pair
from phonate.report.charts import Row, forest
from phonate.report.drawing import VERMILION, Drawing
from phonate.report.findings import DO_NOT_SCREEN
from phonate.report.multivalued.wording import Code, Wording
from phonate.report.numbers import counted, interval, p_value, percent
from phonate.report.verdict_rules import LEAST_USEFUL_AUC

_NAMED_PAIRS = 3


class GroupWording(Wording):
    subject = "the group"
    lead, ranking, chance = GroupFigures.lead, GroupFigures.ranking, GroupFigures.chance
    strength = "AUC"
    changed = "named another group"
    do_not_use = DO_NOT_SCREEN
    names = {"auc": "AUC", "balanced_accuracy": "balanced accuracy", "accuracy": "accuracy"}  # noqa: RUF012
    by_level = ("auc", "balanced_accuracy")

    @property
    def title(self) -> str:
        return f"Telling {len(self.results.cohort.classes)} groups of {self.results.condition.name} apart"

    @property
    def by_group(self) -> ByGroup:
        assert self.details.by_group
        return self.details.by_group

    def form(self, metric: str) -> str:
        return ".2f" if metric == "auc" else ".0%"

    def accuracy(self) -> Iterator[str]:
        classes = self.results.cohort.classes
        shares = [
            f"{percent(one.sensitivity.value)} of the {classes[name].people:,} in “{name}”"
            for name, one in self.by_group.each.items()
            if one.sensitivity.measured
        ]
        yield (
            f"For {counted(self.results.people, 'person', 'people')} whom it had not learnt from, the model named the "
            f"right group for {listed(shares)}. A guess would be right for {percent(1 / len(classes))}."
        )
        if pairs := [one for one in self.by_group.pairs if one.auc.measured]:
            hardest = min(pairs, key=lambda one: one.auc.value)
            yield f"The hardest to tell apart are {_named(hardest)}, with an AUC of {interval(hardest.auc)}."

    def failure(self) -> str | None:
        if not self.figures["auc"].measured:
            return "only one group was scored, so nothing shows whether it tells groups apart"
        return (
            "it is not shown to tell the groups apart better than chance"
            if self.figures["auc"].low <= 0.5
            else None
        )

    def caveats(self) -> Iterator[str]:
        if (auc := self.figures["auc"].value) < LEAST_USEFUL_AUC:
            yield f"an AUC of {auc:.2f} is too low for screening"
        if weak := self._weak_pairs():
            pairs = [f"“{one.groups[0]}” from “{one.groups[1]}”" for one in weak]
            yield f"the voice is not shown to tell {first_few(pairs, _NAMED_PAIRS)}"
        if missed := [f"“{name}”" for name, one in self.by_group.each.items() if one.sensitivity.value < 0.5]:
            yield f"it names another group for most of {listed(missed)}"

    def findings(self) -> Iterator[tuple[Code, str]]:
        if weak := self._weak_pairs():
            pairs = [
                f"{_named(one)} (AUC {interval(one.auc)}; beyond the covariates, {p_value(one.added_value_p)})"
                if one.auc.measured
                else f"{_named(one)} (not both in this cohort)"
                for one in weak
            ]
            message = (
                f"The voice is not shown to tell apart {first_few(pairs, _NAMED_PAIRS)}. For such a pair, the group "
                "that the model names is no evidence against the other."
            )
            yield "pairs-not-told-apart", message

    def drawings(self) -> dict[str, Drawing | None]:
        results = self.results
        rows = [Row(name, one["auc"]) for name, one in results.methods.items()]
        rows += [
            Row(self.baseline_title(name), one["auc"], VERMILION) for name, one in results.baselines.items()
        ]
        pairs = [Row(" and ".join(one.groups), one.auc) for one in self.by_group.pairs]
        return {"auc": forest(rows, "Mean AUC"), "pairs": forest(pairs, "AUC")}

    def _weak_pairs(self) -> list[Pair]:
        is_audited = self.details.added_value is not None
        return [
            one
            for one in self.by_group.pairs
            if not one.auc.low > 0.5 or (is_audited and one.added_value_p >= ALPHA)
        ]


def _named(pair: Pair) -> str:
    return "“{}” and “{}”".format(*pair.groups)
