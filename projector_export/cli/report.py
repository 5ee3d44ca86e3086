"""What the commands print."""

import json
import math
import shlex
from typing import Any

from ..analysis.layouts import title
from ..core.text import display_text
from ..outputs.projector.view import projector_notes
from ..outputs.wording import score_meanings
from ..run.folder import safe_name
from ..run.run import Run

_MAX_CELL = 60


def export_summary(run: Run) -> str:
    points, components = run.embedding.shape
    whose = " of the basis's data" if run.settings["basis"] else ""
    lines = [
        f"Reduced {run.total_rows:,} x {len(run.pca.mean):,} to {run.total_rows:,} x {components:,}, "
        f"keeping {run.pca.explained_variance_ratio.sum():.1%} of the variance{whose} ({run.pca.metric} metric)."
    ]
    if points < run.total_rows:
        fair = f", in proportion to {run.class_column!r}" if run.class_column else ""
        lines.append(f"Showing a sample of {points:,} of the {run.total_rows:,} rows{fair}.")
    if run.pca.recipe.feature_names:
        for number, features in enumerate(run.pca.first(3).top_features(3), 1):
            lines.append(f"PC{number} weighs " + ", ".join(f"{_cell(n)} {weight:+.2f}" for n, weight in features) + ".")
    lines += projector_notes(run)
    if (found := run.measures.get("graph_recall") or 1) < 0.99:
        lines.append(f"The neighbour search found {found:.1%} of the true neighbours, measured on a sample.")
    if run.reference is not None:
        from ..run.review import NOVEL

        copies, novel = (run.derived["duplicate_of"] >= 0).sum(), (run.derived["novelty"] >= NOVEL).sum()
        lines.append(
            f"Placed on {_cell(run.measures['reference']['name'])}: {novel:,} items are novel, and {copies:,} copy "
            "one of its items. `projector-export review` lists them."
        )
    if run.scores:
        lines += ["", _scores_table(run), ""]
    return "\n".join([*lines, f"Wrote {run.path}"])


def next_command(run: Run) -> str:
    return f"Next: tensorboard --logdir {shlex.quote(str(run.path.parent))}"


def scores_text(run: Run) -> str:
    meanings = [f"{name}: {meaning}" for name, meaning in score_meanings(run).items() if name in run.scores["pca"]]
    local, overall = (max(run.scores, key=lambda n: run.scores[n][score]) for score in ("recall", "global_structure"))
    verdict = f"For who is near whom, trust {title(local)} most; for distances between groups, {title(overall)}."
    return "\n".join([_scores_table(run), "", *meanings, "", verdict])


def picture_name(run: Run, picture: str) -> str:
    return f"{run.name}-{safe_name(picture)}.png"


def as_table(rows: list[dict[str, Any]]) -> str:
    lines = [[_cell(name) for name in rows[0]], *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def as_json(value: Any) -> str:
    return json.dumps(_without_nan(value), indent=2, default=str)


def _scores_table(run: Run) -> str:
    return as_table(
        [{"projection": name, **{key: f"{v:.3f}" for key, v in scores.items()}} for name, scores in run.scores.items()]
    )


def _cell(value: object) -> str:
    text = f"{value:.5g}" if isinstance(value, float) else display_text(value, _MAX_CELL)
    # A leading space tells one token from another, and would vanish in the padding.
    return "␣" + text[1:] if text[0] == " " else text


def _without_nan(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
