"""What the holder of a link may see and do. Each step finds the person anew, within its own transaction."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from phonate.app.collection import people
from phonate.app.collection.database import stamp
from phonate.app.collection.people import Person
from phonate.app.collection.protocol import Consent, Protocol, TaskPlan
from phonate.app.collection.questions import Answer, Answers, Prompt
from phonate.app.collection.schedule import Standing
from phonate.app.collection.store import Store
from phonate.app.collection.takes import ACCEPTED, JudgedTake, refusal_named
from phonate.app.collection.withdrawal import erase
from phonate.app.upload import RequestError
from phonate.core.progress import log

_Printable = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\P{C}*$")]


class Agreement(BaseModel):
    version: str
    utc_offset_min: Annotated[int, Field(ge=-720, le=840)] = 0


class AttemptLabel(BaseModel):
    """What the page says of a recording."""

    key: Annotated[str, StringConstraints(pattern=r"^[0-9a-zA-Z-]{16,64}$")]
    visit: str
    task: str
    take: int
    device: Annotated[_Printable, Field(max_length=80)] = ""
    browser: Annotated[_Printable, Field(max_length=300)] = ""
    gain_control: bool = False
    waited_s: Annotated[float, Field(ge=0, le=1e9)] = 0
    """Since it was recorded. A phone's clock may be wrong, but it still measures a wait."""


@dataclass(frozen=True)
class Receipt:
    """An attempt is saved."""

    verdict: str
    refusal: str | None
    """The name under which the catalogue has the gate's advice."""
    again: bool
    """Whether the take is still to be done."""


@dataclass(frozen=True)
class NextTake:
    task: TaskPlan
    take: int
    number: int
    """Among all the takes of the visit, from 1."""
    of: int


@dataclass(frozen=True)
class OpenVisit:
    name: str
    number: int
    of: int
    begun: bool
    prompts: list[Prompt]
    """Empty once recording has begun, since the answers are then fixed."""
    answers: Answers
    take: NextTake


@dataclass(frozen=True)
class State:
    """All that the page is told. It holds no score and no measure."""

    handle: str
    title: str
    contact: str
    consent: Consent
    consented: bool
    has_taken_part: bool
    """Whether they have consented to any version."""
    visit: OpenVisit | None
    next_day: date | None


@dataclass(frozen=True)
class _Visit:
    """With no `id`, it is not stored yet."""

    id: int | None
    protocol: Protocol
    answers: dict[str, Answer]
    carried: Sequence[str]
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


def _out_of_step(message: str) -> RequestError:
    return RequestError(409, "out-of-step", message)


