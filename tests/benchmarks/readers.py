"""Each reader beside the fastest library's bare read of the same file, and photographs to a sprite.

Every timing has a process of its own, starts after its imports and finds the file in the page cache.
Ours covers `read_dataset` and every block of the vectors, decoded into a NumPy matrix; a peer stops at its own table.
An export reads once. A second read in the same process is shown too: it favours libraries that keep their freed pages.
Memory is the most that the process's own pages grew by: mapped files, which the system can drop, do not count.
"""

import gzip
import io
import math
import shutil
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import polars as pl
import psutil
import pyarrow.parquet as pq
from measure import REPEATS, table
from PIL import Image
from safetensors.numpy import save_file
from sklearn.datasets import load_sample_images

from projector_export.sources.options import ReadOptions
from projector_export.sources.read import read_vectors

SHARDS = 10
PHOTOGRAPHS = 5_000
# Slow work is not done again, since fresh pages are little of its time.
TIMED = """
import gzip, importlib, io, sys, time
from pathlib import Path
import numpy as np
path = Path(sys.argv[1])
{imports}
def work():
    {work}
print(flush=True)
input()
times = []
while len(times) < 2 and sum(times) < 2:
    start = time.perf_counter()
    work()
    times.append(time.perf_counter() - start)
print(times[0], times[-1])
"""
OUR_IMPORTS = """
import h5py, ml_dtypes, pandas, safetensors
from projector_export.sources.tables import convert, delimited, json_files, parquet
from projector_export.run.sprite import build_sprite
from projector_export.sources.read import ReadOptions, read_dataset
"""
OUR_READ = "assert sum(block.size for block in read_dataset(path, options=ReadOptions()).vectors.blocks()) == {values}"
OUR_LABELS = "read_dataset(np.ones(({rows}, 2), bool), path, options=ReadOptions())"
OUR_SPRITE = (
    "build_sprite(read_dataset(np.ones(({rows}, 2)), None, path, options=ReadOptions()).thumbnails, np.arange({rows}))"
)
PEER_IMPORTS = {
    "NumPy": "",
    "Polars": "import polars as pl",
    "Arrow": "import pyarrow.csv, pyarrow.json, pyarrow.parquet",
    "safetensors": "from safetensors.numpy import load_file",
    "h5py": "import h5py",
    "gensim": "from gensim.models import KeyedVectors",
    "Python": "",
}
PILLOW_LOOP = """sheet = Image.new("RGB", ({columns} * {cell},) * 2)
    for row in range({rows}):
        image = Image.open(path / f"{{row}}.jpg")
        {shrink}
        sheet.paste(image, (row % {columns} * {cell}, row // {columns} * {cell}))
    sheet.save(io.BytesIO(), "JPEG", quality=90, subsampling=0)"""
PILLOW_SHRINKS = {
    "Pillow loop, `resize`": "image = image.convert('RGB').resize(({cell}, {cell}))",
    "Pillow loop, `thumbnail`": "image.thumbnail(({cell}, {cell}))",
}


