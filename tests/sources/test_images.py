"""Thumbnails from arrays and files, and folders of images as vectors."""

import struct

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sources.reading import X, labels_of, matrix, pictures, read, refusal, shades, write, write_grey

PHOTOS = np.random.default_rng(0).integers(0, 256, (12, 10, 10, 3), np.uint8)
SHADES = list(range(0, 240, 20))


@pytest.mark.parametrize(
    "encode",
    [
        lambda x: x,
        lambda x: x.transpose(0, 3, 1, 2),
        lambda x: x.astype(np.uint16) * 257,
        lambda x: x.astype(np.int64),
        lambda x: x.astype(np.float16),
        lambda x: x / 255,
        lambda x: x / 127.5 - 1,
        lambda x: (x / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225],
        list,
        lambda x: list(map(Image.fromarray, x)),
    ],
)
def test_every_encoding_gives_the_same_pictures(encode):
    assert np.array_equal(pictures(read(X, None, encode(PHOTOS))), PHOTOS)


def test_grey_flat_and_transparent_arrays():
    grey = PHOTOS[..., :1]
    for images in (grey, grey[..., 0], grey.reshape(12, 1, 10, 10), grey.reshape(12, 100)):
        assert np.array_equal(pictures(read(X, None, images)), grey)
    rgba = np.concatenate([PHOTOS, grey], axis=3)
    assert np.array_equal(pictures(read(X, None, rgba)), rgba)


def test_shrinking_averages_and_letterboxes():
    cells = pictures(read(X, None, PHOTOS[:, :6]), 5)
    assert np.abs(cells[:, 1:4] - PHOTOS[:, :6].reshape(12, 3, 2, 5, 2, 3).mean(axis=(2, 4))).max() <= 0.51
    assert (cells[:, [0, 4]] == 255).all()


def test_images_that_do_not_fit():
    assert "12 vectors but 5 images" in refusal(X, None, PHOTOS[:5])
    assert "(12, 5)" in refusal(X, None, X)
    assert "column" in refusal(X, range(12), "photo")


def test_arrays_of_different_sizes():
    assert shades(read(X, None, [np.full((5 + i, 9), s, np.uint8) for i, s in enumerate(SHADES)])) == SHADES


def test_rotation_depth_and_mixed_modes(tmp_path):
    wide = Image.new("RGB", (400, 200), "blue")
    wide.paste("red", (0, 0, 200, 200))
    exif = Image.Exif()
    exif[0x0112] = 6
    wide.save(tmp_path / "0.jpg", exif=exif)
    Image.fromarray(np.full((9, 9), 200 * 257, np.uint16)).save(tmp_path / "1.png")
    Image.new("RGB", (3, 3), (0, 255, 0)).convert("P").save(tmp_path / "2.GIF")
    turned, deep, palette = pictures(read(X[:3], None, tmp_path), 20).astype(int)
    assert np.abs(turned[[2, 17, 10], [10, 10, 1]] - [(255, 0, 0), (0, 0, 255), (255, 255, 255)]).max() < 8
    assert (deep == 200).all()
    assert (palette == (0, 255, 0)).all()


@pytest.mark.parametrize("pattern", ["{}.png", "img_{:03}.png", "class{1}/{0}.png"])
@pytest.mark.parametrize("first", [0, 1])
def test_numbered_files_follow_their_numbers(tmp_path, pattern, first):
    for row, shade in enumerate(SHADES):
        write_grey(tmp_path / pattern.format(row + first, row % 2), shade)
    assert shades(read(X, np.arange(12) % 10, tmp_path)) == SHADES


@pytest.mark.parametrize("spelling", ["{}.png", "{}", "/old/place/{}.png", "pics\\{}.png", "{}.JPG"])
def test_named_files_follow_the_labels(tmp_path, spelling):
    names = [f"n{shade}" for shade in SHADES]
    for name, shade in zip([*names, "spare"], [*SHADES, 1], strict=True):
        write_grey(tmp_path / f"{name}.png", shade)
    assert shades(read(X, [spelling.format(name) for name in names[::-1]], tmp_path)) == SHADES[::-1]


def test_ids_win_over_row_numbers(tmp_path):
    for row, shade in enumerate(SHADES):
        write_grey(tmp_path / f"{row:04}.png", shade)
    assert shades(read(X, {"image_id": np.arange(12)[::-1]}, tmp_path)) == SHADES[::-1]
    assert "disagree" in refusal(X, {"image_id": np.arange(12)[::-1], "id": np.arange(12)}, tmp_path)


