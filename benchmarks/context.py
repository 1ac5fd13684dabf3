"""State shared by the parts: sizes, directories, and lazily started servers."""

import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import s3fs

from tests import servers

STORAGES = ("disk", "S3")


class BenchmarkContext:
    def __init__(self, options, scratch, stack):
        self.options, self.scratch = options, scratch
        self.directory = (options.keep or scratch).resolve()
        self.full_stores = {}
        self._stack, self._location_counter = stack, count()
        self._ports, self._uploaded = {}, set()

    def scale_size(self, amount, minimum=1):
        return max(round(amount * self.options.size), minimum)

    def get_input(self, write, *arguments):
        """Call `write(directory, *arguments)` once; return the directory and the cached result."""
        name = "-".join(map(str, (write.__name__, *arguments)))
        directory, result_file = self.directory / name, self.directory / f"{name}.pickle"
        if not result_file.exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir(parents=True)
            result_file.write_bytes(pickle.dumps(write(directory, *arguments)))
            os.sync()  # or the writing would be timed with the next run
        return directory, pickle.loads(result_file.read_bytes())

    def create_location(self, storage="disk"):
        """Return an unused location on `storage`."""
        name = f"location-{next(self._location_counter)}"
        if storage == "disk":
            return self.scratch / name
        self.get_s3_port()
        return f"s3://archive/{name}"

    def upload_to(self, storage, directory):
        """Return the location of `directory` on `storage`, uploading it on first use."""
        if storage == "disk":
            return directory
        self.get_s3_port()
        location = f"s3://archive/{directory.name}"
        if directory not in self._uploaded:
            bucket = s3fs.S3FileSystem(skip_instance_cache=True)

            def upload(path):
                bucket.pipe_file(f"{location}/{path.relative_to(directory)}", path.read_bytes())

            with ThreadPoolExecutor(4) as pool:
                list(pool.map(upload, (path for path in directory.rglob("*") if path.is_file())))
            os.sync()
            self._uploaded.add(directory)
        return location

    def get_s3_port(self):
        if "seaweedfs" not in self._ports:
            os.environ.update(servers.get_s3_environment(self._start_server(servers.run_seaweedfs)))
            s3fs.S3FileSystem(skip_instance_cache=True).mkdir("archive")
        return self._ports["seaweedfs"]

    def get_prefect_environment(self):
        port = self._ports.get("prefect") or self._start_server(servers.run_prefect)
        return servers.get_prefect_environment(self.scratch / "prefect", port)

    def _start_server(self, server):
        name = server.__name__.removeprefix("run_")
        home, port = self.scratch / name, servers.get_free_port()
        home.mkdir(exist_ok=True)
        self._stack.enter_context(server(home, port))
        self._ports[name] = port
        return port
