"""Commands that gather a cohort: collect, invite and withdraw."""

import sys
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from phonate.cli import app, options
from phonate.cli.printing import say
from phonate.cli.wording import as_typed
from phonate.core.errors import UsageError
from phonate.core.progress import log

Collection = Annotated[Path, Argument(help="The folder that `phonate collect` writes to.", metavar="DIR")]


def collect(
    protocol: Annotated[
        Path | None,
        Argument(help="The study's consent, questions, tasks and visits.", metavar="PROTOCOL.toml"),
    ] = None,
    output: options.ResultsFolder = None,
    example: Annotated[
        bool,
        Option("--example", help="Write a protocol to start from: to PROTOCOL.toml, or to standard output."),
    ] = False,
    language: Annotated[
        str | None, Option(help="The app's language, in place of the protocol's.", metavar="en|es|FILE")
    ] = None,
    host: app.Host = "127.0.0.1",
    port: app.Port = 8000,
    cert: app.Cert = None,
    key: app.Key = None,
    self_signed: app.SelfSigned = False,
    behind_proxy: app.BehindProxy = False,
    url: app.Url = None,
    token: Annotated[
        str | None,
        Option(
            help="The researcher's credential. By default a new one.",
            metavar="TEXT",
            envvar="PHONATE_RESEARCHER_TOKEN",
        ),
    ] = None,
) -> None:
    """Serve a study to participants' phones, and store the cohort."""
    if example:
        return _write_example(protocol)
    if not (protocol and output):
        raise UsageError(
            "Give a protocol and a folder: phonate collect PROTOCOL.toml -o DIR. "
            "For a protocol to start from, run: phonate collect --example protocol.toml"
        )
    from phonate.app.collection import running

    def ready(server: running.Collecting) -> None:
        print(server.researcher_link, flush=True)
        log.info("That is the researcher's page. Keep its link from participants.")
        if not (url or cert or self_signed):
            log.info(
                "Only this computer can take part. For a trial with phones, add --host 0.0.0.0 --self-signed."
            )
        log.info(
            f"To invite people, run in another terminal: {as_typed('phonate', 'invite', str(output))} P001 P002"
        )
        log.info("Press Ctrl-C to stop. The same command goes on later.")

    running.collect(
        protocol,
        output,
        language=language,
        host=host,
        port=port,
        cert=cert,
        key=key,
        self_signed=self_signed,
        behind_proxy=behind_proxy,
        url=url,
        token=token,
        ready=ready,
    )


def _write_example(path: Path | None) -> None:
    from phonate.app.collection.protocol_file import example_protocol
    from phonate.core.outputs import require_replaceable

    if path is None:
        sys.stdout.buffer.write(example_protocol().encode())  # TOML is UTF-8, whatever the terminal is
        return
    require_replaceable(path, is_own=lambda found: found.read_bytes() == example_protocol().encode())
    path.write_bytes(example_protocol().encode())
    say(str(path))
    log.info(f"Edit it, and then run: {as_typed('phonate', 'collect', str(path))} -o DIR")


def invite(
    directory: Collection,
    persons: Annotated[
        list[str], Argument(help="Ids such as P001. Use codes, not names.", metavar="PERSON...")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The sheet to print. By default a new file here.", metavar="FILE.html"),
    ] = None,
    group: Annotated[
        str | None, Option(help="Their label in the cohort's `group` column.", metavar="LABEL")
    ] = None,
    renew: Annotated[bool, Option("--renew", help="Replace their links with new ones.")] = False,
    revoke: Annotated[
        bool, Option("--revoke", help="Make their links stop working, and keep their data.")
    ] = False,
    url: Annotated[
        str | None, Option(help="The server's address. By default where it last ran.", metavar="ADDRESS")
    ] = None,
) -> None:
    """Make a personal link and QR code for each participant."""
    from phonate.app.collection import invitations

    if revoke:
        if renew or group or output or url:
            raise UsageError("--revoke takes no other option. To replace a link, pass only --renew.")
        invitations.revoke(directory, *persons)
        log.info("Revoked. Their recordings and answers are kept, and --renew makes a new link.")
        return
    sheet = output or _new_sheet()
    made = invitations.invite(directory, *persons, group=group, renew=renew, url=url, sheet=sheet)
    for invitation in made:
        print(f"{invitation.person}\t{invitation.link}")
    if made[0].link.startswith("http://"):
        log.warning(
            "These links open only on this computer. For phones, run collect with HTTPS before you invite."
        )
    if len(made) == 1 and sys.stderr.isatty():
        made[0].qr_code.terminal(sys.stderr, compact=True)
    log.info(
        f"Print {sheet}, which has a page for each person, and then delete it. The links are not stored."
    )


def _new_sheet() -> Path:
    names = (Path(f"invitations-{datetime.now():%Y-%m-%d}-{number}.html") for number in count(1))
    return next(name for name in names if not name.exists())


def withdraw(
    directory: Collection, person: Annotated[str, Argument(help="The id that was invited.", metavar="PERSON")]
) -> None:
    """Erase a participant's recordings and answers, for good."""
    from phonate.app.collection import withdrawal

    gone = withdrawal.withdraw(directory, person)
    say(f"Erased {gone.person}: visits {gone.visits}, recordings {gone.recordings}.")
    for copy in gone.edited_copies:
        log.warning(f"{copy} is a table that you edited, so it was left as it is. Delete their rows from it.")
    log.info(
        "Erase them from your backups and earlier studies too, and empty the cache of features: phonate cache --clear"
    )
