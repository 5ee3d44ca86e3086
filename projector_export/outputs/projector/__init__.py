"""The files that TensorBoard's own Projector reads. Its limits shape nothing else."""
