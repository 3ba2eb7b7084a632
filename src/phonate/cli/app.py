"""Commands that put a model on a phone: serve and export."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from phonate.cli import options
from phonate.cli.printing import say
from phonate.core.errors import UsageError
from phonate.core.progress import log

if TYPE_CHECKING:
    from phonate.app.catalogue import Catalogue
    from phonate.model.model import Model


def _network(help: str, *names: str, metavar: str | None = None, envvar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, envvar=envvar, rich_help_panel="Beyond this computer")


Host = Annotated[str, Option(help="The address to listen on.", metavar="ADDRESS")]
Port = Annotated[int, Option(help="The port to listen on; 0 takes a free one.", metavar="N")]
Cert = Annotated[Path | None, _network("Serve HTTPS with this PEM certificate.", metavar="FILE")]
Key = Annotated[Path | None, _network("The certificate's private key.", metavar="FILE")]
SelfSigned = Annotated[
    bool, _network("Serve HTTPS with a certificate of its own, for a trial.", "--self-signed")
]
BehindProxy = Annotated[bool, _network("A proxy in front provides HTTPS.", "--behind-proxy")]
Url = Annotated[str | None, _network("The https address that people will open.", metavar="ADDRESS")]
Language = Annotated[
    str, Option(help="The page's language: en, es, or a TOML file of words.", metavar="en|es|FILE")
]
Questionnaire = Annotated[
    str | None, Option(help="The name of the questionnaire whose total the model needs.", metavar="NAME")
]
Passage = Annotated[
    list[str] | None,
    Option(help="For each speech task, the text that its study had read, or the topic.", metavar="TASK=TEXT"),
]


def serve(
    model: Annotated[
        Path | None, Argument(help="A model.phonate. Without one, it only measures.", metavar="[MODEL]")
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    cert: Cert = None,
    key: Key = None,
    self_signed: SelfSigned = False,
    behind_proxy: BehindProxy = False,
    url: Url = None,
    token: Annotated[
        str | None,
        _network(
            "The access token. By default one is made and kept.", metavar="TEXT", envvar="PHONATE_TOKEN"
        ),
    ] = None,
    new_token: Annotated[
        bool, _network("Replace the kept token, which ends old links.", "--new-token")
    ] = False,
    language: Language = "en",
    questionnaire: Questionnaire = None,
    passage: Passage = None,
) -> None:
    """Serve the phone app and its API."""
    import segno

    from phonate.app import serve as server
    from phonate.app.listening import Listening
    from phonate.model.model import load_model

    listening = Listening(host, port, token, cert, key, self_signed, behind_proxy, url, new_token)
    loaded = load_model(model) if model else None

    def ready(links: list[str]) -> None:
        print(*links, sep="\n", flush=True)
        if not listening.public:
            log.info("Only this computer can open that. For a phone, add --host 0.0.0.0 --self-signed.")
        elif behind_proxy and not url:
            log.info("Point the proxy there. Give its public address with --url to get the link and QR code.")
        else:
            log.info("Scan this with the phone's camera. Anyone with the link can use the server.")
            segno.make_qr(links[0]).terminal(sys.stderr, compact=True)
        log.info("Press Ctrl-C to stop.")

    server.serve(loaded, listening, ready, _catalogue(loaded, language, questionnaire), _passages(passage))


def export(
    model: options.ModelFile,
    output: options.OutputFolder,
    runtime: Annotated[
        Path | None, Option(help="A folder with onnxruntime-web. By default it is downloaded.", metavar="DIR")
    ] = None,
    publish_training_rows: Annotated[
        bool,
        Option(
            "--publish-training-rows", help="Accept that an SVM's graph holds participants' feature values."
        ),
    ] = False,
    language: Language = "en",
    questionnaire: Questionnaire = None,
    passage: Passage = None,
) -> None:
    """Write a static web app that scores on the phone and works offline."""
    from phonate.app.export import export_site
    from phonate.model.model import load_model

    loaded = load_model(model)
    catalogue = _catalogue(loaded, language, questionnaire)
    page = export_site(
        loaded,
        output,
        runtime=runtime,
        publish_training_rows=publish_training_rows,
        catalogue=catalogue,
        passages=_passages(passage),
    )
    say(str(page))
    log.info(
        "Put that folder on any HTTPS host. To try it here, run in it: python -m http.server -b 127.0.0.1"
    )


def _passages(entries: list[str] | None) -> dict[str, str]:
    passages = {}
    for entry in entries or ():
        task, equals, text = entry.partition("=")
        if not equals:
            raise UsageError('Name the task before its text, as in --passage "reading=TEXT".')
        passages[task] = text
    return passages


def _catalogue(model: "Model | None", language: str, questionnaire: str | None) -> "Catalogue":
    from phonate.app.catalogue import load_catalogue

    catalogue = load_catalogue(language)
    if questionnaire:
        catalogue = catalogue.replaced({"total.questionnaire": questionnaire}, "--questionnaire")
    if model and model.card.severity and not catalogue.say("total.questionnaire"):
        log.warning(
            f"The page will ask for a total that it can only call {model.card.severity.name!r}. "
            "Give the name that participants know with --questionnaire."
        )
    return catalogue
