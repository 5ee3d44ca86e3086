"""Damaged files give the written values or an InputError, and oversized ones are refused within a memory cap."""

import contextlib
import gzip
import io
import json
import os
import random
import struct
import subprocess
import sys
import zipfile
import zlib

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import save_file
from scipy import sparse
from sources.reading import WORDS, X, idx_bytes, matrix, pictures, read, write, write_grey

from projector_export.core.errors import InputError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
SPLICES = [b"\n", b"\r", b",", b";", b"\t", b" ", b'"', b"[", b"]", b"{}", b"null", b"-", b"\0", b"\xff", b"9" * 30]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    lists = pd.DataFrame({"text": WORDS, "id": range(12), "v": X.tolist()})
    lists.to_csv(folder / "lists.csv")
    lists.to_parquet(folder / "lists.parquet")
    lists.to_json(folder / "lists.jsonl", orient="records", lines=True)
    pd.DataFrame(X, index=WORDS).to_csv(folder / "wide.tsv", sep="\t")
    pd.DataFrame(X).to_csv(folder / "european.csv", sep=";", decimal=",")
    lists[["text", "id"]].to_csv(folder / "labels.csv", index=False)
    lists[["text"]].to_csv(folder / "one.csv", index=False)
    np.save(folder / "x.npy", X)
    np.savez(folder / "x.npz", x=X, y=WORDS)
    sparse.save_npz(folder / "sparse.npz", sparse.csr_array(X))
    write(folder / "by-name.json", json.dumps(dict(zip(WORDS, X.tolist(), strict=True))))
    save_file({"x": X}, folder / "x.safetensors")
    write(folder / "x.idx", idx_bytes(np.ones((12, 2, 2))))
    write(folder / "x.vec", "12 5\n" + "".join(f"w {' '.join(map(str, row))}\n" for row in X))
    write(folder / "x.bin", b"12 5\n" + b"".join(b"w " + row.astype("<f4").tobytes() for row in X))
    write(folder / "labels.txt", "\n".join(WORDS))
    write(folder / "tokenizer.json", json.dumps({"model": {"vocab": {f"Ġ{i}": i for i in range(12)}}}))
    write_grey(folder / "0.png", 9)
    return folder


def mutated(content, generator):
    start = generator.randrange(min(len(content), generator.choice([24, 130, 1 << 20])) + 1)
    removed = generator.choice([0, 1, 1, 1, 8, len(content)])
    added = generator.choice([generator.choice(SPLICES), generator.randbytes(1), b""])
    return content[:start] + added + content[start + removed :]


def attempts(samples, folder, name):
    generator = random.Random(name)
    for attempt in range(ROUNDS):
        yield write(folder / f"{attempt}{name}", mutated((samples / name).read_bytes(), generator)), bool(attempt % 2)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    ["lists.csv", "lists.parquet", "lists.jsonl", "wide.tsv", "x.npy", "x.npz", "x.safetensors", "x.vec", "x.bin",
     "european.csv", "sparse.npz", "by-name.json"],
)  # fmt: skip
def test_one_damaged_place_leaves_the_other_rows_right(samples, tmp_path, name):
    """The place can span two rows, and no reader can tell a changed digit. Every other row has its values and word."""
    for path, drop in attempts(samples, tmp_path, name):
        with contextlib.suppress(InputError):
            dataset = read(path, drop_bad_rows=drop)
            values = matrix(dataset)
            assert all(column.shape == values.shape[:1] for column in dataset.labels.values())
            if len(values) <= 2 or not values.shape[1]:
                continue  # Cut short at the top, or text for a model.
            if values.shape[1] == 4 and path.read_bytes()[:11] != (samples / name).read_bytes()[:11]:
                continue  # A column that is renamed leaves its series, and the report says so.
            assert values.shape[1] == 5, path.read_bytes()
            same = np.isclose(values[:, None], X, atol=1e-6).all(axis=2)
            assert same.any(axis=1).sum() >= len(values) - 2, path.read_bytes()
            for column in dataset.labels.values():
                words = [(word, row.argmax()) for word, row in zip(column, same, strict=True) if row.any()]
                assert sum(word in WORDS and word != WORDS[row] for word, row in words) <= 1, path.read_bytes()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["labels.csv", "one.csv", "labels.txt", "lists.csv", "lists.parquet", "lists.jsonl", "x.npz"]
)
def test_damage_never_moves_labels_to_other_rows(samples, tmp_path, name):
    for path, _ in attempts(samples, tmp_path, name):
        with contextlib.suppress(InputError):
            for column in read(X, path).labels.values():
                moved = [word for word, right in zip(column, WORDS, strict=True) if word in WORDS and word != right]
                assert len(moved) <= 1, path.read_bytes()


