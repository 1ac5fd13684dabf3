"""Checks of infra/ that run without a Docker engine or Kubernetes."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from prefect.settings import Settings
from prefect.settings.legacy import _get_valid_setting_names

import compose
from compose import INFRA, ROOT

pytestmark = pytest.mark.system

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
DOCKERFILE = (INFRA / "Dockerfile").read_text()


@pytest.fixture
def secrets(tmp_path):
    return compose.generate_secrets(tmp_path)


@pytest.fixture
def services(secrets, tmp_path):
    result = compose.run_compose_config(tmp_path / ".env")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


@pytest.fixture(scope="module")
def manifests():
    directory = INFRA / "kubernetes"
    names = yaml.safe_load((directory / "kustomization.yaml").read_text())["resources"]
    documents = [
        document
        for name in names
        for document in yaml.safe_load_all((directory / name).read_text())
    ]
    return {(document["kind"], document["metadata"]["name"]): document for document in documents}


@pytest.fixture(scope="module")
def containers(manifests):
    """By the name of the Compose service that each corresponds to."""
    dask = manifests["DaskCluster", "dask"]["spec"]
    pods = {f"dask-{part}": dask[part]["spec"] for part in ("scheduler", "worker")}
    for name in ("prefect-server", "prefect-worker"):
        pods[name] = manifests["Deployment", name]["spec"]["template"]["spec"]
    by_service = {name: pod["containers"][0] for name, pod in pods.items()}
    return by_service | {"prepare": pods["prefect-worker"]["initContainers"][0]}


def test_new_env_secrets_are_random_private_and_never_overwritten(secrets, tmp_path):
    assert len({value for value in secrets.values() if len(value) == 40}) == len(secrets)
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    before = (tmp_path / ".env").read_text()
    with pytest.raises(subprocess.CalledProcessError):
        compose.generate_secrets(tmp_path)
    assert (tmp_path / ".env").read_text() == before


def test_compose_config_missing_secret_fails(secrets, tmp_path):
    for missing in secrets:
        lines = [f"{name}={value}" for name, value in (secrets | {missing: ""}).items()]
        (tmp_path / "partial").write_text("\n".join(lines))
        result = compose.run_compose_config(tmp_path / "partial")
        assert result.returncode != 0
        assert missing in result.stderr
        assert "new-env.sh" in result.stderr


def test_compose_passwords_are_generated_and_only_in_environment(services, secrets):
    for service in services.values():
        for name, value in service.pop("environment", {}).items():
            if re.search("PASSWORD|SECRET|AUTH", name):
                assert value.removeprefix("admin:") in secrets.values()
        assert not any(secret in json.dumps(service) for secret in secrets.values())


def test_dockerignore_build_context_excludes_env_file(tmp_path):
    assert "\n*\n" in (ROOT / ".dockerignore").read_text()
    app = compose.copy_build_context(tmp_path)
    assert [path.name for path in (app / "infra").iterdir()] == ["prepare.py"]


def test_image_tags_match_tested_versions(services):
    tested = dict(re.findall(r"(\w+)=(\d[\d.]+)", (ROOT / ".ci/run").read_text()))
    assert {service["image"] for service in services.values()} == {
        f"postgres:{tested['postgresql']}-trixie",
        f"chrislusf/seaweedfs:{tested['seaweedfs']}",
        f"backnumber:{VERSION}",
    }
    python_version = (ROOT / ".python-version").read_text().strip()
    assert re.search(rf"^FROM python:{python_version}\.\d+-", DOCKERFILE, re.MULTILINE)
    assert re.search(r"(?m)^uv==\S+", (ROOT / "requirements.lock").read_text())[0] in DOCKERFILE


def test_dockerfile_install_uses_locked_versions_without_dev_tools(tmp_path):
    arguments = re.search(r"RUN uv pip install (--requirements .*)", DOCKERFILE)[1].split()
    command = [sys.executable, "-m", "uv", "pip", "install", "--dry-run", "--target", tmp_path]
    result = subprocess.run([*command, *arguments], cwd=ROOT, capture_output=True, text=True)
    requirements = set(re.findall(r"\+ (\S+)", result.stderr))
    assert requirements <= set((ROOT / "requirements.lock").read_text().split())
    names = {requirement.partition("==")[0] for requirement in requirements}
    assert names & {"prefect", "asyncpg", "pytest", "moto"} == {"prefect", "asyncpg"}, result.stderr


def test_containers_users_are_not_root(services, containers):
    assert re.findall(r"^USER (.+)", DOCKERFILE, re.MULTILINE) == ["10001:10001"]
    for service in services.values():
        assert service["user"].partition(":")[0] not in ("", "0", "root")
        assert service["cap_drop"] == ["ALL"]
    assert all(container["securityContext"]["runAsNonRoot"] for container in containers.values())


def test_compose_published_ports_are_authenticated_and_on_loopback(services):
    ports = {
        (name, port["host_ip"], port["target"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert ports == {("prefect-server", "127.0.0.1", 4200), ("seaweedfs", "127.0.0.1", 8333)}
    assert not any("network_mode" in service for service in services.values())
    assert "-ip.bind=127.0.0.1" in services["seaweedfs"]["command"]


def test_compose_dependencies_wait_for_health_checks(services):
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "prepare"
    ]
    for service in services.values():
        assert "service_started" not in json.dumps(service.get("depends_on"))


def test_compose_mounts_are_named_volumes_or_read_only(services):
    assert all(services[name]["volumes"] for name in ("postgres", "seaweedfs", "prefect-worker"))
    for service in services.values():
        for mount in service.get("volumes", []):
            assert mount["read_only"] if mount["type"] == "bind" else mount["source"]


def test_compose_services_disable_telemetry(services):
    assert "-master.telemetry=false" in services["seaweedfs"]["command"]
    for name in ("prefect-server", "prefect-worker", "prepare"):
        environment = services[name]["environment"]
        assert environment["DO_NOT_TRACK"] == "1"
        assert environment["PREFECT_SERVER_ANALYTICS_ENABLED"] == "false"


def test_infra_prefect_variables_are_valid_settings():
    text = "".join(path.read_text() for path in INFRA.rglob("*.yaml"))
    used = set(re.findall(r"PREFECT_\w+", text)) - {"PREFECT_PASSWORD"}
    assert used <= _get_valid_setting_names(Settings)


def test_kubernetes_containers_match_compose_services(services, containers, manifests):
    for name, container in containers.items():
        # Kubernetes probes from outside the container.
        command = [part.replace("127.0.0.1", "0.0.0.0") for part in services[name]["command"]]
        assert container["image"] == services[name]["image"]
        assert container["args"][: len(command)] == command
    settings = services["prefect-server"]["environment"] | services["prepare"]["environment"]
    public = {key: settings[key] for key in settings if not re.search("AWS|AUTH|DATABASE", key)}
    assert manifests["ConfigMap", "prefect"]["data"] == public
