"""What a user installs runs on its own, with only the dependencies that it declares."""

import os
import subprocess
import zipfile

import pytest

from compose import ROOT
from servers import BIN_DIRECTORY

pytestmark = pytest.mark.system


def run_command(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("dist")
    run_command(BIN_DIRECTORY / "uv", "build", "--wheel", "--out-dir", output_directory, ROOT)
    return next(output_directory.glob("*.whl"))


@pytest.fixture
def git_url():
    """The last commit, which shows a file that was never added."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}@{run_command('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}"


def test_wheel_built_from_checkout_contains_every_package_file(wheel):
    files = [path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel) as archive:
        wheel_files = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert wheel_files == {path.relative_to(ROOT / "src").as_posix() for path in files}


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_tool_install_outside_checkout_runs_demo(source, request, tmp_path):
    bin_directory, tool_directory = tmp_path / "bin", tmp_path / "tools"
    python_version = (ROOT / ".python-version").read_text().strip()
    # The README's command. The lock only selects versions, which uv has cached; it adds no package.
    run_command(
        *(BIN_DIRECTORY / "uv", "tool", "install", "--python", python_version),
        *("--constraints", ROOT / "requirements.lock", request.getfixturevalue(source)),
        cwd=tmp_path,
        env=os.environ | {"UV_TOOL_DIR": tool_directory, "UV_TOOL_BIN_DIR": bin_directory},
    )
    assert [path.name for path in bin_directory.iterdir()] == ["backnumber"]
    environment_programs = {path.name for path in (tool_directory / "backnumber/bin").iterdir()}
    assert f"python{python_version}" in environment_programs
    assert "prefect" not in environment_programs
    environment = {"PATH": f"{bin_directory}{os.pathsep}{os.defpath}", "HOME": str(tmp_path)}
    run_command(
        bin_directory / "backnumber", "demo", "--workers", "2", cwd=tmp_path, env=environment
    )
    store = tmp_path / "backnumber-demo"
    assert (store / "site/index.html").exists()
    for table in ("eras", "links", "articles"):
        rows = run_command(
            bin_directory / "backnumber", "export", store, table, cwd=tmp_path, env=environment
        )
        assert len(rows.splitlines()) > 1
