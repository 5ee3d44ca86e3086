"""A Keras callback that exports a layer as training goes."""

import os
import tempfile
from dataclasses import fields
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import keras
import numpy as np

from ..core.errors import InputError
from ..core.settings import Settings
from ..core.vectors import Array
from ..pipeline.export import export
from ..run import series
from ..run.folder import run_folder, safe_name
from ..run.publish import require_publishable
from ..run.run import Run
from .background import Background
from .data import FrozenData
from .probe import Probe, find_layer

# For each model and series that it was asked to write: the series that it does write, and its last epoch.
_TRAINED: "WeakKeyDictionary[Any, dict[Path, tuple[str, int]]]" = WeakKeyDictionary()


class ProjectorCallback(keras.callbacks.Callback):
    """Export a layer every `every` epochs, and after the last, as the runs LOGDIR/NAME-epoch-001 and so on.

    Without `data` it exports the weights of an Embedding layer. With `data`, in any form that `fit` takes,
    it exports the layer's outputs. `layer` is a layer or its name. By default it is the model's only
    Embedding layer, or with `data` its last layer but one. `options` go to `export`.

    Bad arguments raise InputError before the first epoch. After that nothing stops the training: a failed
    export is a warning. The exports run in the background, and are finished when `fit` returns.
    """

    def __init__(
        self,
        logdir: str | os.PathLike[str] = "logs",
        *,
        layer: Any = None,
        data: Any = None,
        every: int = 1,
        name: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        if not isinstance(every, int) or every < 1:
            raise InputError(f"every is {every!r}. Give a whole number of epochs from 1.")
        if "step" in options:
            raise InputError("The callback counts the steps itself, by epoch. Leave step= out.")
        self.logdir = logdir
        self.layer = layer
        self.data = data
        self.every = every
        self.name = name
        self.options = options if data is not None else {"metric": "cosine", **options}
        self._background = Background()
        self._frozen: FrozenData | None = None
        self._prepared_for: Any = None
        self._series: tuple[str, int] | None = None
        self._unexported_epoch: int | None = None

    @property
    def runs(self) -> list[Run]:
        """The runs so far. It waits for those that are under way."""
        self._background.wait()
        return self._background.runs

    def on_train_begin(self, logs: Any = None) -> None:
        self._series = self._unexported_epoch = None
        if self._prepared_for is not self.model:
            self._prepare()
        self._background.follow_fit()

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        # Here, no progress bar is half drawn.
        self._background.report(verbose=self._is_verbose)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self._prepared_for is not self.model:
            self._prepare()
        name, earlier_epochs = self._series = self._series or self._choose_series(epoch)
        self._unexported_epoch = earlier_epochs + epoch + 1
        _TRAINED.setdefault(self.model, {})[self._first_run.absolute()] = name, self._unexported_epoch
        # The last epoch cannot wait for `on_train_end`: by then EarlyStopping may have put other weights back.
        is_last = getattr(self.model, "stop_training", False) or epoch + 1 == (self.params or {}).get("epochs")
        if is_last or self._unexported_epoch % self.every == 0:
            self._export()

    def on_train_end(self, logs: Any = None) -> None:
        self._export()
        self._background.wait()
        self._background.report(verbose=self._is_verbose)

    @property
    def _is_verbose(self) -> bool:
        return bool((self.params or {}).get("verbose", True))

    @property
    def _first_run(self) -> Path:
        return run_folder(self.logdir, series.step_name(f"{self._name}-epoch", 1))

    def _prepare(self) -> None:
        """Meet every mistake in the arguments now, and not after an epoch."""
        self._layer = find_layer(self.model, self.layer, has_data=self.data is not None)
        self._name = self.name or safe_name(self._layer.name)
        require_publishable(self._first_run)
        self._options = dict(self.options)
        if self.data is None:
            shape = self._layer.input_dim, self._layer.output_dim
        else:
            self._frozen = self._frozen or FrozenData(self.data, self.model, self.options)
            self._probe = Probe(self.model, self._layer)
            shape = self._frozen.size, self._probe.width(next(self._frozen.batches()))
            if self._options.get("labels") is None:
                self._options["labels"] = self._frozen.labels or None
        _rehearse(shape, self._options)
        self._prepared_for = self.model

    def _choose_series(self, initial_epoch: int) -> tuple[str, int]:
        """The series to write, and the epochs that Keras has not counted. No earlier run is replaced."""
        if trained := _TRAINED.get(self.model, {}).get(self._first_run.absolute()):
            name, done = trained
            return name, max(done - initial_epoch, 0)
        last_epochs = {}
        for number in count(1):
            name = self._name + (f"-{number}" if number > 1 else "")
            taken = series.members(self._first_run.with_name(series.step_name(f"{name}-epoch", 1)))
            if not taken:
                break
            last_epochs[name] = max(taken)
        # A training that resumes goes on with the latest series, unless that has got further.
        latest = next(reversed(last_epochs), None)
        return (latest if latest and last_epochs[latest] <= initial_epoch else name), 0

    def _export(self) -> None:
        epoch, self._unexported_epoch = self._unexported_epoch, None
        if epoch is None or self._series is None:
            return
        options = {**self._options, "logdir": self.logdir, "name": f"{self._series[0]}-epoch", "step": epoch}
        self._background.submit(epoch, self._vectors, lambda vectors: export(vectors, **options))

    def _vectors(self) -> Array:
        if self._frozen is None:
            return np.array(keras.ops.convert_to_numpy(self._layer.embeddings))
        return np.concatenate([self._probe.outputs(batch) for batch in self._frozen.batches()])[self._frozen.order]


def _rehearse(shape: tuple[int, int], options: dict[str, Any]) -> None:
    """Export noise of this shape, with as little work as still tries the labels, the pictures and the options."""
    settings = Settings(**{field.name: options[field.name] for field in fields(Settings) if field.name in options})
    if settings.layout_names:
        import_module("..analysis.analyse", __package__)  # Loading SciPy's libraries on another thread can deadlock.
    rows, width = shape
    if options.get("basis") is None and options.get("against") is None:
        width = min(width, max(int(settings.components or 0), 2))
    noise = np.random.default_rng(0).random((rows, width), np.float32)
    brief: dict[str, Any] = {"max_points": 64} | ({"layouts": "none"} if options.get("against") is None else {})
    with tempfile.TemporaryDirectory() as scratch:
        export(noise, logdir=scratch, name="rehearsal", **options | brief)
