"""`python tests/benchmarks [SECTION ...]` prints the tables of docs/performance.md."""

import importlib
import sys
import tempfile
from pathlib import Path

SECTIONS = (
    *(
        "exports",
        "internals",
        "svd",
        "sparse",
        "layouts",
        "refinement",
        "embedding",
        "photographs",
        "novelty",
        "review",
        "training",
    ),
    *("queries", "growth", "readers", "dashboard", "million", "million_full", "million_text"),
)

sys.path.append(str(Path(__file__).parents[1]))
if not set(sys.argv[1:]) <= set(SECTIONS):
    sys.exit(f"The sections are: {', '.join(SECTIONS)}.")
for section in sys.argv[1:] or SECTIONS:
    with tempfile.TemporaryDirectory() as scratch:
        importlib.import_module(section).run(Path(scratch))
