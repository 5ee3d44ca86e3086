"""What each score means, in the words that the command, the plots and the page all use."""

from dataclasses import dataclass

from ..analysis.graph import scored_count
from ..analysis.layouts import title
from ..run.run import Run


@dataclass(frozen=True)
class Score:
    """It reads as `before`, `figure`, `after`. `name` is its key in `run.scores`."""

    name: str
    before: str
    figure: str
    after: str
    meaning: str

    def __str__(self) -> str:
        return self.before + self.figure + self.after


def worded_scores(run: Run, projection: str) -> list[Score]:
    """The projection's scores, recall first. Empty if it has none."""
    scores, meanings = run.scores.get(projection, {}), score_meanings(run)
    phrases = {
        "recall": ("keeps ", "{:.1%}" if scores.get("recall", 0) < 0.01 else "{:.0%}", " of true neighbours"),
        "trustworthiness": ("Near is near ", "{:.2f}", ""),
        "global_structure": ("Far is far ", "{:.2f}", ""),
        "label_agreement": ("Same label ", "{:.0%}", ""),
    }
    return [
        Score(name, before, figure.format(scores[name]), after, meanings[name])
        for name, (before, figure, after) in phrases.items()
        if name in scores
    ]


def score_meanings(run: Run) -> dict[str, str]:
    count, agreement = scored_count(len(run.rows)), run.true_label_agreement
    climbed = "; refined layouts are tuned for it" if any(is_refined(run, name) for name in run.layouts) else ""
    truth = "" if agreement is None else f"; {agreement:.1%} among true neighbours"
    return {
        "recall": f"share of each point's {count} true neighbours that the picture keeps beside it{climbed}",
        "trustworthiness": "1 if the points drawn together really are close; about 0.5 by chance",
        "global_structure": "rank correlation of true and drawn distances, near and far; 0 by chance",
        "label_agreement": f"share of drawn neighbours with the same label{truth}",
    }


def is_refined(run: Run, projection: str) -> bool:
    """The PCA and given coordinates never are, nor are the layouts of a format 1 run."""
    return bool(run.settings.get("refine")) and projection in run.settings["layouts"]


def projection_title(run: Run, projection: str) -> str:
    """Such as `PCA`, `UMAP, refined` or `t-SNE, textbook`."""
    if projection not in run.settings["layouts"]:
        return title(projection)
    return f"{title(projection)}, {'refined' if is_refined(run, projection) else 'textbook'}"
