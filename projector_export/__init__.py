"""Export vectors or images to TensorBoard's Embedding Projector."""
