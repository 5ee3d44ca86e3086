"""The commands and calls that read a run, and the stock viewer's first picture of one."""

import statistics
import time

import numpy as np
from harness import Projector, chromium, tensorboard
from measure import REPEATS, fashion, in_turns, ours, table, timed

from projector_export import compare, export, load, review
from projector_export.core.columns import objects
from projector_export.core.join import Side, join


def first_picture(browser, server, name):
    page = browser.new_page()
    start = time.perf_counter()
    Projector(page, server, name)
    seconds = time.perf_counter() - start
    page.close()
    return seconds


def run(scratch):
    images, labels = fashion()
    sizes = (6_000, 60_000)
    for size in sizes:
        for name, layouts in (f"full{size}", None), (f"bare{size}", "none"):
            export(images[:size], labels=labels[:size], layouts=layouts, logdir=scratch, name=name)
    paths = [scratch / f"full{size}" for size in sizes]

    row = table("Reading a run of Fashion-MNIST", "command or call", *(f"{size:,} points" for size in sizes))
    for line in (
        "--help",
        "neighbors RUN --row 7",
        "neighbors RUN --label 3",
        "neighbors RUN --id 7",
        "review RUN",
        "share RUN -o s.html",
        "compare RUN",
        "compare RUN RUN",
        "table RUN -o t.csv",
        "table RUN -o t.parquet",
        "plot RUN -o p.png",
        "plot RUN --layout all -o p.png",
    ):
        words = [scratch / word if "." in word else word for word in line.split()]
        row(f"`{line}`", *in_turns(*(ours(*(path if word == "RUN" else word for word in words)) for path in paths)))
    runs = [load(path) for path in paths]
    for name, call in {
        "load(path)": lambda run: load(run.path),
        "run.neighbors(row=7)": lambda run: run.neighbors(row=7),
        "run.neighbors(vector=)": lambda run: run.neighbors(vector=images[0]),
        "run.table()": lambda run: run.table(),
        "review(run)": lambda run: review(run).summary(5),
        "compare(run, run)": lambda run: compare(run, run),
        "run.pca.transform(images)": lambda run: run.pca.transform(images[: len(run.rows)]),
    }.items():
        row(f"`{name}`", *(f"{1000 * timed(lambda: call(run))[0]:.3g} ms" for run in runs))  # noqa: B023

    row = table("Joining 1,000,000 shuffled ids", "the source's", "the labels'", "time")
    random = np.random.default_rng(0)
    numbers, order = random.choice(10**9, 10**6, replace=False), random.permutation(10**6)
    spelled = {
        "integers": numbers,
        "floats": numbers.astype(float),
        "text": objects([f"doc-{number}" for number in numbers]),
        "zero-padded text": objects([f"{number:010}" for number in numbers]),
    }
    for mine, theirs in ("integers", "floats"), ("text", "text"), ("integers", "zero-padded text"):
        items = Side("source", {"id": spelled[mine]}, len(order))
        other = Side("labels", {"ID": spelled[theirs][order], "label": order}, len(order))
        row(mine, theirs, f"{timed(lambda: join(items, other).take(order))[0]:.2f} s")  # noqa: B023

    row = table("First picture in the stock Projector", "points", "without layouts", "with", "later by")
    with tensorboard(scratch) as server, chromium() as browser:
        for size in sizes:
            names = (f"bare{size}", f"full{size}")
            rounds = [[first_picture(browser, server, name) for name in names] for _ in range(REPEATS + 1)]
            bare, full = map(statistics.median, zip(*rounds[1:], strict=True))
            row(f"{size:,}", f"{bare:.1f} s", f"{full:.1f} s", f"{full / bare - 1:+.0%}")
