"""What every report shares: the templates' environment, and writing a page with its figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

from phonate.core.version import __version__
from phonate.core.wording import listed, with_interval
from phonate.evaluation.description import Losses
from phonate.report import numbers
from phonate.report.command import flag
from phonate.report.drawing import Drawing
from phonate.report.feature_names import feature_in_words
from phonate.report.labels import spelled
from phonate.report.summary import losses_sentence

_LOADER = PackageLoader("phonate.report")
_TEMPLATES = Environment(
    loader=_LOADER,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"version": __version__, "flag": flag}
_TEMPLATES.filters |= {
    "with_interval": with_interval,
    "listed": listed,
    "spelled": spelled,
    "losses_sentence": lambda losses: losses_sentence(Losses.model_validate(losses)),
    "in_words": feature_in_words,
    "in_unit": numbers.in_unit,
    "number": numbers.number,
    "significant": numbers.significant,
    "percent": numbers.percent,
    "p_value": numbers.p_value,
    "counted": numbers.counted,
}


def write_page(
    template: str,
    context: Mapping[str, Any],
    drawn: Mapping[str, Drawing | None],
    directory: Path,
    others: Mapping[str, BaseLoader] | None = None,
) -> None:
    """Write report.html, and each drawing as figures/NAME.svg. Templates find them under `drawings`.

    `others` offers another package's templates, each under its prefix.
    """
    drawings = {
        name: one.stamped("simulated voices") if context["simulated"] else one
        for name, one in drawn.items()
        if one
    }
    (directory / "figures").mkdir(exist_ok=True)
    for name, drawing in drawings.items():
        (directory / "figures" / f"{name}.svg").write_bytes(drawing.svg.encode())
    (directory / "report.html").write_bytes(rendered(template, {**context, "drawings": drawings}, others))


def rendered(
    template: str, context: Mapping[str, Any], others: Mapping[str, BaseLoader] | None = None
) -> bytes:
    templates = (
        _TEMPLATES.overlay(loader=ChoiceLoader([_LOADER, PrefixLoader(others)])) if others else _TEMPLATES
    )
    return templates.get_template(template).render(context).encode(errors="replace")