@pytest.mark.parametrize("labels", [{"rank": np.arange(12)[::-1]}, {"id": np.arange(1, 13)}])
def test_numbers_that_may_or_may_not_name_the_files(tmp_path, labels):
    for row, shade in enumerate(SHADES):
        write_grey(tmp_path / f"{row}.png", shade)
    assert "Cannot tell whether" in refusal(X, labels, tmp_path, drop_bad_rows=True)


def test_a_missing_file_is_not_replaced_by_its_namesake(tmp_path):
    for name in ("cat/1.png", "cat/2.png", "dog/2.png"):
        write_grey(tmp_path / name, 0)
    assert "dog/1.png" in refusal(X[:3], ["dog/1.png", "cat/2.png", "dog/2.png"], tmp_path)
    assert "Both 'cat/2.png' and 'dog/2.png'" in refusal(X[:2], ["cat/2.png", "dog/2.png"], tmp_path / "cat")


def test_photographs_of_one_size_are_not_kept_whole(tmp_path):
    for number in range(2):
        write_grey(tmp_path / f"{number}.png", 9, (800, 600))
    assert read(tmp_path, model="pixels").vectors.shape == (2, 64 * 64)


@pytest.mark.parametrize("names", [["cat", "dog", "eel"], ["1", "2", "10"], ["a/0", "a/1", "b/0"]])
def test_an_order_is_never_guessed(tmp_path, names):
    for name in names:
        write_grey(tmp_path / f"{name}.png", 0)
    assert "Cannot tell which image" in refusal(X[:3], None, tmp_path)
    assert "Cannot tell which image" in refusal(tmp_path, ["x", "y", "z"])


def test_a_column_of_paths_with_bad_files(tmp_path):
    paths = [write_grey(tmp_path / "pics" / f"{shade}.png", shade) for shade in SHADES]
    table = tmp_path / "table.csv"
    pd.DataFrame({"photo": [f"pics/{path.name}" for path in paths], "v": X.tolist()}).to_csv(table)
    assert shades(read(table, None, "photo")) == SHADES
    write(paths[3], paths[3].read_bytes()[:45])
    assert "60.png" in refusal(table, None, "photo")
    paths[5].unlink()
    dataset = read(table, None, "photo", drop_bad_rows=True)
    assert shades(dataset) == np.delete(SHADES, [3, 5]).tolist()
    assert np.array_equal(matrix(dataset), np.delete(X, [3, 5], axis=0))


def test_a_folder_as_the_source(tmp_path):
    names = ["cat/2.png", "cat/10.png", "dog/1.png"]
    for name, photo in zip(names, PHOTOS, strict=False):
        Image.fromarray(photo).save(write_grey(tmp_path / name, 0))
    write(tmp_path / "cat" / "._2.png", "a resource fork")
    write(tmp_path / "labels.csv", "file,age\n1.png,3\n10.png,2\n2.png,1\n")
    dataset = read(tmp_path)
    assert np.allclose(matrix(dataset), PHOTOS[:3].reshape(3, -1) / 255)
    assert labels_of(dataset) == {"label": ["cat", "cat", "dog"], "file": names}
    assert dataset.recipe.image_shape == (10, 10, 3)
    assert labels_of(read(tmp_path, tmp_path / "labels.csv"))["age"] == [1, 2, 3]
    assert "goes with which label" in refusal(tmp_path, ["a", "b", "c"])


def test_a_folder_of_mixed_sizes_with_a_bad_file(tmp_path):
    for name, shade, size in (("0", 10, (300, 100)), ("2", 30, (20, 90))):
        write_grey(tmp_path / f"{name}.png", shade, size)
    write(tmp_path / "1.png", "not a picture")
    assert "1.png" in refusal(tmp_path)
    dataset = read(tmp_path, ["x", "y", "z"], drop_bad_rows=True, model="pixels")
    assert np.allclose(matrix(dataset), np.full((2, 64 * 64), [[10], [30]]) / 255)
    assert (labels_of(dataset)["label"], shades(dataset)) == (["x", "z"], [10, 30])


def test_a_jpeg_with_an_odd_exif_tag(tmp_path):
    # Orientation 6, and a resolution stored as text, which Pillow reads but cannot write back.
    entries = struct.pack("<HHII", 0x0112, 3, 1, 6) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + entries + bytes(4)
    wide = Image.new("L", (32, 16))
    wide.paste(255, (0, 0, 16, 16))
    wide.save(tmp_path / "0.jpg", exif=exif)
    (turned,) = pictures(read(X[:1], None, tmp_path), 32)
    assert (turned[4, 16, 0], turned[28, 16, 0]) == (255, 0)
