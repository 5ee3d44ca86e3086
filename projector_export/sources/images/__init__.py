"""Pictures as thumbnails and as vectors."""
