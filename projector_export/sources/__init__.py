"""Any input becomes one Dataset: see `read.read_dataset`."""
