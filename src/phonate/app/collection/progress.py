"""How far a collection has come, for the researcher's page."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import pandas as pd

from phonate.app.collection.balance import Balance, balance_of
from phonate.app.collection.people import Person
from phonate.app.collection.protocol import VisitPlan
from phonate.app.collection.roster import FirstRecording, Participant, Roster

NO_GROUP = "not known"


@dataclass(frozen=True)
class VisitCount:
    name: str
    day: int
    finished: int
    open: int
    overdue: int
    missed: int


@dataclass(frozen=True)
class Refusals:
    """Of one group's attempts."""

    attempts: int
    by_reason: Counter[tuple[str, str]]
    """By task and reason."""
    takes: int
    takes_lost: int
    """Those of which every attempt was refused."""


@dataclass(frozen=True)
class Progress:
    participants: list[Participant]
    withdrawn: list[Person]
    visits: list[VisitCount]
    overdue: list[Participant]
    refusals: dict[str, Refusals]
    balance: Balance
    free_bytes: int


def progress_of(roster: Roster) -> Progress:
    everyone = roster.everyone()
    participants = [one for one in everyone if not one.person.withdrawn_at]
    overdue = [one for one in participants if one.standing.overdue_days and one.person.link_hash]
    firsts = [one.first for one in participants if one.first]
    return Progress(
        participants,
        [one.person for one in everyone if one.person.withdrawn_at],
        _visit_counts(roster.store.protocol.visits, participants),
        sorted(overdue, key=lambda one: -one.standing.overdue_days),
        _refusals(participants),
        balance_of(pd.DataFrame(firsts, columns=FirstRecording._fields, dtype=object)),
        roster.store.free_bytes(),
    )


def _visit_counts(visits: list[VisitPlan], participants: list[Participant]) -> list[VisitCount]:
    """Nobody can do a visit with a revoked link, so theirs is neither open nor overdue."""
    finished = Counter(name for one in participants for name in one.finished)
    missed = Counter(name for one in participants for name in one.standing.missed)
    due = Counter(
        (one.standing.open.name, one.standing.overdue_days > 0)
        for one in participants
        if one.standing.open and one.person.link_hash
    )
    return [
        VisitCount(
            one.name, one.day, finished[one.name], due[one.name, False], due[one.name, True], missed[one.name]
        )
        for one in visits
    ]


def _refusals(participants: list[Participant]) -> dict[str, Refusals]:
    groups = defaultdict(list)
    for one in participants:
        if one.attempts:
            groups[one.group or NO_GROUP].append(one)
    return {
        group: Refusals(
            sum(one.attempts for one in members),
            Counter((attempt.task, attempt.reason) for one in members for attempt in one.refused),
            sum(one.takes for one in members),
            sum(attempt.in_cohort for one in members for attempt in one.refused),
        )
        for group, members in sorted(groups.items())
    }
