"""The SVD, streamed, in TensorFlow. `model` and `centring` need NumPy alone."""
