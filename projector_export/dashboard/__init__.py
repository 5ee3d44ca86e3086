"""The Compare tab in TensorBoard. It only reads runs."""
