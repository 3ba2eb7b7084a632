"""A method of the catalogue, made ready for a score or for groups."""

from dataclasses import replace

from phonate.core.errors import UsageError
from phonate.methods.heads import Head
from phonate.methods.method import Method
from phonate.methods.regression.counterparts import NoCounterpart, counterpart

_IN_OTHER_WORDS = {
    "regularised logistic regression": "ridge regression",
    "logistic regression": "ridge regression",
    "RBF SVM": "least-squares RBF SVM",
    "linear SVM": "least-squares linear SVM",
    "one threshold on severity": "ridge regression on severity",
}


def with_head(method: Method, head: Head) -> Method:
    """The same features and preparation, with each classifier's least-squares counterpart in its place."""
    if method.severity == "rule":
        raise UsageError(
            f"{method.name} puts a threshold on severity, which only cases and controls have. "
            f"Use {method.name}-feature."
        )
    steps = method.steps
    try:
        [counterpart(step) for step in steps()]
    except NoCounterpart as error:
        raise UsageError(
            f"{method.name} ends in {error}, which only tells cases from controls. Choose another method."
        ) from None
    summary = method.summary
    for classifier, regressor in _IN_OTHER_WORDS.items():
        summary = summary.replace(classifier, regressor)
    return replace(method, head=head, summary=summary, steps=lambda: [counterpart(step) for step in steps()])
