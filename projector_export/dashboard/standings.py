"""The scoreboard as tables whose cells open items."""

import numpy as np

from ..core.classes import Classes
from ..core.text import display_text
from ..core.vectors import Array
from ..run import display
from ..run.scoreboard import Scoreboard, scoreboard
from .columns import text_of
from .scene import Scene
from .wire import Answer

_LISTED_CLASSES = 200


def standings(scene: Scene, _: str) -> Answer:
    """A cell has a `text`, or names a `run` by its place: the scene's own, then its rivals.

    It may open `points`, or a `pair` of runs. In a `title`, {0} is the first run's name.
    """
    runs, pair = [*(side.run for side in scene.sides), *scene.rivals], scene.comparison
    if len(runs) < 2:
        return {"tables": []}
    board = pair.scoreboard if pair and not scene.rivals else scoreboard(runs, scene.id_column)
    summary = board.summary(0)
    tables = [_runs(board, summary), _pairs(board, summary)]
    return {"tables": [*tables, _classes(board, summary)] if summary.get("classes") else tables}


def _runs(board: Scoreboard, summary: Answer) -> Answer:
    order = [standing["index"] for standing in summary["runs"]]
    worded, rows = display.standings(summary), []
    for number, following, texts in zip(order, [*order[1:], None], worded, strict=True):
        cells: Answer = {name: {"text": str(text)} for name, text in texts.items()} | {"run": {"run": number}}
        if "accuracy" in cells:
            cells["accuracy"] |= _opening(board, board.labelled & ~board.right[number], f"wrong in {{{number}}}")
            if following is not None:
                cells["lead over the next"] |= _won(board, number, following, board.labelled)
        rows.append(list(cells.values()))
    return {"caption": display.standings_caption(summary), "columns": list(worded[0]), "rows": rows}


def _pairs(board: Scoreboard, summary: Answer) -> Answer:
    pairs, worded = zip(*np.triu_indices(len(board.runs), 1), strict=True), display.pairs(summary)
    rows = [
        [{"run": first}, {"run": second}, {"text": texts["neighbours shared"], "pair": [first, second]}]
        for (first, second), texts in zip(pairs, worded, strict=True)
    ]
    return {"caption": "", "columns": list(worded[0]), "rows": rows}


def _classes(board: Scoreboard, summary: Answer) -> Answer:
    judge = next(number for number, run in enumerate(board.runs) if run.class_column is not None)
    classes = Classes.of(board.runs[judge].labels[summary["class_column"]][board.points[judge]])
    code_of = {text_of(value): code for code, value in enumerate(classes.values.tolist())}
    rows = []
    for entry in summary["classes"][:_LISTED_CLASSES]:
        members = classes.codes == code_of[text_of(entry["label"])]
        wins = [
            {"text": f"{entry[key]:,}"} | _won(board, n, 1 - n, members)
            for n, key in enumerate(("only_first", "only_second"))
        ]
        rows.append([{"text": display_text(text_of(entry["label"]))}, {"text": f"{entry['items']:,}"}, *wins])
    columns = ["class", "items", "right only in {0}", "right only in {1}"]
    return {"caption": "The classes that part the two runs most:", "columns": columns, "rows": rows}


def _won(board: Scoreboard, winner: int, loser: int, among: Array) -> Answer:
    return _opening(
        board, among & board.right[winner] & ~board.right[loser], f"right in {{{winner}}}, wrong in {{{loser}}}"
    )


def _opening(board: Scoreboard, items: Array, title: str) -> Answer:
    return {"points": board.points[0][items], "title": title} if items.any() else {}