def vectors(rows: int, width: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((rows, width), np.float32)


def labels(rows: int) -> pl.DataFrame:
    return pl.DataFrame({"id": np.arange(rows)}).with_columns(
        text=pl.format("sentence number {}", "id"), topic=pl.format("topic {}", pl.col("id") % 20)
    )


def list_table(rows: int, width: int) -> pl.DataFrame:
    return labels(rows).with_columns(embedding=pl.Series(vectors(rows, width)).arr.to_list())


def wide_table(rows: int, width: int) -> pl.DataFrame:
    return labels(rows).hstack(pl.DataFrame(vectors(rows, width), orient="row").rename(lambda name: f"dim{name[7:]}"))


def write_text_lists(path: Path, rows: int, width: int) -> None:
    text = pl.col("embedding").cast(pl.List(pl.String)).list.join(", ")
    list_table(rows, width).with_columns(embedding=pl.format("[{}]", text)).write_csv(path)


def write_npz(path: Path, rows: int, width: int) -> None:
    np.savez(path, x=vectors(rows, width))


def write_safetensors(path: Path, rows: int, width: int) -> None:
    save_file({"x": vectors(rows, width)}, path)


def write_shards(path: Path, rows: int, width: int) -> None:
    path.mkdir()
    for number, part in enumerate(np.split(vectors(rows, width), SHARDS)):
        np.save(path / f"{number}.npy", part)


def write_hdf5(path: Path, rows: int, width: int) -> None:
    with h5py.File(path, "w") as file:
        file["table"] = vectors(rows, width)


def write_idx(path: Path, rows: int, width: int) -> None:
    digits = read_vectors("mnist-5k", options=ReadOptions()).vectors
    pixels = (np.concatenate(list(digits.blocks())) * 255).round().astype(np.uint8)
    header = b"\0\0\x08\x03" + struct.pack(">III", rows, 28, 28)
    path.write_bytes(gzip.compress(header + np.resize(pixels, (rows, width)).tobytes(), 1))


def write_glove(path: Path, rows: int, width: int) -> None:
    table = wide_table(rows, width).drop("text", "topic").with_columns(id=pl.format("word{}", "id"))
    table.write_csv(path, separator=" ", include_header=False, float_precision=5)


def write_word2vec(path: Path, rows: int, width: int) -> None:
    records = (b"word%d %b\n" % (row, vector.tobytes()) for row, vector in enumerate(vectors(rows, width)))
    path.write_bytes(b"%d %d\n" % (rows, width) + b"".join(records))


@dataclass(frozen=True)
class Reader:
    name: str
    file: str
    rows: int
    width: int
    write: Callable[[Path, int, int], object]
    peers: dict[str, str]
    ours: str = OUR_READ


PARQUET_PEERS = {"Polars": "pl.read_parquet(path)", "Arrow": "pyarrow.parquet.read_table(path)"}
CSV_PEERS = {"Polars": "pl.read_csv(path)", "Arrow": "pyarrow.csv.read_csv(path)"}
READERS = [
    Reader(".npy", "x.npy", 20_000, 768, lambda p, *size: np.save(p, vectors(*size)), {"NumPy": "np.load(path)"}),
    Reader(".npz", "x.npz", 20_000, 768, write_npz, {"NumPy": "np.load(path)['x']"}),
    Reader(".npy shards", "parts", 20_000, 768, write_shards, {"NumPy": "[np.load(p) for p in path.iterdir()]"}),
    Reader(
        "IDX, gzip",
        "x.gz",
        10_000,
        784,
        write_idx,
        {"NumPy": "np.frombuffer(gzip.open(path).read(), 'u1') / np.float32(255)"},
    ),
    Reader("safetensors", "x.safetensors", 20_000, 768, write_safetensors, {"safetensors": "load_file(path)"}),
    Reader("Keras weights", "x.h5", 20_000, 768, write_hdf5, {"h5py": "h5py.File(path)['table'][()]"}),
    Reader(
        "Parquet, lists",
        "x.parquet",
        20_000,
        768,
        lambda p, *size: pq.write_table(list_table(*size).to_arrow(), p),
        PARQUET_PEERS,
    ),
    Reader(
        "Parquet, columns",
        "x.parquet",
        20_000,
        768,
        lambda p, *size: pq.write_table(wide_table(*size).to_arrow(), p),
        PARQUET_PEERS,
    ),
    Reader("CSV, columns", "x.csv", 10_000, 384, lambda p, *size: wide_table(*size).write_csv(p), CSV_PEERS),
    Reader(
        "CSV, lists",
        "x.csv",
        5_000,
        384,
        write_text_lists,
        {"Polars": "pl.read_csv(path)['embedding'].str.json_decode(pl.List(pl.Float64))"},
    ),
    Reader(
        "JSON Lines",
        "x.jsonl",
        5_000,
        384,
        lambda p, *size: list_table(*size).write_ndjson(p),
        {"Polars": "pl.read_ndjson(path)", "Arrow": "pyarrow.json.read_json(path)"},
    ),
    Reader(
        "GloVe",
        "x.txt",
        20_000,
        300,
        write_glove,
        {"Polars": "pl.read_csv(path, separator=' ', has_header=False, quote_char=None)"},
    ),
    Reader(
        "word2vec, binary",
        "x.bin",
        20_000,
        300,
        write_word2vec,
        {"gensim": "KeyedVectors.load_word2vec_format(path, binary=True)"},
    ),
    Reader(
        "labels, text",
        "x.txt",
        100_000,
        1,
        lambda p, rows, _: labels(rows)[["text"]].write_csv(p, include_header=False),
        {"Python": "path.read_text().splitlines()"},
        OUR_LABELS,
    ),
    Reader(
        "labels, CSV",
        "x.csv",
        100_000,
        3,
        lambda p, rows, _: labels(rows).write_csv(p),
        {"Polars": "[column.to_numpy() for column in pl.read_csv(path)]"},
        OUR_LABELS,
    ),
]


def own_memory(process: psutil.Process) -> int:
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)


