"""The entry point."""

import gc
import sys
from pathlib import Path

from phonate.core.garbage import collect_rarely

_FEW_FILES = 8  # with more, the work outweighs the start


def start() -> None:
    """Loading the parser takes as long as screening does, so the plain form of `screen` goes round it."""
    arguments = sys.argv[1:]
    paths = [word for word in arguments[1:] if word != "--json"]
    is_plain = arguments[:1] == ["screen"] and not any(path.startswith("-") for path in paths)
    if not (is_plain and 1 < len(paths) <= 1 + _FEW_FILES):
        if arguments[:1] not in (["serve"], ["collect"]):
            collect_rarely()
        from phonate.cli.main import main

        return main()

    gc.disable()  # so short a run makes little garbage, and looking for it slows the imports and the exit
    from phonate.cli.reporting import reporting
    from phonate.cli.screening import screen_files

    model, *files = map(Path, paths)
    with reporting(arguments):
        status = screen_files(model, files, None, severity=None, as_json="--json" in arguments)
    gc.freeze()
    sys.exit(status)
