"""The collection's pages: the participant's, the researcher's, and the sheet of invitations."""

import functools
import html
import json
import math
import sqlite3
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from phonate.app import site
from phonate.app.catalogue import Catalogue, load_catalogue
from phonate.app.collection.balance import LEAST_PEOPLE
from phonate.app.collection.database import set_setting, setting
from phonate.app.collection.progress import NO_GROUP, Progress
from phonate.app.collection.protocol import Protocol
from phonate.app.collection.store import Store

if TYPE_CHECKING:
    from phonate.app.collection.invitations import Invitation

RESEARCHER = "researcher.html"
_LOW_DISK_BYTES = 1_000_000_000
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters["figure"] = lambda value, form: "–" if math.isnan(value) else format(value, form)
_SHEET_WORDS = "sheet words"
"""The setting that holds them, since `invite` has no protocol file and no file of words."""
# Faster than this, a minute of sound would not fit in one upload.
_RATES_HZ = (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


def site_files(catalogue: Catalogue) -> site.Files:
    """The participant's page and the researcher's. Neither holds anything of the study."""
    own = files(__package__)
    manifest = json.loads(site.manifest(catalogue))
    del manifest["start_url"]  # a home screen's icon then opens the person's own link
    found = site.assemble(
        [own / "page"], catalogue, {"rates": _RATES_HZ}, extra={site.MANIFEST: json.dumps(manifest).encode()}
    )
    return found | {file.name: file.read_bytes() for file in (own / "researcher").iterdir()}


def progress_page(store: Store, progress: Progress) -> str:
    """The content of the researcher's page."""
    totals = {
        "Invited": len(progress.participants) + len(progress.withdrawn),
        "Consented": sum(one.consented for one in progress.participants),
        "Visits done": sum(visit.finished for visit in progress.visits),
        "Recordings": sum(one.attempts for one in progress.refusals.values()),
        "Overdue": len(progress.overdue),
        "Withdrawn": len(progress.withdrawn),
    }
    return _TEMPLATES.get_template("progress.html").render(
        title=store.protocol.title,
        now=store.now(),
        progress=progress,
        totals=totals,
        reasons=sorted({reason for one in progress.refusals.values() for reason in one.by_reason}),
        everyone=_rows(
            (one.person.name, one.group or NO_GROUP, len(one.finished), one.status)
            for one in progress.participants
        ),
        overdue=_rows(
            (one.person.name, one.standing.open.name, one.standing.overdue_days)
            for one in progress.overdue
            if one.standing.open
        ),
        least_people=LEAST_PEOPLE,
        low_bytes=_LOW_DISK_BYTES,
    )


def _rows(rows: Iterable[Sequence[object]]) -> Markup:
    """Rows of a table, each headed by its first cell. For thousands of them, a template is several times slower."""
    cell = functools.cache(lambda value: f"<td>{html.escape(str(value))}</td>")
    return Markup(
        "".join(
            f'<tr><th scope="row">{html.escape(str(name))}</th>{"".join(map(cell, cells))}</tr>'
            for name, *cells in rows
        )
    )


def keep_sheet_words(database: sqlite3.Connection, catalogue: Catalogue) -> None:
    wanted = ("language.", "collect.sheet.", "collect.contact")
    words = {key: text for key, text in catalogue.words.items() if key.startswith(wanted)}
    set_setting(database, _SHEET_WORDS, json.dumps(words))


def invitation_sheet(
    database: sqlite3.Connection, protocol: Protocol, invitations: Sequence["Invitation"]
) -> str:
    catalogue = Catalogue({**load_catalogue().words, **json.loads(setting(database, _SHEET_WORDS) or "{}")})
    return _TEMPLATES.get_template("sheet.html").render(
        protocol=protocol, say=catalogue.say, invitations=invitations
    )
