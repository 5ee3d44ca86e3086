"""The real models, against sentence-transformers and transformers themselves."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_images

from projector_export import InputError
from projector_export.encode import loaded, models, pictures
from projector_export.encode.pictures import embed_pictures
from projector_export.encode.texts import embed_texts

TEXTS = [
    "My card is lost.",
    "Où est le café? Ça coûte 5 €!",
    "ok",
    "A [SEP] in the text,\ta tab\nand a line break",
    "Thanks a lot 👍",
    "word " * 200,
]


def cosines(first, second):
    return (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oracle")
    (folder / "texts.json").write_text(json.dumps(TEXTS))
    temple, flower = map(Image.fromarray, load_sample_images().images)
    temple.save(folder / "0.jpg")
    flower.resize((150, 300)).save(folder / "1.jpg")
    # Large enough to be decoded at a fraction of its size.
    temple.resize((3300, 2200)).save(folder / "2.jpg")
    subprocess.run([sys.executable, Path(__file__).with_name("oracle.py"), folder], check=True)
    yield folder
    loaded._kept.clear()


@pytest.fixture
def answers(made):
    with np.load(made / "answers.npz") as stored:
        return dict(stored)


def test_the_default_model_equals_sentence_transformers(answers):
    embedded = embed_texts(TEXTS)
    np.testing.assert_allclose(embedded.vectors, answers["minilm"], atol=1e-5)
    assert (embedded.vectors.dtype, embedded.metric, embedded.skipped) == (np.float32, "cosine", {})
    assert embed_texts(TEXTS, embedded.model).fingerprint == embedded.fingerprint


def test_a_model_keeps_its_pooling_prompts_and_metric(made, answers):
    documents = embed_texts([*TEXTS, "", "Где моя карта?", "long " * 600], str(made / "own"))
    np.testing.assert_allclose(documents.vectors[:-3], answers["own documents"], atol=1e-4)
    assert documents.metric == "euclidean"
    assert [rows.tolist() for rows in documents.skipped.values()] == [[6], [7]]
    queries = embed_texts(TEXTS, documents.model, query=True)
    np.testing.assert_allclose(queries.vectors, answers["own queries"], atol=1e-4)
    assert not np.allclose(answers["own queries"], answers["own documents"], atol=1e-3)


def test_a_query_outlives_the_death_of_its_model(made, answers):
    embed_texts(TEXTS[:1], str(made / "own"), query=True)
    child = list(loaded._kept.values())[-1].child
    child.process.kill()
    with pytest.raises(InputError, match="killed"):
        child.ask({})
    again = embed_texts(TEXTS[:1], str(made / "own"), query=True)
    np.testing.assert_allclose(again.vectors, answers["own queries"][:1], atol=1e-4)


def test_photographs_equal_transformers_and_are_cached_by_content(made, answers, tmp_path, monkeypatch):
    files = sorted(made.glob("*.jpg"))
    (tmp_path / "cut.jpg").write_bytes(files[0].read_bytes()[:3000])
    (tmp_path / "text.jpg").write_text("no picture")
    embedded = embed_pictures([*files, tmp_path / "cut.jpg", tmp_path / "text.jpg"], drop_bad=True)
    assert cosines(embedded.vectors[:3], answers["dinov2"]).min() > 0.999
    assert embedded.skipped["unreadable"].tolist() == [3, 4]

    monkeypatch.setattr(pictures, "TorchPictures", None)
    renamed = Path(shutil.copy(files[1], tmp_path / "renamed.jpg"))
    np.testing.assert_array_equal(embed_pictures([renamed, files[0]]).vectors, embedded.vectors[[1, 0]])
    with pytest.raises(InputError, match=r"text\.jpg"):
        embed_pictures([renamed, tmp_path / "text.jpg"])


def test_a_classifier_gives_its_class_token_for_a_picture_in_any_form(made, answers, tmp_path):
    def embed(*given):
        return embed_pictures(given, str(made / "classifier"), query=True).vectors

    assert cosines(embed(*sorted(made.glob("*.jpg"))), answers["classifier"]).min() > 0.999
    picture = Image.open(made / "0.jpg")
    pixels = np.array(picture)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.png", exif=sideways)
    forms = embed(picture, pixels, pixels / 255, pixels.transpose(2, 0, 1), tmp_path / "sideways.png")
    assert cosines(forms, answers["classifier"][:1]).min() > 0.999

    hidden, white = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)]), pixels.copy()
    hidden[200:, :, 3], white[200:] = 0, 255
    grey = ImageOps.grayscale(picture)
    assert cosines(embed(hidden, grey), embed(white, grey.convert("RGB"))).min() > 0.9999
    assert cosines(embed(white), forms[:1]) < 0.995
    assert np.isfinite(embed(Image.new("RGB", (1, 1)), Image.new("RGB", (20_000, 1)))).all()


def test_a_changed_model_has_another_fingerprint_and_a_moved_one_does_not(made, tmp_path):
    def fingerprint(folder):
        return models.picture_files(str(folder)).fingerprint

    copy = shutil.copytree(made / "classifier", tmp_path / "copy")
    assert fingerprint(copy) == fingerprint(made / "classifier")
    with (copy / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"1234")
    assert fingerprint(copy) != fingerprint(made / "classifier")


def test_pickles_are_refused(made, tmp_path):
    with pytest.raises(InputError, match="pickle"):
        embed_texts(TEXTS, str(made / "pickled"))
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(InputError, match=r"no weights in a \.safetensors"):
        embed_texts(TEXTS, str(tmp_path))


@pytest.mark.parametrize("place", ["config.json", "modules.json"])
def test_a_models_own_code_is_not_run(made, tmp_path, place):
    folder = shutil.copytree(made / "pickled", tmp_path / "model", symlinks=True)
    (folder / "own_code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    settings = json.loads((folder / place).read_text())
    if place == "config.json":
        settings["auto_map"] = {"AutoModel": "own_code.Model"}
    else:
        settings[0]["type"] = "own_code.Model"
    (folder / place).unlink()
    (folder / place).write_text(json.dumps(settings))
    with pytest.raises(InputError, match="code of its own"):
        embed_texts(TEXTS, str(folder))
    assert not (tmp_path / "ran").exists()


def test_a_model_that_lacks_weights_is_refused(made, tmp_path):
    folder = shutil.copytree(made / "pickled", tmp_path / "model", symlinks=True)
    settings = json.loads((folder / "config.json").read_text()) | {"num_hidden_layers": 7}
    (folder / "config.json").unlink()
    (folder / "config.json").write_text(json.dumps(settings))
    with pytest.raises(InputError, match="lack 16 of its weights"):
        embed_texts(TEXTS, str(folder))


def test_a_model_of_the_other_kind_is_refused(made):
    with pytest.raises(InputError, match="not a model for pictures"):
        embed_pictures([made / "0.jpg"], str(made / "own"))
    with pytest.raises(InputError, match="not a model for texts"):
        embed_texts(TEXTS, str(made / "classifier"))


def test_without_the_extra_the_message_has_both_remedies(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'projector-export\[models\]'.*--model pixels"):
        embed_pictures([Image.new("RGB", (4, 4))])
    assert embed_texts(["The default needs no extra."]).vectors.shape == (1, 384)
