"""The report of a study or a validation."""

import html
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def write_report(results: Mapping[str, Any], directory: Path) -> None:
    """Write report.html into `directory`."""
    (directory / "report.html").write_text(f"<pre>{html.escape(json.dumps(results['methods'], indent=1))}</pre>")
