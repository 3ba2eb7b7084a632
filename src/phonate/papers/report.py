"""The report of a replication. Each paper has a module of tables and figures, and a page in templates/."""

from pathlib import Path

from jinja2 import PackageLoader

from phonate.papers.ozkanca import report as ozkanca
from phonate.papers.ozkanca.records import OzkancaResults
from phonate.papers.singh_xu import report as singh_xu
from phonate.papers.singh_xu.records import SinghXuResults
from phonate.papers.tables import TextTable
from phonate.report import labels
from phonate.report.drawing import figure_style
from phonate.report.page import write_page


def tables_of(results: SinghXuResults | OzkancaResults) -> dict[str, TextTable]:
    return singh_xu.tables(results) if results.paper == "singh-xu" else ozkanca.tables(results)


def summary_of(results: SinghXuResults | OzkancaResults) -> list[str]:
    return singh_xu.summary(results) if results.paper == "singh-xu" else ozkanca.summary(results)


def write_report(results: SinghXuResults | OzkancaResults, directory: Path) -> None:
    """Write report.html and figures/*.svg into `directory`."""
    results = results.model_copy(update={"excluded": []})  # the only part that names anyone
    with figure_style():
        drawn = singh_xu.drawings(results) if results.paper == "singh-xu" else ozkanca.drawings(results)
    context = results.to_json() | {
        "tables": tables_of(results),
        "summary": summary_of(results),
        "labels": labels,
    }
    write_page(
        f"papers/{results.paper}.html", context, drawn, directory, {"papers": PackageLoader("phonate.papers")}
    )
