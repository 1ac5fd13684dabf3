"""Create the store's bucket and the work pool, then deploy. Idempotent."""

import os
import subprocess
import sys
from contextlib import suppress

import s3fs
from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from backnumber.config import read_config
from backnumber.errors import BacknumberError

POOL = "backnumber"


def create_buckets(config: str) -> None:
    document, s3 = read_config(config), s3fs.S3FileSystem(use_listings_cache=False)
    for table in (document, *document.values()):
        if isinstance(table, dict) and str(table.get("out")).startswith("s3://"):
            bucket = table["out"].split("/")[2]
            if not s3.exists(bucket):
                s3.mkdir(bucket)


def create_pool() -> None:
    # `prefect work-pool create` would make the server fetch a list of pool types from GitHub.
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(
            WorkPoolCreate(name=POOL, type="process", base_job_template=template)
        )


if __name__ == "__main__":
    try:
        create_buckets(os.environ["BACKNUMBER_CONFIG"])
    except BacknumberError as error:
        sys.exit(str(error))
    create_pool()
    deploy = ["deploy", "--all", "--prefect-file", "deployments/prefect.yaml"]
    sys.exit(subprocess.call(["prefect", "--no-prompt", *deploy]))
