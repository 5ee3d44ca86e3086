"""What the callback costs a training, and how steady a series is."""

import time

import keras
import numpy as np
from measure import fashion, table, timed

from projector_export import ProjectorCallback, export

EPOCHS = 6
ITEMS = 5000


def fitted(pictures, classes, *callbacks):
    """The seconds of the whole fit, and of each wait between two epochs."""
    keras.utils.set_random_seed(0)
    layers = [keras.layers.Flatten(), keras.layers.Dense(256, "relu"), keras.layers.Dense(64, "relu", name="hidden")]
    model = keras.Sequential([keras.Input([28, 28]), *layers, keras.layers.Dense(10)])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    marks = []
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: marks.append(time.perf_counter()))
    again = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: marks.append(time.perf_counter()))
    seconds, _ = timed(
        lambda: model.fit(pictures, classes, epochs=EPOCHS, callbacks=[clock, *callbacks, again], verbose=0), 1
    )
    return seconds, np.diff(marks)[::2]


def run(scratch):
    images, classes = fashion()
    pictures = images / np.float32(255)
    callback = ProjectorCallback(scratch, data=(pictures[:ITEMS], classes[:ITEMS]), images=images[:ITEMS])
    plain, _ = fitted(pictures, classes)
    watched, waits = fitted(pictures, classes, callback)
    row = table(
        f"The callback: {EPOCHS} epochs of Fashion-MNIST, {ITEMS:,} items exported after each", "work", "seconds"
    )
    row("`fit` alone", f"{plain:.1f}")
    row("`fit` with the callback", f"{watched:.1f}")
    row("added for each export, with all that the two compete for", f"{(watched - plain) / EPOCHS:.2f}")
    row("wait at an epoch's end, with the forward pass", f"{np.median(waits):.2f}")

    last = callback.runs[-1]
    options = {"labels": classes[:ITEMS], "logdir": scratch}
    fresh = export(last.vectors, name="fresh", **options)
    same = export(last.vectors, name="hidden-epoch", step=EPOCHS + 1, **options)
    row = table(
        "A series", "layout", "mean move with unchanged vectors", "recall at the last epoch", "of a fresh layout"
    )
    for name, picture in last.layouts.items():
        move = np.linalg.norm(same.layouts[name] - picture, axis=1).mean() / np.ptp(picture, axis=0).max()
        row(name, f"{move:.2%} of the frame", *(f"{each.scores[name]['recall']:.3f}" for each in (last, fresh)))
