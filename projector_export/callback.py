"""A Keras callback that exports a layer as training goes."""

import os
from typing import Any

import keras

from .core.errors import InputError
from .pipeline.export import export
from .run.folder import safe_name
from .run.run import Run


class ProjectorCallback(keras.callbacks.Callback):
    """Export a layer every `every` epochs, and after the last, as the runs LOGDIR/NAME-epoch-001 and so on.

    Without `data` it exports the weights of an Embedding layer; with `data`, the layer's outputs on it.
    `layer` is a layer or its name. By default it is the model's only Embedding layer, or with `data`
    its last layer but one. `options` go to `export`. The runs show the same rows, so they can be compared.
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
        self.logdir = logdir
        self.layer = layer
        self.data = data
        self.every = every
        self.name = name
        self.options = options if data is not None else {"metric": "cosine", **options}
        self.runs: list[Run] = []
        self._unexported_epoch: int | None = None

    def on_train_begin(self, logs: Any = None) -> None:
        # A wrong layer name should not cost an epoch to find.
        if self.model.built:
            self._find_layer()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._unexported_epoch = epoch + 1
        if (epoch + 1) % self.every == 0:
            self._export()

    def on_train_end(self, logs: Any = None) -> None:
        if self._unexported_epoch is not None:
            self._export()

    def _export(self) -> None:
        layer = self._find_layer()
        vectors = keras.ops.convert_to_numpy(layer.embeddings) if self.data is None else self._outputs(layer)
        name = f"{self.name or safe_name(layer.name)}-epoch-{self._unexported_epoch:03d}"
        self.runs.append(export(vectors, logdir=self.logdir, name=name, **self.options))
        self._unexported_epoch = None

    def _outputs(self, layer: Any) -> Any:
        try:
            inputs = self.model.inputs[0] if isinstance(self.model, keras.Sequential) else self.model.input
            up_to_layer = keras.Model(inputs, layer.output)
        except (AttributeError, ValueError) as error:
            raise InputError(
                f"Keras cannot trace the model's input to {layer.name!r}. Build the model with keras.Input, "
                "or compute the outputs yourself and call export()."
            ) from error
        outputs = up_to_layer.predict(self.data, batch_size=256, verbose=0)
        return outputs.reshape(len(outputs), -1)

    def _find_layer(self) -> Any:
        layers = self.model.layers
        if self.layer is None and self.data is not None:
            found = layers[-2:][:1]
        elif self.layer is None:
            found = [layer for layer in layers if isinstance(layer, keras.layers.Embedding)]
        else:
            found = (
                [layer for layer in layers if layer.name == self.layer] if isinstance(self.layer, str) else [self.layer]
            )
        if len(found) != 1:
            names = ", ".join(layer.name for layer in layers)
            raise InputError(f"Cannot tell which layer to export from layer={self.layer!r}. Name one of: {names}.")
        if self.data is None and not isinstance(found[0], keras.layers.Embedding):
            raise InputError(f"{found[0].name!r} is not an Embedding layer. Pass data= to export its outputs.")
        return found[0]
