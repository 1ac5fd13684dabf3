"""The engine: plans partitions, runs them on Dask and commits them."""
