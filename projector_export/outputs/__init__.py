"""What is made from a run: the Projector's files, plots and tables."""
