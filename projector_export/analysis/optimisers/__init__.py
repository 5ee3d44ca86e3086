"""UMAP and t-SNE by other libraries, each behind one small module, in a process that can be stopped."""
