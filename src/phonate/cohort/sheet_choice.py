"""Which of a workbook's sheets holds the cohort."""

from collections.abc import Collection, Sequence

from phonate.cohort.columns import is_usual_name, recognised
from phonate.cohort.table import Table, name_key
from phonate.core.arguments import argument
from phonate.core.calls import Checklist
from phonate.core.progress import log
from phonate.core.wording import listed


def choose_sheet(
    sheets: Sequence[Table], named: Collection[str], has_audio: bool, checklist: Checklist
) -> Table:
    """The sheet with most of the columns that the user `named`, and then with most of the usual ones.

    `sheets` come fullest first, which settles a tie. The checklist notes if the choice would lose something.
    """
    if len(sheets) == 1:
        return sheets[0]
    keys = set(map(name_key, named))
    most = max(len(sheet.named(keys)) for sheet in sheets)
    fitting = [sheet for sheet in sheets if len(sheet.named(keys)) == most]
    chosen = max(fitting, key=lambda sheet: sum(map(is_usual_name, sheet.columns)))
    doubt = _lost_covariates(chosen, sheets) or _lost_people(chosen, sheets)
    if not doubt and chosen is not fitting[0] and not (has_audio or recognised(chosen, "file")):
        doubt = (
            f"The sheet {chosen.sheet!r} describes the people, but {fitting[0].sheet!r} holds more values."
        )
    if doubt:
        checklist.note(
            f"{doubt} A study reads one sheet: put all that it needs there, or choose one with "
            f"{argument('sheet')} from {listed([repr(sheet.sheet) for sheet in sheets])}.",
            [("sheet", str(chosen.sheet))],
        )
    else:
        log.info(f"Reading the sheet {chosen.sheet!r}. Choose another with {argument('sheet')}.")
    return chosen


def _lost_people(chosen: Table, sheets: Sequence[Table]) -> str | None:
    keys = set(map(name_key, chosen.columns))
    for other in sheets:
        if other is not chosen and set(map(name_key, other.columns)) == keys:
            return f"The sheets {chosen.sheet!r} and {other.sheet!r} have the same columns."
    return None


def _lost_covariates(chosen: Table, sheets: Sequence[Table]) -> str | None:
    for other in sheets:
        lost = [role for role in ("age", "sex") if recognised(other, role) and not recognised(chosen, role)]
        if lost:
            return f"The sheet {other.sheet!r} has {listed(lost)}, which {chosen.sheet!r} lacks."
    return None
