"""Find a layer, however deep in a model, and read its outputs."""

from typing import Any

import keras

from ..core.errors import InputError
from ..core.messages import listed
from ..core.vectors import Array


def find_layer(model: Any, wanted: Any, *, has_data: bool) -> Any:
    # `layers` stops at custom layers, and Keras has no public way into them.
    every = model._flatten_layers(include_self=False)
    if wanted is None and has_data:
        found = model.layers[-2:][:1]
    elif wanted is None:
        found = [layer for layer in every if isinstance(layer, keras.layers.Embedding)]
    elif isinstance(wanted, str):
        found = [layer for layer in model.layers if layer.name == wanted]
        found = found or [layer for layer in every if layer.name == wanted]
    else:
        found = [wanted] if isinstance(wanted, keras.Layer) else []
    if len(found) != 1:
        names = list(dict.fromkeys(layer.name for layer in [*model.layers, *every]))
        raise InputError(f"Cannot tell which layer to export from layer={wanted!r}. Name one of: {listed(names)}.")
    if not has_data and not isinstance(found[0], keras.layers.Embedding):
        raise InputError(f"{found[0].name!r} is not an Embedding layer. Pass data= to export its outputs.")
    return found[0]


class Probe(keras.Model):
    """The model, giving what one of its layers gave. It listens to a call, so the model needs no graph to trace."""

    def __init__(self, model: Any, layer: Any) -> None:
        super().__init__()
        self.whole, self.wanted = model, layer
        self.run_eagerly, self.jit_compile = model.run_eagerly, model.jit_compile
        self.built = True

    def call(self, inputs: Any) -> Any:
        heard, own = [], vars(self.wanted)
        before, call = {name: own[name] for name in own.keys() & {"call"}}, self.wanted.call

        def listening(*arguments: Any, **keywords: Any) -> Any:
            heard.append(outputs := call(*arguments, **keywords))
            return outputs

        own["call"] = listening
        try:
            self.whole(inputs, training=False)
        finally:
            del own["call"]
            own.update(before)
        return heard[:1]

    def outputs(self, batch: Any) -> Array:
        outputs = keras.tree.flatten(self.predict_on_batch(batch))[0]
        return outputs.reshape(len(outputs), -1)

    def width(self, batch: Any) -> int:
        """It builds the model if need be, and refuses data or a layer that does not fit it."""
        try:
            if not all(layer.built for layer in (self.whole, self.wanted)):
                # Building calls the layers with stand-ins, which must not be taken for outputs.
                self.whole(keras.tree.map_structure(keras.ops.convert_to_tensor, batch), training=False)
            heard = keras.tree.flatten(self.predict_on_batch(batch))
        except Exception as error:
            raise InputError(
                f"The model cannot take the callback's data. Give it as fit takes it. Keras says: {error}"
            ) from error
        if not heard or heard[0].shape[:1] != keras.tree.flatten(batch)[0].shape[:1]:
            raise InputError(
                f"The layer {self.wanted.name!r} gives no output for each item in this model. Name another."
            )
        return heard[0][0].size
