"""The command `compare`, for two runs or more."""

from argparse import Namespace
from typing import Any

from ..run import display
from ..run.comparison import Comparison, compare
from . import report

_CLASSES = 10
_EXAMPLES = 5


def print_comparison(arguments: Namespace) -> None:
    result = compare(arguments.run, *arguments.others, id_column=arguments.id_column)
    summary = comparison_summary(result) if isinstance(result, Comparison) else result.summary()
    print(report.as_json(summary) if arguments.json else comparison_text(summary))


def comparison_summary(comparison: Comparison) -> dict[str, Any]:
    return {
        "items": len(comparison.item_overlap),
        "matched_by": comparison.matched_by,
        "neighbors": comparison.neighbors,
        "overlap": comparison.overlap,
        "most_changed": comparison.most_changed(20),
        **comparison.scoreboard.summary(),
    }


def comparison_text(summary: dict[str, Any]) -> str:
    standings = f"{display.standings_caption(summary)}\n{report.as_table(display.standings(summary))}"
    if "overlap" not in summary:
        return f"{standings}\n\n{report.as_table(display.pairs(summary))}"
    overlap = (
        f"Over {summary['items']:,} items, matched by {display.cell(summary['matched_by'])}, "
        f"the runs share {summary['overlap']:.1%} of each item's {summary['neighbors']} nearest neighbours."
    )
    first, second = summary["pairs"][0]["first"], summary["pairs"][0]["second"]
    classes = [
        {
            "label": row["label"],
            "items": row["items"],
            f"only {first} (1st)": row["only_first"],
            f"only {second} (2nd)": row["only_second"],
        }
        for row in summary.get("classes", [])[:_CLASSES]
    ]
    tables = {
        "Items that one run gets right and the other wrong, by class:": classes,
        f"Some that only {first} gets right:": summary.get("only_first", [])[:: 20 // _EXAMPLES],
        f"Some that only {second} gets right:": summary.get("only_second", [])[:: 20 // _EXAMPLES],
        "Changed most:": summary["most_changed"],
    }
    return "\n\n".join(
        [overlap, standings, *(f"{head}\n{report.as_table(rows)}" for head, rows in tables.items() if rows)]
    )
