"""Other routes to the same result. Each is a program: `peers.py ROUTE ARGUMENTS`."""

import sys
import time
from pathlib import Path

import numpy as np
from measure import fashion


def by_hand(logdir):
    import tensorflow as tf
    from PIL import Image
    from tensorboard.plugins import projector

    images, labels = fashion()
    pixels = tf.constant(images.reshape(len(images), -1), tf.float32) / 255
    values, left, _ = tf.linalg.svd(pixels - tf.reduce_mean(pixels, axis=0))
    tf.train.Checkpoint(embedding=tf.Variable(left[:, :50] * values[:50])).save(f"{logdir}/embedding.ckpt")
    Path(logdir, "metadata.tsv").write_text("".join(f"{label}\n" for label in labels))
    side = int(np.ceil(len(images) ** 0.5))
    cells = np.pad(255 - images, [(0, side**2 - len(images)), (0, 0), (0, 0)]).reshape(side, side, 28, 28)
    Image.fromarray(cells.swapaxes(1, 2).reshape(side * 28, -1)).save(f"{logdir}/sprite.png")
    config = projector.ProjectorConfig()
    entry = config.embeddings.add(tensor_name="embedding/.ATTRIBUTES/VARIABLE_VALUE", metadata_path="metadata.tsv")
    entry.sprite.image_path = "sprite.png"
    entry.sprite.single_image_dim.extend([28, 28])
    projector.visualize_embeddings(logdir, config)


def tensorboardx(logdir, vectors=None, labels=None):
    from sklearn.decomposition import PCA
    from tensorboardX import SummaryWriter

    if vectors is None:
        images, labels = fashion()
        pictures = images[:, None].astype(np.float32) / 255
        vectors = pictures.reshape(len(images), -1)
    elif vectors.endswith(".parquet"):
        import pyarrow.parquet

        pictures, table = None, pyarrow.parquet.read_table(vectors)
        vectors = table["embedding"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
        labels = table["label"].to_pylist()
    else:
        pictures, vectors, labels = None, np.load(vectors), Path(labels).read_text().splitlines()
    with SummaryWriter(logdir) as writer:
        writer.add_embedding(PCA(50).fit_transform(vectors), metadata=list(labels), label_img=pictures)


def layout(name, source, target):
    """Save the layout of the vectors in `source`, and print the seconds that it took."""
    vectors = np.load(source)
    start = time.perf_counter()
    if name == "manifolds":
        import manifolds_rs

        points = manifolds_rs.TSNE(approx="fft_3k").fit_transform(vectors)
    elif name == "opentsne":
        import openTSNE

        points = openTSNE.TSNE(n_jobs=-1).fit(vectors)
    else:
        import umap

        options = {"compatibility_layout": False} if name == "warm-umap" else {}
        if name == "warm-umap":
            umap.UMAP(**options).fit_transform(vectors)
            start = time.perf_counter()
        points = umap.UMAP(**options).fit_transform(vectors)
    print(time.perf_counter() - start)
    np.save(target, np.asarray(points))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
