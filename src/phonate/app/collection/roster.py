"""Where each participant stands. Only those for whom something has changed are read again."""

import json
import sqlite3
import threading
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from phonate.app.collection.people import Person
from phonate.app.collection.protocol import Protocol
from phonate.app.collection.questions import Answer
from phonate.app.collection.schedule import Standing
from phonate.app.collection.store import Store
from phonate.app.collection.takes import ACCEPTED

_PEOPLE = "SELECT *, id IN (SELECT person FROM consents WHERE version = ?) FROM people ORDER BY id"
_ATTEMPTS = """
    SELECT name, finished_at, answers, task, verdict, in_cohort, device
    FROM visits JOIN attempts ON visits.id = visit WHERE person = ? ORDER BY attempts.id"""
_NEW_ATTEMPTS = (
    "SELECT attempts.id, person FROM attempts JOIN visits ON visits.id = visit WHERE attempts.id > ?"
)


class FirstRecording(NamedTuple):
    """What was known of a person when they first recorded."""

    group: str | None
    age: Answer
    sex: Answer
    device: str


class RefusedAttempt(NamedTuple):
    task: str
    reason: str
    in_cohort: bool


@dataclass(frozen=True)
class Participant:
    person: Person
    as_of: date
    """The person's own date, for which `standing` holds."""
    group: str | None
    consented: bool
    finished: frozenset[str]
    standing: Standing
    first: FirstRecording | None
    attempts: int
    takes: int
    refused: tuple[RefusedAttempt, ...]

    @property
    def status(self) -> str:
        if self.person.link_hash is None:
            return "link revoked"
        if not self.consented:
            return "no consent yet"
        if self.standing.open:
            return f"{self.standing.open.name} is {'overdue' if self.standing.overdue_days else 'open'}"
        return f"next on {self.standing.next_day}" if self.standing.next_day else "at the end"


class Roster:
    """An entry changes only with its person's row, consent or date, or with a new attempt of theirs."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._entries: dict[int, Participant] = {}
        self._last_attempt = 0
        self._lock = threading.Lock()

    def everyone(self) -> list[Participant]:
        """In the order of their invitations, with those who have withdrawn."""
        protocol, now = self.store.protocol, self.store.now()
        with self._lock, self.store.reading() as database:
            for attempt_id, person_id in database.execute(_NEW_ATTEMPTS, [self._last_attempt]):
                self._entries.pop(person_id, None)
                self._last_attempt = max(self._last_attempt, attempt_id)
            for *cells, consented in database.execute(_PEOPLE, [protocol.consent.version]):
                entry = self._entries.get(cells[0])
                if not (
                    entry
                    and (entry.person, entry.consented) == (tuple(cells), consented)
                    and entry.as_of == entry.person.date_at(now)
                ):
                    self._entries[cells[0]] = _read(database, protocol, Person(*cells), bool(consented), now)
            return [self._entries[person_id] for person_id in sorted(self._entries)]


def _read(
    database: sqlite3.Connection, protocol: Protocol, person: Person, consented: bool, now: datetime
) -> Participant:
    attempts = database.execute(_ATTEMPTS, [person.id]).fetchall()
    answers = json.loads(attempts[0]["answers"]) if attempts else {}
    if question := protocol.groups:
        group = f"{question}: {answers[question]}" if answers.get(question) else None
    else:
        group = person.group_label or None
    first = None
    if attempts:
        age, sex = map(answers.get, protocol.demographics)
        first = FirstRecording(group, age, sex, attempts[0]["device"] or "unknown")
    finished = frozenset(row["name"] for row in attempts if row["finished_at"])
    return Participant(
        person=person,
        as_of=person.date_at(now),
        group=group,
        consented=consented,
        finished=finished,
        standing=person.standing(protocol.visits, finished, now),
        first=first,
        attempts=len(attempts),
        takes=sum(row["in_cohort"] for row in attempts),
        refused=tuple(
            RefusedAttempt(row["task"], row["verdict"], bool(row["in_cohort"]))
            for row in attempts
            if row["verdict"] != ACCEPTED
        ),
    )
