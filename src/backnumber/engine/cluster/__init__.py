"""The Dask cluster, and the execution of calls on its workers."""
