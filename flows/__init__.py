"""Prefect flows, one for each job."""

import tasks  # noqa: F401 - turns Prefect's analytics off before Prefect is imported
