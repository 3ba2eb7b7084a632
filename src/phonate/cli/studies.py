"""Commands that evaluate: demo, study and validate, and the list of methods."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from phonate.cli import options
from phonate.cli.multivalued import print_figures
from phonate.cli.options import CohortOptions, WorkOptions
from phonate.cli.printing import print_cohort, print_findings, print_table, say
from phonate.cli.screening import print_screening
from phonate.core.files import existing_path

if TYPE_CHECKING:
    from phonate.evaluation.binary.hold_out import HoldOut
    from phonate.evaluation.results import Results
    from phonate.evaluation.stored import AnyResults

# What workers import while the command itself is starting.
_FITTING = "phonate.evaluation.crossvalidation"
_MEASURING = ("phonate.features.jobs", "phonate.audio.ffmpeg", "onnxruntime")
_SHOWN = {
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}
_RECALIBRATED = {
    "binary": ("sensitivity", "specificity"),
    "score": ("mae", "coverage"),
    "groups": ("accuracy",),
}


def demo(output: options.OutputFolder = Path("phonate-demo")) -> None:
    """Simulate a cohort, study it, and screen two new voices."""
    from phonate.core.parallel import Workers
    from phonate.workflows import warm_up

    with Workers().starting([], [warm_up.measuring, warm_up.fitting, warm_up.simulating]):
        from phonate.workflows.demo import run_demo
    done = run_demo(output)
    _print_results(done.study.record, done.report)
    say()
    assert done.study.model
    for screening in done.screenings:
        print_screening(screening, done.study.model.card)


def study(
    table: options.TableFile,
    cohort: CohortOptions,
    work: WorkOptions,
    output: options.ResultsFolder = None,
    method: options.Methods = None,
    folds: Annotated[int, Option(help="How many groups the people are divided into.", metavar="N")] = 5,
    repeats: Annotated[int, Option(help="How often they are divided anew.", metavar="N")] = 5,
    seed: options.Seed = 0,
    per_person: options.PerPerson = None,
    trim: options.Trim = None,
    rate: options.Rate = None,
    sensitivity: Annotated[
        float | None, Option(help="Set the threshold to flag this share (0 to 1) of cases.", metavar="SHARE")
    ] = None,
    prevalence: options.Prevalence = None,
    condition: Annotated[
        str | None, Option(help="What a case has, in the words of results.", metavar="NAME")
    ] = None,
    permutations: Annotated[
        int, Option(help="Add the permutation tests, with this many refits each.", metavar="N")
    ] = 0,
    hold_out: options.HoldOut = None,
    adjust: Annotated[
        list[str] | None,
        Option(help="Train so that the model cannot lean on this column. Repeatable.", metavar="COL"),
    ] = None,
    channel: options.Channel = None,
) -> None:
    """Cross-validate by person, audit the result, and write a report and a model."""
    from phonate.core.parallel import LARGE_BYTES, Workers
    from phonate.workflows import warm_up
    from phonate.workflows.report_folder import REPORT

    cohort = cohort.auditing(hold_out, *(adjust or ()))
    output = cohort.require_output(table, output)
    REPORT.require_room(output, inputs=[existing_path(table)])
    names = method or ["auto"]
    ready_features = any(name.lower().startswith("table-") for name in names) and not cohort.audio
    # The table comes first, so that a mistake in the call need not wait for the libraries to load.
    rows = cohort.read(table, ready_features=ready_features or None)
    on_threads = rows.features is not None and rows.features.nbytes > LARGE_BYTES
    modules = [_FITTING, *_MEASURING * rows.has_audio]
    chores = [warm_up.measuring] * rows.has_audio + [warm_up.fitting] * ("auto" in names)
    with Workers(1 if on_threads else work.jobs, work.scheduler).starting(modules, chores):
        from phonate.workflows.study import run_study
    done = run_study(
        rows,
        names,
        folds=folds,
        repeats=repeats,
        seed=seed,
        per_person=per_person,
        trim=trim,
        rate=rate,
        sensitivity=sensitivity,
        prevalence=prevalence,
        condition=condition,
        permutations=permutations,
        hold_out=hold_out,
        adjust=adjust or (),
        channel=channel,
        **work.arguments,
    )
    _print_results(done.record, done.save(output))
    if done.model:
        say(f"Model:  {output / 'model.phonate'}")


def validate(
    model: options.ModelFile,
    table: options.TableFile,
    cohort: CohortOptions,
    work: WorkOptions,
    output: options.ResultsFolder = None,
    study: Annotated[
        Path | None,
        Option(
            help="The model's study, whose people are left out. By default the model's folder.", metavar="DIR"
        ),
    ] = None,
    condition: Annotated[str | None, Option(help="What this cohort's cases have.", metavar="NAME")] = None,
    per_person: options.PerPerson = None,
    prevalence: options.Prevalence = None,
    sensitivity: Annotated[
        float | None,
        Option(help="Have the recalibrated model flag this share (0 to 1) of cases.", metavar="SHARE"),
    ] = None,
    hold_out: options.HoldOut = None,
    seed: options.Seed = 0,
    channel: options.Channel = None,
) -> None:
    """Score a saved model on another cohort with no refit, and offer it recalibrated."""
    from phonate.core.parallel import Workers
    from phonate.model.model import load_model
    from phonate.workflows.report_folder import REPORT, require_no_model

    cohort = cohort.auditing(hold_out)
    output = cohort.require_output(table, output)
    require_no_model(output)
    REPORT.require_room(output, inputs=[table, model])
    screener = load_model(model)
    if screener.card.outcome != "binary" and not (cohort.outcome or cohort.positive or cohort.negative):
        cohort = replace(cohort, outcome=screener.card.outcome)
    rows = cohort.read(table, ready_features=None if screener.card.input_limits else screener.card.predictors)
    with Workers(work.jobs if rows.has_audio else 1, work.scheduler).starting(_MEASURING):
        from phonate.report.numbers import interval
        from phonate.workflows import validate as workflow
    done = workflow.validate(
        screener,
        rows,
        study=study,
        condition=condition,
        per_person=per_person,
        prevalence=prevalence,
        sensitivity=sensitivity,
        hold_out=hold_out,
        seed=seed,
        channel=channel,
        **work.arguments,
    )
    report = done.save(output)
    assert done.record.kind == "validation"
    if done.record.outcome == "binary":
        counts = done.record.counts
        rows_by_class = ([side, *map(str, row.values())] for side, row in counts.items())
        print_table([["recordings", *counts["cases"]], *rows_by_class])
        say()
    _print_results(done.record, report)
    if recalibration := done.record.recalibration:
        rates = (
            f"{name} {interval(recalibration.figures[name])}" for name in _RECALIBRATED[done.record.outcome]
        )
        say(f"Model:  {output / recalibration.file}")
        say(f"Recalibrated for this cohort. On held-out people: {', '.join(rates)}.", indent=8)


def methods() -> None:
    """List the methods and the feature sets."""
    from phonate.features.sets import FEATURE_SETS
    from phonate.methods.catalogue import CATALOGUE

    say("Methods (--method):")
    print_table(
        [(one.name, one.summary + " (needs torch)" * one.needs_torch) for one in CATALOGUE.values()], indent=2
    )
    say()
    say("After any voice method:")
    suffixes = [
        ("+severity", "severity decides, except in a fitted band around its threshold"),
        ("+severity-feature", "severity is one more feature"),
    ]
    print_table(suffixes, indent=2)
    say()
    say("Feature sets (--set):")
    print_table([(one.name, one.summary) for one in FEATURE_SETS.values()], indent=2)
    say()
    say("encoder:NAME is a method and a feature set, for any encoder that `phonate encoder` has made ready.")


def _print_results(results: "AnyResults", report: Path) -> None:
    from phonate.report.summary import predictors_sentence

    print_cohort(results, results.simulated)
    if results.kind == "study" and results.predictors:
        say(predictors_sentence(results.predictors))
    if results.outcome == "binary":
        _print_figures(results)
    else:
        print_figures(results)
    print_findings(finding.to_json() for finding in results.findings)
    say()
    if verdict := results.verdict:
        say(f"Verdict: {verdict.standing}")
        say(
            f"{verdict.advice}{'; in these data,' if results.simulated else ':'} {verdict.grounds}.", indent=2
        )
        say()
    say(f"Report: {report}")


def _print_figures(results: "Results") -> None:
    from phonate.report.numbers import interval
    from phonate.report.summary import controls_sentence

    rivals = {
        f"{_baseline_name(name, results)} (baseline)": figures for name, figures in results.baselines.items()
    }
    rows = [
        [name, *(interval(figures[metric]) for metric in _SHOWN)]
        for name, figures in (results.methods | rivals).items()
    ]
    print_table([["", *_SHOWN.values()], *rows])
    say()
    if controls := controls_sentence(results):
        say(controls)
        say()
    if results.audit.hold_out:
        _print_hold_out(results.audit.hold_out)


def _print_hold_out(held: "HoldOut") -> None:
    from phonate.report.numbers import interval

    shown = ("auc", "sensitivity", "specificity")
    lines = [(one.level, one) for one in held.levels if one.sensitivity or one.specificity]
    rows = [
        [
            name,
            *(
                interval(figure) if (figure := getattr(one, key)) and figure.measured else "–"
                for key in shown
            ),
        ]
        for name, one in (*lines, (f"mean of {held.level_count - held.untested:,}", held))
    ]
    print_table([[f"each {held.by} held out", *(_SHOWN[key] for key in shown)], *rows])
    say()


def _baseline_name(name: str, results: "Results") -> str:
    """Age and sex are called by whichever of them the cohort has."""
    return "-".join(results.baseline_details[name].covariates) if name == "age-sex" else name
