"""The results of a run, as Prefect artifacts."""
