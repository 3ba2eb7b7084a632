"""The report of a replication. Each paper has a module of tables and figures, and a page in templates/."""

from pathlib import Path

from jinja2 import PackageLoader

from phonate.papers.ozkanca import report as ozkanca
from phonate.papers.singh_xu import report as singh_xu
from phonate.papers.tables import Results, TextTable
from phonate.report import labels
from phonate.report.drawing import figure_style
from phonate.report.page import write_page

_PAPERS = {"singh-xu": singh_xu, "ozkanca": ozkanca}


def tables_of(results: Results) -> dict[str, TextTable]:
    return _PAPERS[results["paper"]].tables(results)


def summary_of(results: Results) -> list[str]:
    return _PAPERS[results["paper"]].summary(results)


def write_report(results: Results, directory: Path) -> None:
    """Write report.html and figures/*.svg into `directory`, from the content of results.json."""
    with figure_style():
        drawn = _PAPERS[results["paper"]].drawings(results)
    context = {**results, "tables": tables_of(results), "summary": summary_of(results), "labels": labels}
    write_page(
        f"papers/{results['paper']}.html",
        context,
        drawn,
        directory,
        {"papers": PackageLoader("phonate.papers")},
    )
