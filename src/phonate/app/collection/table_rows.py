"""The columns and rows of a store's CSV files, as its database gives them."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from phonate.app.collection.protocol import Protocol
from phonate.app.collection.questions import Scale
from phonate.cohort.columns import COLLECTED_COLUMNS

COHORT, ATTEMPTS, CONSENTS = NAMES = ("cohort.csv", "attempts.csv", "consents.csv")
_OF_ATTEMPT = ("attempt", "verdict", "in_cohort", "browser", "gain_control")
OWN_COLUMNS = (*COLLECTED_COLUMNS, *_OF_ATTEMPT, "group")

_ATTEMPTS = """
    SELECT attempts.id AS _id, people.name AS person, visits.name AS visit, time, task, take, file, room_file, device,
        attempt, verdict, in_cohort, browser, gain_control, group_label AS "group", protocol, answers
    FROM attempts JOIN visits ON visits.id = attempts.visit JOIN people ON people.id = visits.person
    WHERE attempts.id > ? AND in_cohort >= ? ORDER BY attempts.id"""
_CONSENTS = """
    SELECT consents.id AS _id, name AS person, version, time FROM consents JOIN people ON people.id = consents.person
    WHERE consents.id > ? ORDER BY consents.id"""


@dataclass(frozen=True)
class TableRows:
    database: sqlite3.Connection
    protocols: Mapping[int, Protocol]

    def header(self, name: str) -> list[str]:
        """The person always comes first."""
        if name == CONSENTS:
            return ["person", "version", "time"]
        questions = [one for protocol in self.protocols.values() for one in protocol.questions]
        columns = [
            *COLLECTED_COLUMNS,
            *["group"] * has_groups(self.database),
            *(one.name for one in questions),
        ]
        if name == ATTEMPTS:
            # Not in the cohort: a study would audit each item as a rival of its own total.
            items = [item for one in questions if isinstance(one, Scale) for item in one.item_scores({})]
            columns += [*items, *_OF_ATTEMPT]
        return list(dict.fromkeys(columns))

    def after(self, name: str, last_id: int) -> Iterator[Mapping[str, Any]]:
        """The rows whose `_id` is greater, in order."""
        if name == CONSENTS:
            yield from map(dict, self.database.execute(_CONSENTS, [last_id]))
            return
        for row in self.database.execute(_ATTEMPTS, [last_id, name == COHORT]):
            cells, answers = dict(zip(row.keys(), row, strict=True)), json.loads(row["answers"])
            for question in self.protocols[row["protocol"]].questions:
                cells[question.name] = question.value(answers)
                if name == ATTEMPTS and isinstance(question, Scale):
                    cells |= question.item_scores(answers)
            yield cells


def has_groups(database: sqlite3.Connection) -> bool:
    """Whether the tables have the column `group`."""
    return bool(database.execute("SELECT 1 FROM people WHERE group_label != ''").fetchone())
