"""The report of a replication. Each paper has a module of tables and figures, and a page in templates/replication."""

from pathlib import Path

from phonate.report import labels, replication_ozkanca, replication_singh_xu
from phonate.report.drawing import figure_style
from phonate.report.page import write_page
from phonate.report.replication_tables import Results, Table

_PAPERS = {"singh-xu": replication_singh_xu, "ozkanca": replication_ozkanca}


def tables_of(results: Results) -> dict[str, Table]:
    return _PAPERS[results["paper"]].tables(results)


def summary_of(results: Results) -> list[str]:
    return _PAPERS[results["paper"]].summary(results)


def write_report(results: Results, directory: Path) -> None:
    """Write report.html and figures/*.svg into `directory`, from the content of results.json."""
    with figure_style():
        drawn = _PAPERS[results["paper"]].drawings(results)
    context = {**results, "tables": tables_of(results), "summary": summary_of(results), "labels": labels}
    write_page(f"replication/{results['paper']}.html", context, drawn, directory)
