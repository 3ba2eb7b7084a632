"""What the holder of a link may see and do. Each step finds the person anew, within its own transaction."""

import sqlite3

from phonate.app.collection import people
from phonate.app.collection.database import stamp
from phonate.app.collection.messages import Agreement, AttemptLabel, OpenVisit, Receipt, State, out_of_step
from phonate.app.collection.people import Person
from phonate.app.collection.protocol import TaskPlan
from phonate.app.collection.questions import Answers
from phonate.app.collection.schedule import Standing
from phonate.app.collection.store import Store
from phonate.app.collection.takes import JudgedTake
from phonate.app.collection.visits import read_visit, store_answers, store_attempt
from phonate.app.collection.withdrawal import erase
from phonate.app.upload import RequestError
from phonate.core.progress import log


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
                visit = read_visit(self._store, database, person, standing.open.name)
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
                raise out_of_step("The consent text has changed. Read the new one.")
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
                raise out_of_step("That visit is not open.")
            store_answers(self._store, database, read_visit(self._store, database, person, name), answers)

    def expecting(self, label: AttemptLabel) -> TaskPlan | Receipt:
        """The task by which to judge a recording, or the receipt of one that is saved already."""
        with self._store.reading() as database:
            visit = read_visit(self._store, database, self._person(database), label.visit)
        return visit.receipt(label.key) or visit.task_of(label)

    def keep(self, label: AttemptLabel, take: JudgedTake) -> Receipt:
        """It is on disk when this returns."""
        with self._store.adding() as database:
            visit = read_visit(self._store, database, self._person(database), label.visit)
            return visit.receipt(label.key) or store_attempt(self._store, database, visit, label, take)

    def withdraw(self) -> None:
        gone = erase(self._store, self.person())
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
