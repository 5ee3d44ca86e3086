"""The commands and calls that read a run, and the stock viewer's first picture of one."""

import statistics
import time

from harness import Projector, chromium, tensorboard
from measure import REPEATS, fashion, in_turns, ours, table, timed

from projector_export import compare, export, load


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
        "compare(run, run)": lambda run: compare(run, run),
        "run.pca.transform(images)": lambda run: run.pca.transform(images[: len(run.rows)]),
    }.items():
        row(f"`{name}`", *(f"{1000 * timed(lambda: call(run))[0]:.3g} ms" for run in runs))  # noqa: B023

    row = table("First picture in the stock Projector", "points", "without layouts", "with", "later by")
    with tensorboard(scratch) as server, chromium() as browser:
        for size in sizes:
            names = (f"bare{size}", f"full{size}")
            rounds = [[first_picture(browser, server, name) for name in names] for _ in range(REPEATS + 1)]
            bare, full = map(statistics.median, zip(*rounds[1:], strict=True))
            row(f"{size:,}", f"{bare:.1f} s", f"{full:.1f} s", f"{full / bare - 1:+.0%}")
