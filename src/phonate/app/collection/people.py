"""The people of a store, and their links."""

import hashlib
import sqlite3
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from phonate.app.collection.protocol import VisitPlan
from phonate.app.collection.schedule import Standing, standing
from phonate.core.errors import UsageError


class Person(NamedTuple):
    """A row of the table `people`."""

    id: int
    name: str
    group_label: str
    handle: str
    link_hash: str | None
    invited_at: str
    utc_offset_min: int
    first_day: str | None
    withdrawn_at: str | None

    def date_at(self, time: datetime) -> date:
        """By the person's own clock, so that a visit opens at their midnight."""
        return (time + timedelta(minutes=self.utc_offset_min)).date()

    def standing(self, visits: Sequence[VisitPlan], finished: Collection[str], now: datetime) -> Standing:
        invited = self.date_at(datetime.fromisoformat(self.invited_at))
        first_day = date.fromisoformat(self.first_day) if self.first_day else None
        return standing(visits, finished, invited, first_day, self.date_at(now))


def hashed(token: str) -> str:
    """A token has 128 random bits, so its hash needs no salt and no slow function."""
    return hashlib.sha256(token.encode()).hexdigest()


def everyone(database: sqlite3.Connection) -> list[Person]:
    return [Person(*row) for row in database.execute("SELECT * FROM people ORDER BY id")]


def holder_of(database: sqlite3.Connection, token: str) -> Person | None:
    row = database.execute("SELECT * FROM people WHERE link_hash = ?", [hashed(token)]).fetchone()
    return row and Person(*row)


def named(database: sqlite3.Connection, name: str) -> Person:
    """In any letter case. Raises `UsageError`."""
    for person in everyone(database):
        if person.name.casefold() == name.strip().casefold():
            return person
    raise UsageError(f"Nobody named {name!r} was invited. The researcher's page lists everyone.")