def measure(imports: str, work: str, path: Path) -> tuple[float, float, float]:
    """The medians of the first read's seconds, the second's, and the megabytes."""
    return tuple(np.median([measure_once(imports, work, path) for _ in range(REPEATS)], axis=0))


def measure_once(imports: str, work: str, path: Path) -> tuple[float, float, float]:
    command = [sys.executable, "-c", TIMED.format(imports=imports, work=work), path]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        before = peak = own_memory(process)
        print(file=process.stdin, flush=True)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, own_memory(process))
            time.sleep(0.01)
        first, again = map(float, process.stdout.read().split())
        return first, again, (peak - before) / 1e6


def time_readers(scratch: Path, readers: list[Reader]) -> None:
    columns = "reader", "size", "ours", "our memory", "fastest library", "its memory", "ratio", "ratio, read again"
    row = table("Readers", *columns)
    for reader in readers:
        for rows in (reader.rows, 10 * reader.rows):
            scratch.mkdir()
            path = scratch / reader.file
            reader.write(path, rows, reader.width)
            seconds, again, memory = measure(
                OUR_IMPORTS, reader.ours.format(rows=rows, values=rows * reader.width), path
            )
            peers = {peer: measure(PEER_IMPORTS[peer], work, path) for peer, work in reader.peers.items()}
            peer = min(peers, key=peers.get)
            (best, _, its_memory), best_again = peers[peer], min(cost[1] for cost in peers.values())
            shutil.rmtree(scratch)
            ours = f"{seconds:.3f} s", f"{memory:,.0f} MB"
            theirs = f"{peer} {best:.3f} s", f"{its_memory:,.0f} MB"
            ratios = f"{best / seconds:.2f}x", f"{best_again / again:.2f}x"
            row(reader.name, f"{rows:,} x {reader.width}", *ours, *theirs, *ratios)


def write_photographs(folder: Path, rows: int) -> None:
    """Crops of scikit-learn's two photographs, at ImageNet's usual 500 x 375."""
    random, originals = np.random.default_rng(0), load_sample_images().images
    files = []
    for number in range(200):
        top, left = random.integers(50), random.integers(140)
        files.append(io.BytesIO())
        Image.fromarray(originals[number % 2][top : top + 375, left : left + 500]).save(files[-1], "JPEG", quality=90)
    folder.mkdir()
    for row in range(rows):
        (folder / f"{row}.jpg").write_bytes(files[row % len(files)].getvalue())


def time_sprites(scratch: Path) -> None:
    row = table("Photographs to a sprite", "photographs", "route", "time", "memory", "ratio")
    for rows in (PHOTOGRAPHS // 10, PHOTOGRAPHS):
        write_photographs(scratch, rows)
        columns = math.isqrt(rows - 1) + 1
        sizes = {"rows": rows, "columns": columns, "cell": min(8192 // columns, 128)}
        results = {"ours": measure(OUR_IMPORTS, OUR_SPRITE.format(rows=rows), scratch)}
        for route, shrink in PILLOW_SHRINKS.items():
            loop = PILLOW_LOOP.format(shrink=shrink.format(**sizes), **sizes)
            results[route] = measure("from PIL import Image", loop, scratch)
        shutil.rmtree(scratch)
        for route, (seconds, _, memory) in results.items():
            row(f"{rows:,}", route, f"{seconds:.2f} s", f"{memory:,.0f} MB", f"{seconds / results['ours'][0]:.1f}x")


def run(scratch: Path) -> None:
    time_readers(scratch / "reader", READERS)
    time_sprites(scratch / "photographs")
