"""How time and memory grow with ten times the rows, without layouts."""

import numpy as np
import pyarrow
import pyarrow.parquet
from measure import ours, power_law, process, table

SHARD = 50_000


def write(kind, rows, path):
    shards = (power_law(SHARD, 768, seed=seed) for seed in range(rows // SHARD))
    if kind == "parquet":
        schema = pyarrow.schema({"embedding": pyarrow.list_(pyarrow.float32(), 768)})
        with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=False) as writer:
            for shard in shards:
                writer.write_table(
                    pyarrow.table([pyarrow.FixedSizeListArray.from_arrays(shard.ravel(), 768)], schema=schema)
                )
    else:
        mapped = np.lib.format.open_memmap(path, "w+", np.float32, (rows, 768))
        for number, shard in enumerate(shards):
            mapped[number * SHARD : (number + 1) * SHARD] = shard
        mapped.flush()


def run(scratch):
    row = table("Growth, one run each", "export", "rows", "time", "own memory")

    def measure(name, rows, *arguments):
        cost = process(*ours("export", *arguments, "--logdir", scratch))
        row(name, f"{rows:,}", f"{cost.seconds:.1f} s", f"{cost.own_gigabytes:.2f} GB")

    for kind in ("npy", "parquet"):
        for rows in (200_000, 2_000_000):
            path = scratch / f"tall.{kind}"
            write(kind, rows, path)
            measure(f"768 features, .{kind}, `--layouts none`", rows, path, "--layouts=none")
            path.unlink()
