"""Tables in any format: which columns are the vectors, and which are labels."""
