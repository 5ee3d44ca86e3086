"""Word vectors, weight files, vocabularies and existing projector folders."""

import gzip
import json
import zipfile

import h5py
import ml_dtypes
import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file
from sources.reading import WORDS, X, labels_of, matrix, read, refusal, shades, write

TABLE = X.astype(np.float32)
TOKENS = ["007", "the", '"', ",", "#", "nan", "猫", "a\u00a0b", "1", "label", "null", "é"]


def lines(tokens=TOKENS, end="\n"):
    return "".join(f"{token} {' '.join(map(str, row))}{end}" for token, row in zip(tokens, TABLE, strict=True))


def binary(end):
    return b"12 5\n" + b"".join(t.encode() + b" " + row.tobytes() + end for t, row in zip(TOKENS, TABLE, strict=True))


@pytest.mark.parametrize("chunk_bytes", [60, 1 << 20])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", lines()),
        ("word2vec.txt", "12 5\n" + lines()),
        ("windows.txt", ("12 5\r\n" + lines(end="\r\n\r\n")).encode("utf-16")),
        ("fasttext.vec", "12 5\n" + lines(end=" \n")),
        ("mac.vec", "12 5\r" + lines(end="\r")),
        ("original.bin", binary(b"\n")),
        ("news.bin.gz", gzip.compress(binary(b"\n"), mtime=0)),
        ("gensim", binary(b"")),
    ],
    ids=lambda value: str(value)[:12],
)
def test_word_vectors(tmp_path, monkeypatch, name, content, chunk_bytes):
    monkeypatch.setattr("projector_export.sources.tables.text_parts.PART_BYTES", chunk_bytes)
    dataset = read(write(tmp_path / name, content))
    assert np.array_equal(matrix(dataset), TABLE)
    assert (labels_of(dataset), dataset.metric) == ({"label": TOKENS}, "cosine")


def test_glove_words_with_spaces(tmp_path):
    tokens = [". . .", *TOKENS[1:]]
    assert labels_of(read(write(tmp_path / "glove.txt", lines(tokens)))) == {"label": tokens}


@pytest.mark.parametrize("fault", ["x 1 2", "x 1 2 3 4 5 6", "x 1 2 oops 4 5"])
def test_a_bad_word_line(tmp_path, fault):
    rows = lines().split("\n")
    path = write(tmp_path / "glove.txt", "\n".join([*rows[:4], fault, *rows[5:]]))
    assert "Row 4 of" in refusal(path)
    assert labels_of(read(path, drop_bad_rows=True)) == {"label": TOKENS[:4] + TOKENS[5:]}


def test_word_files_that_promise_too_much(tmp_path):
    assert "promises 13 words, but the file holds 12" in refusal(write(tmp_path / "a.vec", "13 5\n" + lines()))
    assert "promises 12 words, but the file holds 11" in refusal(write(tmp_path / "a.bin", binary(b"")[:-1]))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_safetensors(tmp_path, dtype):
    path = tmp_path / "model.safetensors"
    save_file({"wte.weight": TABLE.astype(dtype), "fc.weight": TABLE[:3], "bias": TABLE[0]}, path, {"a": "b"})
    assert refusal(path).endswith("--key:\n  wte.weight (12, 5)\n  fc.weight (3, 5)")
    dataset = read(path, key="wte")
    assert np.array_equal(matrix(dataset), TABLE.astype(dtype).astype(np.float32))
    assert (dataset.metric, read(path, key="fc").metric) == ("cosine", "euclidean")
    assert "cut short" in refusal(write(path, path.read_bytes()[:-1]), key="wte")


def test_a_model_split_over_files(tmp_path):
    save_file({"head": -TABLE}, tmp_path / "model-1.safetensors")
    save_file({"wte": TABLE}, tmp_path / "model-2.safetensors")
    write(tmp_path / "config.json", "{}")
    assert np.array_equal(matrix(read(tmp_path, key="wte")), TABLE)


