"""One person's visit: its answers and attempts, and what is left to do."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from phonate.app.collection.database import stamp
from phonate.app.collection.messages import AttemptLabel, NextTake, Receipt, out_of_step
from phonate.app.collection.people import Person
from phonate.app.collection.protocol import Protocol, TaskPlan
from phonate.app.collection.questions import Answer, Answers, Prompt
from phonate.app.collection.store import Store
from phonate.app.collection.takes import ACCEPTED, JudgedTake, refusal_named
from phonate.app.upload import RequestError


@dataclass(frozen=True)
class Visit:
    id: int | None
    """None until it is stored."""
    person: Person
    name: str
    protocol: Protocol
    answers: dict[str, Answer]
    carried: Sequence[str]
    """The questions whose answers come from an earlier visit."""
    started_at: str
    attempts: Sequence[sqlite3.Row] = ()

    @property
    def prompts(self) -> dict[str, Prompt]:
        asked = {} if self.attempts else self.protocol.prompts
        return {name: prompt for name, prompt in asked.items() if name not in self.carried}

    def takes_left(self) -> list[NextTake]:
        done = {(row["task"], row["take"]) for row in self.attempts if row["in_cohort"]}
        takes = self.protocol.takes
        return [
            NextTake(task, take, number, len(takes))
            for number, (task, take) in enumerate(takes, 1)
            if (task.name, take) not in done
        ]

    def attempts_at(self, label: AttemptLabel) -> list[sqlite3.Row]:
        return [row for row in self.attempts if (row["task"], row["take"]) == (label.task, label.take)]

    def receipt(self, key: str) -> Receipt | None:
        for row in self.attempts:
            if row["key"] == key:
                again = (row["task"], row["take"]) in [(one.task.name, one.take) for one in self.takes_left()]
                return Receipt(row["verdict"], refusal_named(row["verdict"], row["message"]), again)
        return None

    def task_of(self, label: AttemptLabel) -> TaskPlan:
        """The protocol bounds what one link can store: so many attempts, each so many seconds long."""
        if self.id is None or self.prompts.keys() - self.answers.keys():
            raise out_of_step("The visit's questions come before its recordings.")
        for task, take in self.protocol.takes:
            if (task.name, take) == (label.task, label.take) and len(self.attempts_at(label)) < task.attempts:
                return task
        raise out_of_step("The visit has no such take, or the take has had all its attempts.")


def read_visit(store: Store, database: sqlite3.Connection, person: Person, name: str) -> Visit:
    """As it is stored, or else as it would begin now."""
    row = database.execute("SELECT * FROM visits WHERE person = ? AND name = ?", [person.id, name]).fetchone()
    if row:
        attempts = database.execute("SELECT * FROM attempts WHERE visit = ?", [row["id"]]).fetchall()
        protocol, answers, carried = store.protocols[row["protocol"]], row["answers"], row["carried"]
        return Visit(
            row["id"],
            person,
            name,
            protocol,
            json.loads(answers),
            json.loads(carried),
            row["started_at"],
            attempts,
        )
    once = {key for key, prompt in store.protocol.prompts.items() if prompt.once}
    earlier = database.execute("SELECT answers FROM visits WHERE person = ? ORDER BY id", [person.id])
    known = {key: answer for (text,) in earlier for key, answer in json.loads(text).items() if key in once}
    # `track` orders visits by their times, so two must never share a second.
    (latest,) = database.execute(
        "SELECT max(finished_at) FROM visits WHERE person = ?", [person.id]
    ).fetchone()
    start = max(store.now(), datetime.fromisoformat(latest) + timedelta(seconds=1)) if latest else store.now()
    return Visit(None, person, name, store.protocol, known, list(known), stamp(start))


def store_answers(store: Store, database: sqlite3.Connection, visit: Visit, answers: Answers) -> None:
    """Add them to the visit's own, or replace those. A visit is first stored here."""
    for question, answer in answers.items():
        if question not in visit.prompts:
            raise out_of_step("That question is not being asked.")
        if not visit.prompts[question].admits(answer):
            raise RequestError(422, "out-of-step", f"That is no answer to {question!r}.")
    database.execute(
        "INSERT INTO visits (person, name, protocol, answers, carried, started_at) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (person, name) DO UPDATE SET answers = excluded.answers",
        [
            *(visit.person.id, visit.name, store.protocol_id),
            *(json.dumps(visit.answers | dict(answers)), json.dumps(visit.carried), visit.started_at),
        ],
    )


def store_attempt(
    store: Store, database: sqlite3.Connection, visit: Visit, label: AttemptLabel, take: JudgedTake
) -> Receipt:
    """Call it within `store.adding`. A visit that has begun takes its recordings however late they come."""
    person, task, earlier = visit.person, visit.task_of(label), visit.attempts_at(label)
    number, is_done = len(earlier) + 1, any(row["in_cohort"] for row in earlier)
    # The last refusal stands for its take, so that a study counts whom the gate turns away.
    in_cohort = not is_done and (take.verdict == ACCEPTED or number == task.attempts)
    time = max(store.now() - timedelta(seconds=label.waited_s), datetime.fromisoformat(visit.started_at))
    room = f"{visit.id}-room-{hashlib.sha256(take.room).hexdigest()[:12]}.flac"
    row = label.model_dump(exclude={"waited_s"}) | {
        "visit": visit.id,
        "attempt": number,
        "time": stamp(time),
        "verdict": take.verdict,
        "message": take.message,
        "in_cohort": in_cohort,
        "room_file": store.keep(person.id, room, take.room),
        "file": store.keep(person.id, f"{visit.id}-{task.name}-{label.take}-{number}.flac", take.voice),
    }
    database.execute(f"INSERT INTO attempts ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    if person.first_day is None:
        first_day = person.date_at(time).isoformat()
        database.execute("UPDATE people SET first_day = ? WHERE id = ?", [first_day, person.id])
    if in_cohort and len(visit.takes_left()) == 1:
        database.execute("UPDATE visits SET finished_at = ? WHERE id = ?", [stamp(time), visit.id])
    return Receipt(take.verdict, refusal_named(take.verdict, take.message), not (is_done or in_cohort))
