"""Text from a CSV to a finished run, beside Embedding Atlas.

BANKING77 names the folder of the data set's train.csv and test.csv. EMBEDDING_ATLAS names that program's command,
from a virtualenv of its own; run it once beforehand, since its first run also compiles it.
"""

import csv
import os
import statistics
from pathlib import Path

from huggingface_hub.constants import HF_HOME
from measure import REPEATS, in_turns, ours, process, table, timed

from projector_export import load
from projector_export.encode.texts import embed_texts

QUERY = "my card is lost"


def banking77():
    """Its texts, their intents, and how many of them, at the start, are the training set."""
    if "BANKING77" not in os.environ:
        raise SystemExit("Set BANKING77 to the folder of Banking77's train.csv and test.csv.")
    parts = []
    for name in ("train.csv", "test.csv"):
        with Path(os.environ["BANKING77"], name).open(newline="", encoding="utf-8") as file:
            parts.append(list(csv.DictReader(file)))
    rows = parts[0] + parts[1]
    return [row["text"] for row in rows], [row["category"] for row in rows], len(parts[0])


def fresh_cache(folder):
    """The models stay downloaded, and no vector or projection is cached."""
    os.environ.update(HF_HOME=HF_HOME, XDG_CACHE_HOME=str(folder), PROJECTOR_EXPORT_CACHE=str(folder))
    embed_texts([QUERY], query=True)


def run(scratch):
    texts, intents, _ = banking77()
    source = scratch / "banking77.csv"
    with source.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "category"), *zip(texts, intents, strict=True)])
    export = ours("export", source, "--logdir", scratch / "logs", "--name", "run")
    atlas = os.environ.get("EMBEDDING_ATLAS")
    mine, theirs = [], []
    for repeat in range(REPEATS):
        fresh_cache(scratch / f"cache-{repeat}")
        mine.append(process(*export))
        if atlas:
            arguments = [atlas, source, "--text", "text", "--export-application", scratch / f"atlas-{repeat}"]
            theirs.append(process("-c", "import os, sys; os.execvp(sys.argv[1], sys.argv[1:])", *arguments))
    first = statistics.median_low(mine)
    again, cold = in_turns(export, ours("neighbors", scratch / "logs" / "run", "--query", QUERY))
    finished = load(scratch / "logs" / "run")
    finished.neighbors(query=QUERY)
    warm, _ = timed(lambda: finished.neighbors(query=QUERY), 21)

    row = table(f"Banking77's {len(texts):,} texts, whole process", "work", "ours", "Embedding Atlas", "ratio")
    peer = statistics.median_low(theirs) if theirs else None
    ratio = f"{peer.seconds / first.seconds:.1f}x" if peer else ""
    row("CSV to a finished run, nothing cached", first, peer or "set EMBEDDING_ATLAS", ratio)
    row("the same, with the vectors cached", again, "", "")
    row("`neighbors --query`", cold, "", "")
    row("a further query in one process", f"{warm * 1000:.0f} ms", "", "")