class Participation:
    """Every method raises `RequestError` for a link that is unknown, revoked or withdrawn."""

    def __init__(self, store: Store, token: str) -> None:
        self._store = store
        self._token = token

    def person(self) -> Person:
        with self._store.reading() as database:
            return self._person(database)

    def state(self) -> State:
        protocol = self._store.protocol
        with self._store.reading() as database:
            person = self._person(database)
            consented, standing = self._has_consented(database, person), self._standing(database, person)
            ever = database.execute("SELECT 1 FROM consents WHERE person = ?", [person.id]).fetchone()
            shown = None
            if consented and standing.open:
                visit = self._visit(database, person, standing.open.name)
                shown = OpenVisit(
                    standing.open.name,
                    protocol.visits.index(standing.open) + 1,
                    len(protocol.visits),
                    visit.id is not None,
                    list(visit.prompts.values()),
                    {name: answer for name, answer in visit.answers.items() if name in visit.prompts},
                    visit.takes_left()[0],
                )
        return State(
            person.handle,
            protocol.title,
            protocol.contact,
            protocol.consent,
            consented,
            bool(ever),
            shown,
            standing.next_day,
        )

    def consent(self, agreement: Agreement) -> None:
        store = self._store
        with store.adding() as database:
            person = self._person(database)
            if agreement.version != store.protocol.consent.version:
                raise _out_of_step("The consent text has changed. Read the new one.")
            database.execute(
                "INSERT OR IGNORE INTO consents (person, protocol, version, time) VALUES (?, ?, ?, ?)",
                [person.id, store.protocol_id, agreement.version, stamp(store.now())],
            )
            database.execute(
                "UPDATE people SET utc_offset_min = ? WHERE id = ?", [agreement.utc_offset_min, person.id]
            )

    def answer(self, name: str, answers: Answers) -> None:
        """Begin the open visit if need be, and add these answers to it or replace them."""
        with self._store.writing() as database:
            person = self._person(database)
            current = self._standing(database, person).open
            if not (self._has_consented(database, person) and current and current.name == name):
                raise _out_of_step("That visit is not open.")
            visit = self._visit(database, person, name)
            for question, answer in answers.items():
                if question not in visit.prompts:
                    raise _out_of_step("That question is not being asked.")
                if not visit.prompts[question].admits(answer):
                    raise RequestError(422, "out-of-step", f"That is no answer to {question!r}.")
            database.execute(
                "INSERT INTO visits (person, name, protocol, answers, carried, started_at) VALUES (?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (person, name) DO UPDATE SET answers = excluded.answers",
                [
                    *(person.id, name, self._store.protocol_id),
                    *(json.dumps(visit.answers | dict(answers)), json.dumps(visit.carried), visit.started_at),
                ],
            )

    def expecting(self, label: AttemptLabel) -> TaskPlan | Receipt:
        """The task by which to judge a recording, or the receipt of one that is saved already."""
        with self._store.reading() as database:
            visit = self._visit(database, self._person(database), label.visit)
        return visit.receipt(label.key) or _task_of(visit, label)

    def keep(self, label: AttemptLabel, take: JudgedTake) -> Receipt:
        """It is on disk when this returns. A visit that has begun takes its recordings however late they come."""
        store = self._store
        with store.adding() as database:
            person = self._person(database)
            visit = self._visit(database, person, label.visit)
            if receipt := visit.receipt(label.key):
                return receipt
            task, earlier = _task_of(visit, label), visit.attempts_at(label)
            number, is_done = len(earlier) + 1, any(row["in_cohort"] for row in earlier)
            # The last refusal stands for its take, so that a study counts whom the gate turns away.
            in_cohort = not is_done and (take.verdict == ACCEPTED or number == task.attempts)
            time = max(
                store.now() - timedelta(seconds=label.waited_s), datetime.fromisoformat(visit.started_at)
            )
            room = f"{visit.id}-room-{hashlib.sha256(take.room).hexdigest()[:12]}.flac"
            row = label.model_dump(exclude={"waited_s"}) | {
                "visit": visit.id,
                "attempt": number,
                "time": stamp(time),
                "verdict": take.verdict,
                "message": take.message,
                "in_cohort": in_cohort,
                "room_file": store.keep(person.id, room, take.room),
                "file": store.keep(
                    person.id, f"{visit.id}-{task.name}-{label.take}-{number}.flac", take.voice
                ),
            }
            database.execute(f"INSERT INTO attempts ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
            if person.first_day is None:
                first_day = person.date_at(time).isoformat()
                database.execute("UPDATE people SET first_day = ? WHERE id = ?", [first_day, person.id])
            if in_cohort and len(visit.takes_left()) == 1:
                database.execute("UPDATE visits SET finished_at = ? WHERE id = ?", [stamp(time), visit.id])
        return Receipt(take.verdict, refusal_named(take.verdict, take.message), not (is_done or in_cohort))

    def withdraw(self) -> None:
        with self._store.revising() as database:
            gone = erase(self._store, database, self._person(database))
        log.warning(f"{gone.person} has withdrawn. Erase them from your backups and earlier studies too.")

    def _person(self, database: sqlite3.Connection) -> Person:
        person = people.holder_of(database, self._token)
        if person is None:
            raise RequestError(401, "no-link", "This link is not valid. Ask the study team for a new one.")
        if person.withdrawn_at:
            raise RequestError(410, "withdrawn", "The holder of this link has left the study.")
        return person

    def _has_consented(self, database: sqlite3.Connection, person: Person) -> bool:
        wanted = [person.id, self._store.protocol.consent.version]
        return bool(
            database.execute("SELECT 1 FROM consents WHERE person = ? AND version = ?", wanted).fetchone()
        )

    def _standing(self, database: sqlite3.Connection, person: Person) -> Standing:
        rows = database.execute(
            "SELECT name FROM visits WHERE person = ? AND finished_at NOTNULL", [person.id]
        )
        return person.standing(self._store.protocol.visits, {name for (name,) in rows}, self._store.now())

    def _visit(self, database: sqlite3.Connection, person: Person, name: str) -> _Visit:
        store = self._store
        row = database.execute(
            "SELECT * FROM visits WHERE person = ? AND name = ?", [person.id, name]
        ).fetchone()
        if row:
            attempts = database.execute("SELECT * FROM attempts WHERE visit = ?", [row["id"]]).fetchall()
            answers, carried = json.loads(row["answers"]), json.loads(row["carried"])
            return _Visit(
                row["id"], store.protocols[row["protocol"]], answers, carried, row["started_at"], attempts
            )
        once = {name for name, prompt in store.protocol.prompts.items() if prompt.once}
        earlier = database.execute("SELECT answers FROM visits WHERE person = ? ORDER BY id", [person.id])
        known = {
            name: answer for (text,) in earlier for name, answer in json.loads(text).items() if name in once
        }
        # `track` orders visits by their times, so two must never share a second.
        (latest,) = database.execute(
            "SELECT max(finished_at) FROM visits WHERE person = ?", [person.id]
        ).fetchone()
        start = (
            max(store.now(), datetime.fromisoformat(latest) + timedelta(seconds=1)) if latest else store.now()
        )
        return _Visit(None, store.protocol, known, list(known), stamp(start))


def _task_of(visit: _Visit, label: AttemptLabel) -> TaskPlan:
    """The protocol bounds what one link can store: so many attempts, each so many seconds long."""
    if visit.id is None or visit.prompts.keys() - visit.answers.keys():
        raise _out_of_step("The visit's questions come before its recordings.")
    for task, take in visit.protocol.takes:
        if (task.name, take) == (label.task, label.take) and len(visit.attempts_at(label)) < task.attempts:
            return task
    raise _out_of_step("The visit has no such take, or the take has had all its attempts.")
