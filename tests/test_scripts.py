"""scripts/run.py with the real pip, in a stand-in project, against a folder as the index."""

import os
import shutil
import socket
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest
from packaging.requirements import Requirement

from scripts import pytorch
from scripts.environment import ROOT

HERE, ELSEWHERE = "py3-none-any", "cp312-cp312-win_amd64"
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """import glob, shutil
def build_editable(folder, *_, **__):
    return shutil.copy(glob.glob("*.whl")[0], folder) and glob.glob("*.whl")[0]
build_wheel = build_editable
"""
APP = "import importlib.metadata as installed; print('started on', installed.version('torch'))"


def write_wheel(folder, name, version, tag=HERE, needs=()):
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {each}\n" for each in needs),
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file}", text)


def index(folder, *versions):
    """It has PyTorch in these versions for this computer, and an ancient one for another."""
    write_wheel(folder / "torch", "torch", "1.0", ELSEWHERE)
    for version in versions:
        write_wheel(folder / "torch", "torch", version)
    links = (f'<a href="{wheel.as_uri()}">{wheel.name}</a>' for wheel in folder.glob("*/*.whl"))
    (folder / "torch" / "index.html").write_text("<!DOCTYPE html>" + "".join(links))
    return folder.as_uri()


def torch_lines():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    return [line for line in lines if line.startswith("torch")]


@pytest.fixture(scope="module")
def empty_venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    return folder


@pytest.fixture
def project(tmp_path, empty_venv):
    folder = tmp_path / "project"
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    shutil.copytree(empty_venv, folder / ".venv", symlinks=True)  # sooner than making one
    write_wheel(folder, "glassformer", "0", needs=torch_lines())
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "transformer.py": APP}
    for name, text in (files | {"requirements.txt": ""}).items():
        (folder / name).write_text(text)
    return folder


def run(project, index_url, **settings):
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "PYTHONPATH"))}
    pip = {"CONFIG_FILE": os.devnull, "INDEX_URL": index_url, "RETRIES": "0"} | settings
    pip |= {"DISABLE_PIP_VERSION_CHECK": "1", "NO_CACHE_DIR": "1"}
    environment = ours | {f"PIP_{name}": value for name, value in pip.items()} | {"no_proxy": "*"}
    command = [sys.executable, "scripts/run.py"]
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


def test_the_preferred_torch_wins_as_a_cpu_build_and_is_not_replaced_later(project, tmp_path):
    usual = index(tmp_path / "usual", "2.11.0", "2.13.0", "2.16.0")
    first = run(project, usual, EXTRA_INDEX_URL=index(tmp_path / "cpu", "2.13.0+cpu"))
    assert first.stdout.endswith("started on 2.13.0+cpu\n") and "CUDA" not in first.stdout
    (project / "requirements.txt").write_text("# changed")
    second = run(project, usual)
    assert "Installing" in second.stdout and second.stdout.endswith("started on 2.13.0+cpu\n")


def test_without_a_wheel_of_the_preferred_torch_the_newest_in_range_is_taken(project, tmp_path):
    answer = run(project, index(tmp_path / "index", "2.9.0", "2.11.0", "3.0.0"))
    assert answer.stdout.endswith("started on 2.11.0\n") and "ERROR" not in answer.stderr


def test_where_nothing_fits_it_names_the_computer_and_leaves_nothing_behind(project, tmp_path):
    shutil.rmtree(project / ".venv")
    answer, computer = run(project, index(tmp_path / "index", "2.0.1")), pytorch.this_computer()
    assert answer.returncode == 1 and "needs the network" not in answer.stderr
    assert all(part in answer.stderr for part in (*computer, pytorch.remedy(computer)))
    assert not (project / ".venv").exists()


def test_the_network_is_blamed_only_when_the_index_does_not_answer(project, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cut_off = run(project, f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert cut_off.returncode == 1 and "needs the network" in cut_off.stderr
    assert "not built" not in cut_off.stderr and (project / ".venv").exists()

    write_wheel(project, "glassformer", "0", needs=["unpublished"])
    other = run(project, index(tmp_path / "index", "2.13.0"))
    assert other.returncode == 1 and "unpublished" in other.stderr
    assert "needs the network" not in other.stderr


@pytest.mark.parametrize(
    ("system", "processor", "newest"),
    [
        # The last PyTorch for Intel Macs needs NumPy 1, which pyarrow 26 refuses.
        ("darwin", "x86_64", {"torch": "2.2.2", "numpy": "1.26.4", "pyarrow": "25.0.1"}),
        ("darwin", "arm64", {"torch": "2.11.0", "numpy": "2.4.6"}),  # on macOS 13
        ("linux", "x86_64", {"torch": pytorch.PREFERRED, "numpy": "2.4.6"}),
        ("win32", "AMD64", {"torch": "2.16.0", "numpy": "2.4.6"}),
    ],
)
def test_the_requirements_admit_what_is_built_for_each_computer(system, processor, newest):
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    computer = {"sys_platform": system, "platform_machine": processor}
    ranges = [
        each
        for each in (Requirement(line) for line in lines if not line.startswith("#"))
        if each.name in newest and (not each.marker or each.marker.evaluate(computer))
    ]
    assert {each.name for each in ranges} == set(newest)
    assert all(newest[each.name] in each.specifier for each in ranges)


def test_the_scripts_and_the_package_agree_on_the_oldest_torch():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"torch>={pytorch.OLDEST_FOR_TESTS}" in extras["optional-dependencies"]["test"]
    assert any(line.startswith(f"torch>={pytorch.OLDEST},") for line in torch_lines())
