"""The command `review`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ..core.prose import choose_text_column
from ..run.review import LIKELY_WRONG, NOVEL, Review, review
from ..run.run import Run
from . import report

_SHOWN = 5


def print_review(arguments: Namespace) -> None:
    found = review(arguments.run)
    if arguments.output:
        from ..outputs.table import write_table
        from ..run.origin import require_not_input

        require_not_input(found.run, Path(arguments.output))
        write_table(table := found.table(), Path(arguments.output))
    if arguments.json:
        print(report.as_json(found.summary(20)))
        return
    print(review_text(found))
    if arguments.output:
        print(f"\nWrote {table.num_rows:,} flagged items to {arguments.output}")


def review_text(found: Review) -> str:
    summary = found.summary(_SHOWN)
    parts = [f"{found.run.path}: {summary['items']:,} items"]
    if "mislabelled" not in summary:
        parts.append("Labels were not checked: the run has no class column. Export it with --labels or --class-column.")
    for key, ranking in found.rankings.items():
        section = summary[key]
        count = f"{section['items']:,} of the items ({section['items'] / summary['items']:.1%})"
        if "groups" in section:
            rows = [member for group in section["worst"] for member in group["members"]]
            count += f", in {section['groups']:,} {'group' if section['groups'] == 1 else 'groups'}"
        else:
            rows = section["worst"]
            count += {"mislabelled": f" score {LIKELY_WRONG} or more", "novel": f" score {NOVEL} or more"}.get(key, "")
        shown = {*_telling_columns(found.run), *ranking.columns, "neighbor_rows"}
        rows = [{name: row[name] for name in row if name in shown} | _decision(row) for row in rows]
        parts.append(_section(f"{ranking.title}: {count if rows else 'none'}", rows))
        if key == "mislabelled" and summary["confused_pairs"]:
            pairs = [pair | {"share": f"{pair['share']:.1%}"} for pair in summary["confused_pairs"]]
            parts.append(_section("Classes confused most:", pairs))
    if "duplicates" not in summary:
        parts.append("Duplicates were not checked: an earlier release made this run. Export it again.")
    return "\n\n".join([*parts, _corrections_text(summary["corrections"])])


def _telling_columns(run: Run) -> list[str]:
    """A line has no room for every label."""
    known = [name for name in (run.id_column, run.class_column, choose_text_column(run.labels)) if name]
    others = [name for name in run.labels if name not in known and name != "correction"]
    return ["row", *(run.label_names[name] for name in [*known, *others][:3])]


def _decision(row: dict[str, Any]) -> dict[str, str]:
    return {"correction": row["correction"] or "-"} if "correction" in row else {}


def _section(heading: str, rows: list[dict[str, Any]]) -> str:
    return f"{heading}\n{report.as_table(rows)}" if rows else heading


def _corrections_text(counts: dict[str, int]) -> str:
    if not any(counts.values()):
        return "Corrections: none yet. Make them in TensorBoard's Compare tab."
    text = "Corrections: {relabel:,} relabelled, {confirm:,} confirmed, {drop:,} to drop.".format(**counts)
    if counts["unplaced"]:
        text += f" Set aside, as this export lacks their items or cannot recognise them: {counts['unplaced']:,}."
    return text