def test_keras(tmp_path):
    import keras

    model = keras.Sequential([keras.Input((1,)), keras.layers.Embedding(12, 5, name="words"), keras.layers.Dense(2)])
    model.layers[0].set_weights([TABLE])
    model.save(tmp_path / "model.keras")
    model.save_weights(tmp_path / "model.weights.h5")
    for path in tmp_path.iterdir():
        dataset = read(path, key="words")
        assert np.array_equal(matrix(dataset), TABLE)
        assert dataset.metric == "cosine"


def test_weights_cannot_reach_into_other_files(tmp_path):
    write(tmp_path / "private", TABLE.tobytes())
    with h5py.File(tmp_path / "w.h5", "w") as file:
        file.create_dataset("w", TABLE.shape, TABLE.dtype, external=[(tmp_path / "private", 0, TABLE.nbytes)])
    with zipfile.ZipFile(tmp_path / "m.keras", "w") as archive:
        archive.write(tmp_path / "w.h5", "model.weights.h5")
    assert "no matrix" in refusal(tmp_path / "m.keras")


def test_checkpoints_and_the_tutorials_projector_folder(tmp_path):
    import tensorflow as tf

    prefix = tf.train.Checkpoint(embedding=tf.Variable(TABLE), step=tf.Variable(3)).save(tmp_path / "ckpt")
    for source in (tmp_path, prefix, f"{prefix}.index"):
        assert np.array_equal(matrix(read(source)), TABLE)
    write(tmp_path / "metadata.tsv", "\n".join(WORDS))
    config = 'embeddings { tensor_name: "embedding/.ATTRIBUTES/VARIABLE_VALUE" metadata_path: "old/metadata.tsv" }'
    write(tmp_path / "projector_config.pbtxt", config)
    assert labels_of(read(tmp_path)) == {"label": WORDS}


def test_the_tutorials_pair_of_tsv_files(tmp_path):
    np.savetxt(tmp_path / "vectors.tsv", X, delimiter="\t")
    write(tmp_path / "metadata.tsv", "\n".join(WORDS))
    assert np.array_equal(matrix(read(tmp_path)), X)
    assert labels_of(read(tmp_path)) == {"label": WORDS}


def test_vocab_txt_is_verbatim(tmp_path):
    dataset = read(TABLE, write(tmp_path / "vocab.txt", "\n".join(TOKENS) + "\n"))
    assert (labels_of(dataset), dataset.metric) == ({"label": TOKENS}, "cosine")
    assert "13 tokens" in refusal(TABLE, write(tmp_path / "vocab.txt", "\n".join(["word", *TOKENS])))


def test_byte_level_tokens_read_as_text(tmp_path):
    tokens = ["Ġking", "king", "ing", "ĠcafÃ©", "Ċ", "âĢ", "Ġ", "!", "Ġ!"]
    path = write(tmp_path / "vocab.json", json.dumps(dict(sorted((t, i) for i, t in enumerate(tokens)))))
    readable = ["king", "##king", "ing", "café", "\n", r"\xe2\x80", " ", "!", " !"]
    assert labels_of(read(TABLE[:9], path)) == {"label": readable, "token": tokens}


def test_a_table_padded_past_its_tokenizer(tmp_path):
    model = {"vocab": [[f"▁w{i}", -1.0] for i in range(61)]}
    path = write(
        tmp_path / "tokenizer.json", json.dumps({"model": model, "added_tokens": [{"id": 61, "content": "<s>"}]})
    )
    assert labels_of(read(np.ones((64, 2)), path))["label"][60:] == ["w60", "<s>", "<unused 62>", "<unused 63>"]
    for rows in (60, 63, 128):
        assert f"{rows} vectors but 62 tokens" in refusal(np.ones((rows, 2)), path)


