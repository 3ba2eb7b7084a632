"""Which visit a participant can do today."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from phonate.app.collection.protocol import VisitPlan


@dataclass(frozen=True)
class Standing:
    open: VisitPlan | None
    overdue_days: int
    """Of the open visit; 0 within its window."""
    missed: list[str]
    next_day: date | None
    """When the next visit opens, if one is still to come."""


def standing(
    visits: Sequence[VisitPlan], finished: Collection[str], invited: date, first_day: date | None, today: date
) -> Standing:
    """A visit opens on its day, and is missed once one of a later day has opened.

    Until the first recording, only the first visit is open, and its window runs from the invitation.
    """
    if first_day is None:
        return Standing(visits[0], max(0, (today - invited).days - visits[0].window), [], None)
    day = max(0, (today - first_day).days)
    latest = max(visit.day for visit in visits if visit.day <= day)
    left = [visit for visit in visits if visit.name not in finished]
    current = next((visit for visit in left if visit.day == latest), None)
    return Standing(
        current,
        max(0, day - current.day - current.window) if current else 0,
        [visit.name for visit in left if visit.day < latest],
        next((first_day + timedelta(visit.day) for visit in left if visit.day > day), None),
    )
