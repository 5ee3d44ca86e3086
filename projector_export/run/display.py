"""Small tables of a run's and a comparison's figures: as rows of text, and as HTML for a notebook."""

from html import escape
from typing import TYPE_CHECKING, Any

from ..analysis.layouts import title
from ..core.text import display_text

if TYPE_CHECKING:
    from .run import Run

Table = list[dict[str, Any]]


def standings(summary: dict[str, Any]) -> Table:
    rows = []
    for run in summary["runs"]:
        row = {"run": run["run"]}
        if run["accuracy"] is not None:
            row["accuracy"] = f"{run['accuracy']:.1%}"
            row["95% interval"] = "{:.1%} to {:.1%}".format(*run["interval"])
            row["lead over the next"] = "-" if run["lead"] is None else _lead(run)
        rows.append(row | {"width": run["width"], "components for 90%": run["components_90"] or "unknown"})
    return rows


def standings_caption(summary: dict[str, Any]) -> str:
    if not summary["labelled"]:
        return f"The runs share {summary['items']:,} items. For accuracies, export one with labels that are classes."
    return (
        f"How often an item's {summary['voters']} nearest neighbours vote for its "
        f"{display_text(summary['class_column'], 60)}, over {summary['labelled']:,} shared items:"
    )


def pairs(summary: dict[str, Any]) -> Table:
    return [
        {"run": pair["first"], "other run": pair["second"], "neighbours shared": f"{pair['overlap']:.1%}"}
        for pair in summary["pairs"]
    ]


def scoreboard_html(summary: dict[str, Any]) -> str:
    return html_table(standings_caption(summary), standings(summary)) + html_table("", pairs(summary))


def run_html(run: "Run") -> str:
    caption = (
        f"{run.path}: {len(run.rows):,} items of {len(run.pca.mean):,} features; {len(run.pca.components):,} "
        f"components keep {run.pca.explained_variance_ratio.sum():.1%} of the variance."
    )
    rows = [
        {"projection": title(name), **{key.replace("_", " "): f"{value:.3f}" for key, value in scores.items()}}
        for name, scores in run.scores.items()
    ]
    return html_table(caption, rows)


def html_table(caption: str, rows: Table) -> str:
    def line(tag: str, cells: Any) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell(value))}</{tag}>" for value in cells) + "</tr>"

    body = "".join(line("td", row.values()) for row in rows)
    table = f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>" if rows else ""
    # The classes keep MathJax from reading a label's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p>{table}</div>'


def cell(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else display_text(value, 120)


def _lead(run: dict[str, Any]) -> str:
    chance = "p < 0.001" if run["p_value"] < 0.001 else f"p = {run['p_value']:.3f}"
    return f"{100 * run['lead']:.1f} points, {'more than' if run['lead_is_real'] else 'may be'} chance ({chance})"
