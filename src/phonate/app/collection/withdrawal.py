"""Erasing a person's recordings and answers."""

from dataclasses import dataclass
from pathlib import Path

from phonate.app.collection import people
from phonate.app.collection.database import stamp
from phonate.app.collection.store import Store
from phonate.app.collection.tables import edited_copies
from phonate.core.files import PathLike


@dataclass(frozen=True)
class Withdrawal:
    """What was erased."""

    person: str
    visits: int
    recordings: int
    edited_copies: tuple[Path, ...]
    """Tables in the folder that you edited. They may hold the person's answers, and are yours to clear."""


def withdraw(directory: PathLike, person: str) -> Withdrawal:
    """Erase a participant's recordings, answers and consent, for good. The server may be running.

    Only the id and the times of invitation and withdrawal remain, so that you know whom to remove from backups and
    earlier studies.

    Parameters
    ----------
    directory : path
        The folder that `collect` writes to.
    person : str
        Their id.

    Returns
    -------
    object
        The `person`, and how many `visits` and `recordings` were erased. Its `edited_copies` are tables in the
        folder that you edited. They may still hold the person's answers, and are yours to clear.

    Examples
    --------
    >>> phonate.withdraw("voices", "P002").recordings
    0
    """
    store = Store.open(directory)
    with store.reading() as database:
        leaver = people.named(database, person)
    return erase(store, leaver)


def erase(store: Store, person: people.Person) -> Withdrawal:
    with store.revising(erased=person.name) as database:
        (recordings,) = database.execute(
            "SELECT count(*) FROM attempts JOIN visits ON visits.id = visit WHERE person = ?", [person.id]
        ).fetchone()
        visits = database.execute("DELETE FROM visits WHERE person = ?", [person.id]).rowcount
        database.execute("DELETE FROM consents WHERE person = ?", [person.id])
        database.execute(
            "UPDATE people SET group_label = '', utc_offset_min = 0, first_day = NULL, "
            "withdrawn_at = coalesce(withdrawn_at, ?) WHERE id = ?",
            [stamp(store.now()), person.id],
        )
    return Withdrawal(person.name, visits, recordings, tuple(edited_copies(store.folder)))
