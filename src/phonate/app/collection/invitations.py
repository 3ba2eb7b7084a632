"""Personal links: making, renewing and revoking them."""

import re
import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import segno

from phonate.app.collection import pages, people
from phonate.app.collection.database import setting, stamp
from phonate.app.collection.store import Store
from phonate.app.collection.table_rows import has_groups
from phonate.app.listening import Listening
from phonate.cohort.people import loose_key
from phonate.cohort.table import value_key
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.files import PathLike, atomic_file
from phonate.core.outputs import require_replaceable

ADDRESS = "address"
"""The setting that holds where the server was last reached."""
MAX_INVITATIONS = 2_000
_NAME = re.compile(r"[^\W_][\w .-]{0,39}")


@dataclass(frozen=True)
class Invitation:
    """A participant's link. Whoever has it can record as that person, and withdraw them.

    Attributes
    ----------
    person : str
        Their id.
    link : str
        The address that they open.
    qr_code : segno.QRCode
        The link as a QR code, whose `save` writes a PNG, SVG or PDF file.

    Examples
    --------
    >>> first.qr_code.save("P001.png", scale=8)
    """

    person: str
    link: str = field(repr=False)

    @property
    def qr_code(self) -> segno.QRCode:
        """Its `save` writes a PNG, SVG or PDF."""
        return segno.make_qr(self.link, error="m")


def invite(
    directory: PathLike,
    *persons: str,
    group: str | None = None,
    renew: bool = False,
    url: str | None = None,
    sheet: PathLike | None = None,
) -> list[Invitation]:
    """Make a personal link for each participant.

    Only the links' hashes are stored, so keep what this returns, or name a `sheet` to print.

    Parameters
    ----------
    directory : path
        The folder that `collect` writes to.
    *persons : str
        Their ids. Use codes, not names.
    group : str
        Their label in the cohort's column `group`, for what you know better than they do, such as a diagnosis.
    renew : bool
        Whether someone who was invited before gets a new link. Their old one then stops working.
    url : str
        The server's address; by default the one at which it last ran.
    sheet : path
        An .html file to write, with a page and a QR code for each person.

    Returns
    -------
    list of Invitation
        One for each person, in order.

    Examples
    --------
    >>> first, second = phonate.invite("voices", "P001", "P002", url="https://voice.example.org/")
    >>> first.link.startswith("https://voice.example.org/#link=")
    True
    """
    store, names = Store.open(directory), _checked(persons)
    if group is not None and not (value_key(group) and group.isprintable()):
        raise UsageError(f"{argument('group')} must be a label such as PD or control, not {group!r}.")
    if sheet is not None:
        # An earlier sheet has the only copy of its links.
        require_replaceable(Path(sheet), is_own=lambda path: False)
    if renew:
        store.settle()  # someone may return whose withdrawal was cut short
    with store.reading() as database:
        changes_tables = group is not None and (renew or not has_groups(database))
    with store.revising() if changes_tables else store.writing() as database:
        address = (
            Listening(url=url, behind_proxy=True).links(0, None)[0] if url else setting(database, ADDRESS)
        )
        if not address:
            raise UsageError(f"The server has not run yet, so give its address with {argument('url')}.")
        known = {loose_key(person.name): person for person in people.everyone(database)}
        invitations = []
        for name in names:
            earlier, token = known.get(loose_key(name)), secrets.token_urlsafe(16)
            if earlier:
                _require_renewable(name, earlier, renew)
                name = earlier.name
            _store_link(database, name, token, group and group.strip(), stamp(store.now()))
            # After a #, which browsers never send, so that no proxy's log gets it.
            invitations.append(Invitation(name, f"{address}#link={token}"))
        if sheet is not None:  # before the commit: a link that nobody was given would be lost
            with atomic_file(sheet) as scratch:
                scratch.touch(0o600)
                scratch.write_text(pages.invitation_sheet(database, store.protocol, invitations), "utf-8")
    return invitations


def revoke(directory: PathLike, *persons: str) -> None:
    """Make participants' links stop working, and keep what they have given.

    Parameters
    ----------
    directory : path
        The folder that `collect` writes to.
    *persons : str
        Their ids.

    Examples
    --------
    >>> phonate.revoke("voices", "P001")
    """
    with Store.open(directory).writing() as database:
        for name in persons:
            database.execute(
                "UPDATE people SET link_hash = NULL WHERE id = ?", [people.named(database, name).id]
            )


def _checked(persons: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}
    for person in persons:
        name = " ".join(person.split()) if isinstance(person, str) else ""
        if not (_NAME.fullmatch(name) and value_key(name)):
            raise UsageError(
                f"{person!r:.60} cannot be an id. Give each id apart, as a code such as P001 of up to 40 letters, "
                "digits or _.- signs."
            )
        if (key := loose_key(name)) in names:
            raise UsageError(
                f"A study would take {names[key]!r} and {name!r} for one person. Give each once."
            )
        names[key] = name
    if not 0 < len(names) <= MAX_INVITATIONS:
        raise UsageError(f"Name from 1 to {MAX_INVITATIONS:,} people at a time.")
    return list(names.values())


def _require_renewable(name: str, earlier: people.Person, renew: bool) -> None:
    if name.casefold() != earlier.name.casefold():
        raise UsageError(
            f"A study would take {name!r} for {earlier.name!r}, who is invited. Choose another id."
        )
    if not renew:
        raise UsageError(
            f"{earlier.name} {'has withdrawn' if earlier.withdrawn_at else 'is invited already'}, so nobody was "
            f"invited now. For a new link in place of the old, pass {argument('renew')}."
        )


def _store_link(database: sqlite3.Connection, name: str, token: str, group: str | None, time: str) -> None:
    """Someone who returns after withdrawing starts afresh, with a handle under which no phone holds a take."""
    database.execute(
        """INSERT INTO people (name, group_label, handle, link_hash, invited_at)
        VALUES (:name, coalesce(:group, ''), :handle, :hash, :time)
        ON CONFLICT (name) DO UPDATE SET
            link_hash = :hash, group_label = coalesce(:group, group_label), withdrawn_at = NULL,
            handle = iif(withdrawn_at NOTNULL, :handle, handle),
            invited_at = iif(withdrawn_at NOTNULL, :time, invited_at)""",
        {
            "name": name,
            "group": group,
            "handle": secrets.token_hex(8),
            "hash": people.hashed(token),
            "time": time,
        },
    )
