"""How far a collection has come, for the researcher's page."""

import json
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass

import pandas as pd

from phonate.app.collection import people
from phonate.app.collection.balance import Balance, balance_of
from phonate.app.collection.people import Person
from phonate.app.collection.schedule import Standing
from phonate.app.collection.store import Store
from phonate.app.collection.takes import ACCEPTED

NO_GROUP = "not known"


@dataclass(frozen=True)
class Participant:
    person: Person
    group: str
    consented: bool
    finished: set[str]
    standing: Standing

    @property
    def status(self) -> str:
        if self.person.link_hash is None:
            return "link revoked"
        if not self.consented:
            return "no consent yet"
        if self.standing.open:
            return f"{self.standing.open.name} is {'overdue' if self.standing.overdue_days else 'open'}"
        return f"next on {self.standing.next_day}" if self.standing.next_day else "at the end"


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


def progress_of(store: Store) -> Progress:
    protocol, now = store.protocol, store.now()
    with store.reading() as database:
        everyone = people.everyone(database)
        rows = database.execute("SELECT person FROM consents WHERE version = ?", [protocol.consent.version])
        consented = {person for (person,) in rows}
        finished = defaultdict(set)
        for person_id, name in database.execute("SELECT person, name FROM visits WHERE finished_at NOTNULL"):
            finished[person_id].add(name)
        facts = _first_facts(database, everyone, protocol.groups)
        groups = facts["group"].fillna(NO_GROUP).to_dict()
        refusals = _refusals(database, groups)
    participants = [
        Participant(
            one,
            groups[one.id],
            one.id in consented,
            finished[one.id],
            one.standing(protocol.visits, finished[one.id], now),
        )
        for one in everyone
        if not one.withdrawn_at
    ]
    reachable = [one for one in participants if one.person.link_hash]
    overdue = sorted(reachable, key=lambda one: -one.standing.overdue_days)
    visits = [
        VisitCount(
            visit.name,
            visit.day,
            sum(visit.name in one.finished for one in participants),
            sum(one.standing.open is visit and not one.standing.overdue_days for one in reachable),
            sum(one.standing.open is visit and one.standing.overdue_days > 0 for one in reachable),
            sum(visit.name in one.standing.missed for one in participants),
        )
        for visit in protocol.visits
    ]
    return Progress(
        participants,
        [one for one in everyone if one.withdrawn_at],
        visits,
        [one for one in overdue if one.standing.overdue_days],
        refusals,
        balance_of(facts.dropna(subset="device")),
        store.free_bytes(),
    )


def _first_facts(database: sqlite3.Connection, everyone: list[Person], question: str) -> pd.DataFrame:
    """Each person's group, age, sex and device at their first recording. Those who have made none have no device."""
    facts = {person.id: {"group": None if question else person.group_label or None} for person in everyone}
    for person_id, text, device, _ in database.execute(
        "SELECT person, answers, device, min(attempts.id) "
        "FROM attempts JOIN visits ON visits.id = visit GROUP BY person"
    ):
        answers = json.loads(text)
        facts[person_id] |= {
            "age": answers.get("age"),
            "sex": answers.get("sex"),
            "device": device or "unknown",
        }
        if question:
            answer = answers.get(question)
            facts[person_id]["group"] = answer and f"{question}: {answer}"
    return pd.DataFrame(list(facts.values()), list(facts), ["group", "age", "sex", "device"], dtype=object)


def _refusals(database: sqlite3.Connection, groups: dict[int, str]) -> dict[str, Refusals]:
    attempts: Counter[str] = Counter()
    takes: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    reasons: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for person_id, task, verdict, count, in_cohort in database.execute(
        "SELECT person, task, verdict, count(*), sum(in_cohort) FROM attempts JOIN visits ON visits.id = visit "
        "GROUP BY person, task, verdict"
    ):
        group = groups[person_id]
        attempts[group] += count
        takes[group] += in_cohort
        if verdict != ACCEPTED:
            reasons[group][task, verdict] += count
            lost[group] += in_cohort
    return {
        group: Refusals(attempts[group], reasons[group], takes[group], lost[group])
        for group in sorted(attempts)
    }
