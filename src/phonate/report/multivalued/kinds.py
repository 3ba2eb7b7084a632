"""Each kind's wording."""

from phonate.evaluation.multivalued.results import Evaluation
from phonate.report.multivalued.groups import GroupWording
from phonate.report.multivalued.score import ScoreWording
from phonate.report.multivalued.wording import Wording

_WORDINGS: dict[str, type[Wording]] = {"score": ScoreWording, "groups": GroupWording}


def wording_of(results: Evaluation) -> Wording:
    return _WORDINGS[results.outcome](results)
