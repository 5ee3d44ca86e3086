"""The command's arguments. This imports nothing heavy, so that help and mistakes answer at once."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any, NoReturn

from ..core.settings import Settings
from ..sources.options import ReadOptions

_RUN = "a run's folder, LOGDIR/NAME"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"projector-export: error: {message}. See `{self.prog} --help`.\n")


def parse_arguments() -> Namespace:
    arguments = _build_parser().parse_args()
    if arguments.command == "export":
        # Checks their ranges now, before the slow imports.
        Settings(**{field.name: getattr(arguments, field.name) for field in fields(Settings)})
    return arguments


def _build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="projector-export",
        description="Look at embeddings in TensorBoard. To start: projector-export export mnist-5k --serve",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")

    export = command("export", "embed or reduce vectors, texts or images, and write a run for TensorBoard")
    export.add_argument(
        "source",
        metavar="SOURCE",
        help="a file, a folder, a glob, or mnist-5k, mnist, mnist-test, fashion-mnist",
    )
    export.add_argument("--labels", metavar="FILE", help="a text file, table, array or vocabulary")
    export.add_argument("--images", metavar="SOURCE", help="thumbnails: an array, a folder, or a column of paths")
    export.add_argument("--logdir", default="logs", metavar="FOLDER", help="where runs go (default: logs)")
    export.add_argument("--name", help="the run's folder in the logdir (default: after the source)")
    export.add_argument("--step", type=int, metavar="N", help="add the run to the series --name, as NAME-step-N")
    export.add_argument("--serve", action="store_true", help="then start TensorBoard on localhost")
    analysis = export.add_argument_group("reduction and layouts")
    _add_options(analysis, Settings)
    analysis.add_argument("--basis", metavar="RUN", help="project through this run's PCA, so that both share axes")
    analysis.add_argument("--against", metavar="RUN", help="place the items on this run's map, and find the novel ones")
    analysis.add_argument(
        "--coordinates",
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="a layout computed elsewhere",
    )
    _add_options(export.add_argument_group("reading"), ReadOptions)

    neighbors = command("neighbors", "list a point's true nearest neighbours")
    neighbors.add_argument("run", metavar="RUN", help=_RUN)
    query = neighbors.add_mutually_exclusive_group(required=True)
    query.add_argument("--row", type=int, metavar="N", help="the point's row in the source, from 0")
    query.add_argument("--label", metavar="TEXT", help="the point's label")
    query.add_argument("--id", metavar="ID", help="the point's id")
    query.add_argument("--query", metavar="TEXT_OR_PICTURE", help="a new text, or a picture's path")
    neighbors.add_argument("--known", action="store_true", help="list items of the run that it was exported --against")
    neighbors.add_argument("-k", type=int, default=10, metavar="N", help="how many (default: 10)")
    neighbors.add_argument("--json", action="store_true", help="print JSON")

    compare = command("compare", "score a run's projections, or find which of several runs suits the labels best")
    compare.add_argument("run", metavar="RUN", help=_RUN)
    compare.add_argument("others", nargs="*", metavar="RUN", help="more runs over the same items")
    compare.add_argument(
        "--id-column", metavar="NAME", help="match items by this label column, or by row (default: by their ids)"
    )
    compare.add_argument("--json", action="store_true", help="print JSON")

    review = command("review", "list likely label errors, confused classes and duplicates")
    review.add_argument("run", metavar="RUN", help=_RUN)
    review.add_argument("--json", action="store_true", help="print JSON")
    review.add_argument("-o", "--output", metavar="FILE", help="also write every flagged item to a .csv or .parquet")

    plot = command("plot", "draw a run's projections or its PCA")
    plot.add_argument("run", metavar="RUN", help=_RUN)
    picture = plot.add_mutually_exclusive_group()
    picture.add_argument(
        "--layout", metavar="NAME", help="pca, umap, tsne, yours, or all (default: pca; for texts, umap)"
    )
    picture.add_argument("--scree", action="store_true", help="draw the variance by component")
    picture.add_argument("--components", action="store_true", help="draw the components, as images or top features")
    plot.add_argument("--color-by", metavar="COLUMN", help="a metadata column (default: the class column)")
    plot.add_argument("-o", "--output", metavar="FILE", help="a .png, .svg or .pdf (default: NAME-PICTURE.png)")

    table = command("table", "write coordinates, labels and scores as a table")
    table.add_argument("run", metavar="RUN", help=_RUN)
    table.add_argument("-o", "--output", required=True, metavar="FILE", help="a .csv or .parquet")

    share = command("share", "write the Compare page as one HTML file that opens offline")
    share.add_argument("run", metavar="RUN", help=_RUN)
    share.add_argument("other", nargs="?", metavar="RUN", help="a second run, to show beside it")
    share.add_argument(
        "--id-column", metavar="NAME", help="match items by this label column, or by row (default: by their ids)"
    )
    share.add_argument("-o", "--output", required=True, metavar="FILE", help="a .html")
    return parser


def _add_options(group: Any, options: Any) -> None:
    for field in fields(options):
        flag, summary = "--" + field.name.replace("_", "-"), field.metadata["help"]
        if field.default is False:
            group.add_argument(flag, action="store_true", help=summary)
        else:
            group.add_argument(
                flag,
                type=field.metadata["parse"],
                default=field.default,
                metavar=field.metadata["metavar"],
                help=summary
                + (f" (default: {'yes' if field.default is True else field.default})" if field.default else ""),
            )
