"""The one command that fetches a pretrained encoder."""

from typing import Annotated

from typer import Argument

from phonate.cli.printing import say


def encoder(
    source: Annotated[
        str,
        Argument(
            help="A name on the Hugging Face Hub, such as openai/whisper-tiny, or a folder.", metavar="NAME"
        ),
    ],
) -> None:
    """Download a pretrained speech encoder, or take note of its folder."""
    from phonate.features.pretrained.weights import fetch_encoder

    weights = fetch_encoder(source)
    say(f"encoder:{weights.name} is ready, with checksum {weights.checksum[:12]}, in {weights.folder}")
