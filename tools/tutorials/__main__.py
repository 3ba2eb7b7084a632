"""Run the tutorials, and write their output, quoted figures and pictures anew: python -m tools.tutorials

It needs PHONATE_TEST_DATA, the extras `test` and `browser`, and chromium and npm on PATH. Afterwards, read the
changes: the figures are right, but the sentences about them may no longer be.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tools.tutorials.page import TUTORIALS, unchecked_figures
from tools.tutorials.pictures import take_picture
from tools.tutorials.reader import reading


def main() -> None:
    pages = {page.stem: page for page in TUTORIALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(pages)}; by default all")
    parser.add_argument("--no-pictures", action="store_true", help="refresh the text only")
    arguments = parser.parse_args()
    if "PHONATE_TEST_DATA" not in os.environ:
        parser.error("PHONATE_TEST_DATA must name the folder of real recordings.")
    data, left = Path(os.environ["PHONATE_TEST_DATA"]).resolve(), []
    for page in (pages[name] for name in arguments.names or pages):
        with tempfile.TemporaryDirectory() as folder, reading(Path(folder), data) as reader:
            text = reader.follow(page.read_text("utf-8"), None if arguments.no_pictures else take_picture)
        page.write_text(text, "utf-8")
        left += [f"{page.name}: correct {figure!r} by hand." for figure in unchecked_figures(text)]
    sys.exit("\n".join(left) or None)


if __name__ == "__main__":
    main()
