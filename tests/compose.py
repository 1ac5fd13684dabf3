"""The Compose file's services as local processes on loopback, with no Docker engine.

Commands, environments, health checks and order all come from the file. Only what a container
would supply is replaced: host names, ports, mounts, and the Postgres image's first start.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import servers

ROOT = Path(__file__).parents[1]
INFRA = ROOT / "infra"
PATH = f"{servers.BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"


def generate_secrets(directory):
    subprocess.run([INFRA / "new-env.sh", directory / ".env"], check=True)
    return dict(line.split("=") for line in (directory / ".env").read_text().split())


def run_compose_config(env_file):
    command = ["docker-compose", "--file", INFRA / "compose.yaml", "--env-file", env_file]
    command += ["config", "--format", "json"]
    return subprocess.run(command, env={"PATH": PATH}, capture_output=True, text=True)


def copy_build_context(target):
    """What `COPY . .` puts in /app."""
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, target / name)
    return target


class Stack(ExitStack):
    def __init__(self, directory):
        super().__init__()
        self.directory, self.processes = directory, []
        self.secrets = generate_secrets(directory)
        self.services = json.loads(run_compose_config(directory / ".env").stdout)["services"]
        self.ports = {port: servers.get_free_port() for port in ("4200", "5432", "8333", "8786")}
        self.app = copy_build_context(directory / "app")
        self.initial_app_files = self.list_app_files()
        self.config = directory / "backnumber.toml"
        self.config.write_text(self._localize((INFRA / "config/backnumber.toml").read_text()))

    def list_app_files(self):
        return {path for path in self.app.rglob("*") if "__pycache__" not in path.parts}

    def up(self):
        dependencies = {
            name: service.get("depends_on", {}) for name, service in self.services.items()
        }
        started = {}

        def start(name, replica):
            for dependency in dependencies[name]:
                for future in started[dependency]:
                    future.result()
            self._start_service(name, replica)

        with ThreadPoolExecutor(16) as pool:
            for name in TopologicalSorter(dependencies).static_order():
                replicas = self.services[name].get("deploy", {}).get("replicas", 1)
                started[name] = [pool.submit(start, name, index) for index in range(replicas)]
        for replicas in started.values():
            for future in replicas:
                future.result()

    def run(self, name, *command):
        """As `docker compose run`: the service's own command, or another in its environment."""
        home = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.directory))
        result = subprocess.run(
            command or self.services[name]["command"],
            env=self.build_environment(name, home),
            cwd=self.app,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        (home / "output.log").write_text(result.stdout)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def build_environment(self, name, home, ports=None):
        service_environment = self.services[name].get("environment", {})
        base_environment = {"PATH": PATH, "HOME": str(home), "TMPDIR": str(home)}
        base_environment["PYTHONPATH"] = str(
            self.app / "src"
        )  # as in the image, a copy of the package
        return base_environment | {
            key: self._localize(value, home, ports) for key, value in service_environment.items()
        }

    def _localize(self, text, home=None, ports=None):
        ports = self.ports | (ports or {})
        paths = {"/data": home, "/home/backnumber": home, "/etc/backnumber": self.directory}
        hosts = "|".join(self.services)
        text = re.sub(rf"(?<=//)({hosts})(?=:)|^({hosts})$|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(ports)})\b", lambda port: str(ports[port[0]]), text)
        return re.sub("|".join(paths), lambda path: str(paths[path[0]]), text)

    def _start_service(self, name, replica):
        service = self.services[name]
        if service["restart"] == "no":
            self.run(name)
            return
        home = self.directory / f"{name}-{replica}"
        home.mkdir()
        log = home / "output.log"
        # Ports of health checks, which each container has to itself.
        ports = {port: servers.get_free_port() for port in ("8080", "8787", "8790")}
        program, *arguments = (service.get("entrypoint") or []) + service["command"]
        command = [program, *(self._localize(part, home, ports) for part in arguments)]
        check = [self._localize(part, home, ports) for part in service["healthcheck"]["test"][1:]]
        environment = self.build_environment(name, home, ports)
        # Containers share no working directory, and only Prefect needs /app as its own.
        options = {"cwd": self.app if name.startswith("prefect") else home}
        if name == "postgres":
            options = self._initialise_postgres(environment)
            command += ["-k", ""]
        elif name == "dask-worker":
            command += ["--host", "127.0.0.1"]
        elif name == "seaweedfs":
            command += [
                f"-s3.port.grpc={servers.get_free_port()}",
                *servers.get_seaweedfs_port_flags(),
            ]

        def is_healthy():
            return subprocess.run(check, env=environment, capture_output=True).returncode == 0

        server = servers.run_server(command, is_healthy, log, env=environment, **options)
        process = self.enter_context(server)
        self.processes.append(process)
        if name == "postgres":  # SIGKILL would leak its shared memory
            self.callback(process.wait, 60)
            self.callback(process.send_signal, signal.SIGINT)

    def _initialise_postgres(self, environment):
        """Postgres refuses root, and no other user may enter pytest's directories."""
        home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        (home / "password").write_text(environment["POSTGRES_PASSWORD"])
        environment["PGDATA"] = str(home / "data")
        options = {"cwd": home}
        if os.geteuid() == 0:
            options |= {"user": 65534, "group": 65534, "extra_groups": []}
            for path in (home, home / "password"):
                os.chown(path, 65534, 65534)
        initdb = ["initdb", "--no-sync", "--encoding=UTF8", "--auth=scram-sha-256"]
        initdb += ["--pwfile=password", f"--username={environment['POSTGRES_USER']}"]
        create = f"CREATE DATABASE {environment['POSTGRES_DB']}"
        for command, text in ((initdb, ""), (["postgres", "--single", "postgres"], create)):
            subprocess.run(command, input=text, text=True, check=True, env=environment, **options)
        return options