def test_a_pytorch_projector_folder(tmp_path):
    config = ""
    for step, values in (("00000", -X), ("00001", X)):
        folder = tmp_path / step / "default"
        folder.mkdir(parents=True)
        np.savetxt(folder / "tensors.tsv", values, delimiter="\t")
        write(folder / "metadata.tsv", "".join(f"{token}\n" for token in TOKENS))
        sheet = np.kron(np.arange(16).reshape(4, 4) * 10, np.ones((3, 3))).astype(np.uint8)
        Image.fromarray(sheet).convert("RGB").save(folder / "sprite.png")
        config += f"""embeddings {{ tensor_name: "default:{step}" tensor_path: "{step}/default/tensors.tsv"
            metadata_path: "{step}/default/metadata.tsv"
            sprite {{ image_path: "{step}/default/sprite.png" single_image_dim: 3 single_image_dim: 3 }} }}"""
    write(tmp_path / "projector_config.pbtxt", config)
    assert "default:00000\n  default:00001" in refusal(tmp_path)
    for dataset in (read(tmp_path, key="00001"), read(folder), read(folder.parent)):
        assert np.array_equal(matrix(dataset), X)
        assert labels_of(dataset) == {"label": TOKENS}
        assert shades(dataset) == list(range(0, 120, 10))


@pytest.mark.parametrize("word", ["area 51", "web 2.0"])
def test_a_word_that_ends_in_a_number(tmp_path, word):
    tokens = [*TOKENS[:7], word, *TOKENS[8:]]
    dataset = read(write(tmp_path / "glove.txt", lines(tokens)))
    assert (labels_of(dataset), matrix(dataset).tolist()) == ({"label": tokens}, TABLE.tolist())


@pytest.mark.parametrize(
    "tensors",
    [
        {"e.weight": TABLE.astype(np.uint32), "e.scales": TABLE[0]},
        {"e.qweight": TABLE.astype(np.int32)},
        {"e.weight": TABLE.astype(ml_dtypes.float8_e4m3fn), "e.weight_scale": TABLE[:, 0].copy()},
    ],
)
def test_quantised_weights(tmp_path, tensors):
    save_file(tensors, tmp_path / "model.safetensors")
    assert "quantised" in refusal(tmp_path, key="weight")


def test_a_tensor_of_an_unknown_type_is_named(tmp_path):
    header = {
        "a": {"dtype": "F32", "shape": [12, 5], "data_offsets": [0, 240]},
        "b": {"dtype": "F4", "shape": [4, 4], "data_offsets": [240, 248]},
    }
    text = json.dumps(header).encode()
    path = write(tmp_path / "x.safetensors", len(text).to_bytes(8, "little") + text + TABLE.tobytes() + bytes(8))
    assert "b (4, 4)" in refusal(path)
    assert "has the type F4" in refusal(path, key="b")
    assert np.array_equal(matrix(read(path, key="a")), TABLE)


def test_keras_in_bfloat16(tmp_path):
    import keras

    model = keras.Sequential([keras.Input((1,)), keras.layers.Embedding(12, 5, dtype="bfloat16")])
    model.layers[0].set_weights([TABLE])
    model.save(tmp_path / "model.keras")
    assert np.array_equal(matrix(read(tmp_path / "model.keras")), TABLE.astype(ml_dtypes.bfloat16).astype(np.float32))


@pytest.mark.parametrize("place", ["", "/moved/away/"])
def test_a_config_that_names_its_checkpoint(tmp_path, place):
    import tensorflow as tf

    tf.train.Checkpoint(embedding=tf.Variable(TABLE)).write(tmp_path / "best" / "model.ckpt")
    tf.train.Checkpoint(embedding=tf.Variable(-TABLE)).save(tmp_path / "latest")
    config = f'model_checkpoint_path: "{place}best/model.ckpt" embeddings {{ tensor_name: "embedding" }}'
    write(tmp_path / "projector_config.pbtxt", config)
    assert np.array_equal(matrix(read(tmp_path)), TABLE)


@pytest.mark.parametrize("rows", [101, 99])
@pytest.mark.parametrize("name", ["vocab.txt", "vocab.json"])
def test_a_model_with_its_own_vocabulary(tmp_path, rows, name):
    tokens = [f"w{i}" for i in range(100)]
    content = "\n".join(tokens) if name == "vocab.txt" else json.dumps({t: i for i, t in enumerate(tokens)})
    table = np.ones((rows, 2))
    assert f"{rows} vectors but 100" in refusal(table, write(tmp_path / name, content))
    save_file({"wte": table}, tmp_path / "model.safetensors")
    assert labels_of(read(tmp_path / "model.safetensors", tmp_path / name))["label"] == [*tokens, "<unused 100>"][:rows]