@pytest.mark.filterwarnings("ignore")
def test_damaged_pictures_and_tokenizers(samples, tmp_path):
    for path, _ in attempts(samples, tmp_path, "0.png"):
        with contextlib.suppress(InputError):
            assert (pictures(read(X[:1], None, [path])) == 9).all()
    for path, _ in attempts(samples, tmp_path, "x.idx"):
        with contextlib.suppress(InputError):
            assert np.count_nonzero(matrix(read(path)) != np.float32(1 / 255)) <= 1
    for path, _ in attempts(samples, tmp_path, "tokenizer.json"):
        with contextlib.suppress(InputError):
            assert np.sum(read(X, path).labels["label"] != np.arange(12).astype(str)) <= 2


def test_mutated_projector_folders(tmp_path):
    generator = random.Random(0)
    config = """embeddings { tensor_name: "x" tensor_path: "x.bytes" tensor_shape: [12, 5] metadata_path: "m.tsv"
        sprite { image_path: "s.png" single_image_dim: [2, 2] } }"""
    metadata = "a\tb\n" + "".join(f"{word}\t1\n" for word in WORDS)
    files = {"projector_config.pbtxt": config.encode(), "m.tsv": metadata.encode()}
    write(tmp_path / "x.bytes", X.astype("<f4").tobytes())
    write_grey(tmp_path / "s.png", 9)
    for attempt in range(2 * ROUNDS):
        for position, (name, content) in enumerate(files.items()):
            write(tmp_path / name, mutated(content, generator) if attempt % 2 == position else content)
        with contextlib.suppress(InputError):
            dataset = read(tmp_path)
            assert np.array_equal(matrix(dataset), X.astype("<f4"))
            assert np.sum(dataset.labels.get("a", np.array(WORDS)) != WORDS) <= 2
            assert not dataset.thumbnails or (pictures(dataset) == 9).all()


def png_header(side):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)) + chunk(b"IDAT")


def npy_header(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return header.getvalue()


CAPPED_READER = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (3 << 29, 3 << 29))
from projector_export.core.errors import InputError
from projector_export.sources.read import ReadOptions, read_dataset
for path in sys.argv[1:]:
    try:
        read_dataset(path, options=ReadOptions())
    except InputError as error:
        print(json.dumps(str(error)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_refusals_within_a_memory_cap(tmp_path):
    zeros = gzip.compress(bytes(1 << 24)) * 256
    with zipfile.ZipFile(tmp_path / "bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", npy_header((1 << 20, 900)))
        archive.filelist[0].file_size += 3600 << 20
    with h5py.File(tmp_path / "hollow.h5", "w") as file:
        file.create_dataset("x", (1 << 20, 1 << 10), "f4", chunks=True)
    for side in (13_000, 60_000):
        (tmp_path / str(side)).mkdir()
        write(tmp_path / str(side) / "0.png", png_header(side))
    os.truncate(write(tmp_path / "huge.csv", "1,2\n"), 17 << 30)
    os.truncate(write(tmp_path / "wide.npy", npy_header((1, 1 << 25))), 128 + (1 << 27))
    os.truncate(write(tmp_path / "header.safetensors", (1 << 31).to_bytes(8, "little") + b"{"), 1 << 32)
    pq.write_table(
        pa.table({"v": pa.nulls(40_000_000, pa.float32()), "w": pa.nulls(40_000_000, pa.float32())}),
        tmp_path / "hollow.parquet",
    )
    causes = {
        tmp_path / "header.safetensors": "header too large",
        tmp_path / "hollow.parquet": "expands",
        write(tmp_path / "bomb.idx.gz", gzip.compress(b"\0\0\x08\x02" + b"\0\1\0\0" * 2) + zeros): "expands",
        write(tmp_path / "bomb.csv.gz", gzip.compress(b"a,b\n") + zeros): "expands",
        tmp_path / "bomb.npz": "expands",
        tmp_path / "hollow.h5": "expands",
        write(tmp_path / "lying.idx", b"\0\0\x08\x03" + b"\xff" * 12): "promises",
        write(tmp_path / "lying.npy", npy_header((1 << 40, 768))): "promises",
        write(tmp_path / "lying.bin", b"999999999999 2\nw " + bytes(8)): "promises",
        write(tmp_path / "lying.safetensors", b"\xff" * 8 + b"{}"): "header too large",
        write(tmp_path / "wide.vec", "1 999999999999\nw 1 2"): "200,000",
        write(tmp_path / "wide.csv", "1," * 300_000): "200,000",
        write(tmp_path / "hollow.csv", "0.5," * 999 + "1" + "\n" * 1_000_000): "expands",
        write(tmp_path / "fields.jsonl", "".join(f'{{"{i}": 1}}\n' for i in range(50_000))): "different fields",
        tmp_path / "wide.npy": "16,777,216",
        tmp_path / "huge.csv": "16 GB",
        tmp_path / "13000": "160,000,000 pixels",
        tmp_path / "60000": "160,000,000 pixels",
    }
    # Each thread's stack and buffers count against the cap.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-c", CAPPED_READER, *causes], env=environment)
    for (path, cause), message in zip(causes.items(), map(json.loads, output.splitlines()), strict=True):
        assert cause in message
        assert str(path) in message
