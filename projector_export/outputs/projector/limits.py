"""The limits of TensorBoard's Embedding Projector, each with its reason."""

# It loads only the first rows of a tensor.
MAX_POINTS = 100_000
# Its t-SNE and UMAP assume unit vectors, and it normalises only tensors with at least this many columns.
NORMALISED_COLUMNS = 50
# With more columns than this, its PCA tab shows a random projection.
UNPROJECTED_COLUMNS = 200
# Its UMAP tab moves this many points, and leaves the rest wherever a bookmark put them.
UMAP_SAMPLE = 5_000
# "Color by" leaves out text columns with more values than this.
MAX_COLORED_VALUES = 50
# Its palette repeats after this many classes.
COLORS = 10
# It decodes the metadata in pieces of this size, which destroys a character that spans two.
METADATA_PIECE_BYTES = 1_000_000
