"""The entry point."""

import sys
from pathlib import Path


def start() -> None:
    """Loading the parser takes as long as screening does, so the plain form of `screen` goes round it."""
    arguments = sys.argv[1:]
    words = [word for word in arguments if word != "--json"]
    plain = (
        arguments[:1] == ["screen"] and len(words) > 2 and all(not word.startswith("-") for word in words[1:])
    )
    if not plain:
        from phonate.cli.main import main

        return main()

    from phonate.cli.reporting import reporting
    from phonate.cli.screening import screen_files
    from phonate.features.batch import Batch

    model, *files = map(Path, words[1:])
    with reporting(arguments):
        sys.exit(screen_files(model, files, Batch(cache=False), severity=None, as_json=words != arguments))
