"""Deploying the flows, and serving them on one machine."""

import tasks  # noqa: F401 - turns Prefect's analytics off before Prefect is imported
