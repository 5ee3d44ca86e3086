"""Whole exports without layouts, beside the usual routes."""

import numpy as np
import peers
import pyarrow
import pyarrow.parquet
from measure import FASHION_IMAGES, FASHION_LABELS, in_turns, ours, power_law, table


def run(scratch):
    row = table("Export with `--layouts none`, whole process", "input", "ours", "peer", "its cost", "ratio")

    def race(name, source, rivals):
        mine, *theirs = in_turns(ours("export", *source, "--layouts=none", "--logdir", scratch), *rivals.values())
        for rival, cost in zip(rivals, theirs, strict=True):
            row(name, mine, rival, cost, f"{cost.seconds / mine.seconds:.1f}x")

    def usual(*inputs):
        return {"scikit-learn + tensorboardX": [peers.__file__, "tensorboardx", scratch / "theirs", *inputs]}

    by_hand = {"TensorFlow by hand": [peers.__file__, "by_hand", scratch / "by-hand"]}
    race("Fashion-MNIST with sprite", [FASHION_IMAGES, "--labels", FASHION_LABELS], by_hand | usual())

    for rows in (5_000, 100_000):
        vectors, labels = power_law(rows, 768), [f"class {row % 20}" for row in range(rows)]
        array, text, parquet = (scratch / name for name in ("v.npy", "labels.txt", "v.parquet"))
        np.save(array, vectors)
        text.write_text("\n".join(labels))
        race(f"{rows:,} x 768, .npy", [array, "--labels", text], usual(array, text))
    lists = pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), 768)
    pyarrow.parquet.write_table(pyarrow.table({"label": labels, "embedding": lists}), parquet)
    race("100,000 x 768, Parquet", [parquet], usual(parquet))

    words = scratch / "words.vec"
    with words.open("w") as stream:
        stream.write("100000 300\n")
        for number, vector in enumerate(power_law(100_000, 300).tolist()):
            stream.write(f"word{number} " + ("%.5f " * 300 % tuple(vector)).rstrip() + "\n")
    gensim = ["-m", "gensim.scripts.word2vec2tensor", "-i", words, "-o", scratch / "gensim"]
    race("100,000 x 300 words, text", [words], {"gensim word2vec2tensor": gensim})
