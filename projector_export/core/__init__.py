"""What every stage shares: items, ids and the join, vectors, errors and settings."""
