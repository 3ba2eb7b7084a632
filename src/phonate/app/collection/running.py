"""Running a collection's server."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from phonate.app import serve
from phonate.app.catalogue import Catalogue
from phonate.app.collection import pages
from phonate.app.collection.database import set_setting, setting
from phonate.app.collection.invitations import ADDRESS
from phonate.app.collection.protocol_file import ProtocolFile
from phonate.app.collection.server import create_app
from phonate.app.collection.store import Store, make_room
from phonate.app.listening import Listening
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.progress import log


@dataclass(frozen=True)
class Collecting:
    """A server that has begun to answer."""

    address: str
    researcher_link: str = field(repr=False)


def collect(
    protocol: PathLike,
    directory: PathLike,
    *,
    language: str | None = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    cert: PathLike | None = None,
    key: PathLike | None = None,
    self_signed: bool = False,
    behind_proxy: bool = False,
    url: str | None = None,
    token: str | None = None,
    ready: Callable[[Collecting], None] = lambda server: print(server.researcher_link, flush=True),
) -> None:
    """Serve a study to participants' phones, and store what they give, until interrupted.

    Run it again to go on, with the same protocol or an amended one. Beyond this computer it needs HTTPS, from `cert`
    and `key`, from `self_signed`, or from `behind_proxy`.

    Parameters
    ----------
    protocol : path
        The TOML file with the consent text, questions, tasks and visits.
    directory : path
        The folder that holds the collection.
    language : str
        "en", "es" or a file of words, in place of the protocol's language.
    host : str
        The address to listen on. "0.0.0.0" lets other machines connect.
    port : int
        The port to listen on. 0 takes a free one.
    cert : path
        A PEM certificate to serve HTTPS with.
    key : path
        That certificate's private key.
    self_signed : bool
        Whether to serve HTTPS with a certificate of its own, for a trial.
    behind_proxy : bool
        Whether a proxy in front provides HTTPS. It needs `url`.
    url : str
        The https address that people will open.
    token : str
        The credential for the researcher's page; by default a new one.
    ready : function
        It is called once the server answers, with an object that has its `address` and `researcher_link`. By
        default it prints that link.

    Examples
    --------
    >>> phonate.collect("protocol.toml", "voices")  # doctest: +SKIP
    """
    cert_file, key_file = (Path(path) if path else None for path in (cert, key))
    token = token or secrets.token_urlsafe(16)
    listening = Listening(host, port, token, cert_file, key_file, self_signed, behind_proxy, url)
    if behind_proxy and not url:
        raise UsageError("Behind a proxy, give the address that people will open with --url.")
    source, folder = ProtocolFile.read(protocol, language), Path(directory).expanduser()
    catalogue = source.catalogue()  # a faulty protocol leaves no folder behind
    with _only_server(folder), serve.bind(listening) as bound:
        store = Store.following(source, folder)
        address = listening.links(bound.getsockname()[1], None)[0]

        def announce() -> None:
            _prepare_invitations(store, address, catalogue)
            ready(Collecting(address, f"{address}{pages.RESEARCHER}#token={token}"))

        serve.run(create_app(store, listening.access(), catalogue), listening, bound, announce)


def _only_server(folder: Path) -> AbstractContextManager[object]:
    make_room(folder)
    try:
        return FileLock(folder / ".serving.lock").acquire(blocking=False)
    except Timeout as error:
        raise UsageError(f"Another server is collecting into {folder}. Stop it first.") from error


def _prepare_invitations(store: Store, address: str, catalogue: Catalogue) -> None:
    with store.writing() as database:
        earlier = setting(database, ADDRESS)
        if earlier not in ("", address) and database.execute("SELECT 1 FROM people").fetchone():
            log.warning(
                f"Links made so far lead to {earlier}. They work here only with {address} before their #."
            )
        set_setting(database, ADDRESS, address)
        pages.keep_sheet_words(database, catalogue)
