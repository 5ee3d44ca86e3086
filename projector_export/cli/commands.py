"""One function a command. Each imports only what it needs."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from ..core.errors import InputError
from ..core.settings import Settings
from ..run.store import load
from ..sources.options import ReadOptions
from . import report


def export(arguments: Namespace) -> None:
    from ..pipeline import export as pipeline

    coordinates = {}
    for given in arguments.coordinates:
        name, file = given.split("=", 1) if "=" in given and not Path(given).exists() else (Path(given).stem, given)
        if name in coordinates:
            raise InputError(f"Two --coordinates are called {name!r}. Name them, as in --coordinates mine=FILE.")
        coordinates[name] = file
    names = [
        "labels",
        "images",
        "logdir",
        "name",
        "basis",
        "step",
        "against",
        *(f.name for f in fields(Settings) + fields(ReadOptions)),
    ]
    run = pipeline.export(arguments.source, coordinates=coordinates, **{n: getattr(arguments, n) for n in names})
    print(report.export_summary(run), flush=True)
    if arguments.serve:
        from .serve import serve

        serve(run)
    else:
        print(report.next_command(run))


def neighbors(arguments: Namespace) -> None:
    found = load(arguments.run).neighbors(
        arguments.row,
        label=arguments.label,
        id=arguments.id,
        query=arguments.query,
        known=arguments.known,
        k=arguments.k,
    )
    print(report.as_json(found) if arguments.json else report.as_table(found))


def compare(arguments: Namespace) -> None:
    if arguments.others:
        from .compare import print_comparison

        print_comparison(arguments)
        return
    run = load(arguments.run)
    if not run.scores:
        raise InputError(f"{run.path} was made with --layouts none, so it has no scores. Export it again without that.")
    print(report.as_json(run.scores) if arguments.json else report.scores_text(run))


def review(arguments: Namespace) -> None:
    from .review import print_review

    print_review(arguments)


def plot(arguments: Namespace) -> None:
    from ..outputs import plots
    from ..run.origin import require_not_input

    run = load(arguments.run)
    if arguments.scree:
        name, figure = "scree", plots.scree(run)
    elif arguments.components:
        name, figure = "components", plots.components(run)
    else:
        # The topics' names need a map to stand on.
        name = arguments.layout or next(iter(run.layouts if "topic" in run.derived else []), "pca")
        figure = plots.scatter(run, name, arguments.color_by)
    file = Path(arguments.output or report.picture_name(run, name))
    require_not_input(run, file)
    plots.save(figure, file)
    print(file)


def table(arguments: Namespace) -> None:
    from ..outputs.table import write_table
    from ..run.origin import require_not_input

    run = load(arguments.run)
    require_not_input(run, Path(arguments.output))
    write_table(run.table(), Path(arguments.output))
    print(arguments.output)


def share(arguments: Namespace) -> None:
    from ..dashboard.share import share

    contents = share(arguments.run, arguments.other, output=arguments.output, id_column=arguments.id_column)
    print(f"{arguments.output}\n{contents}")
