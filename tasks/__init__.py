"""Prefect tasks: one for each stage, with their progress and artifacts."""

import logging
import os

# Prefect reads these when it is imported, and reports usage without them.
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
os.environ.setdefault("DO_NOT_TRACK", "1")

# Show the library's warnings in a flow run's log. At Prefect's own level, INFO, every rejected row
# would be sent to the server.
os.environ.setdefault("PREFECT_LOGGING_EXTRA_LOGGERS", "backnumber")
if (_logger := logging.getLogger("backnumber")).level == logging.NOTSET:
    _logger.setLevel(logging.WARNING)
