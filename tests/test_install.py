"""What the Makefile and a built package give a new user."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parent.parent


def build(builder, source, folder, version="standard"):
    (path,) = builder(str(source)).build(directory=str(folder), versions=[version])
    return path


def test_a_wheel_built_from_the_source_package_starts_a_study_away_from_the_checkout(tmp_path):
    (tmp_path / "source").mkdir()
    subprocess.run(["tar", "-xzf", build(SdistBuilder, ROOT, tmp_path), "-C", tmp_path / "source"], check=True)
    (source,) = (tmp_path / "source").iterdir()
    with zipfile.ZipFile(build(WheelBuilder, source, tmp_path)) as wheel:
        wheel.extractall(tmp_path / "site")
    shutil.rmtree(source)
    (tmp_path / "site/lab/starter/prefixes/only-in-the-wheel.md").write_text("Review it.")

    def lab(*words):
        variables = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", "lab", *words]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=True).stdout

    lab("init", "study", "--template", "demo")
    assert (tmp_path / "study/prefixes/only-in-the-wheel.md").exists()
    assert "The study is valid." in lab("check", "--study", "study")
    files = (path for path in (ROOT / "lab").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert [path for path in files if not (tmp_path / "site" / path.relative_to(ROOT)).exists()] == []


def test_an_editable_install_holds_no_copy_that_could_go_stale(tmp_path):
    with zipfile.ZipFile(build(WheelBuilder, ROOT, tmp_path, "editable")) as wheel:
        assert [name for name in wheel.namelist() if name.startswith("lab/")] == []


def test_a_python_that_is_too_old_is_named(tmp_path):
    old = tmp_path / "python3.9"
    old.write_text("#!/bin/sh\nexit 1\n")
    old.chmod(0o755)
    command = ["sh", ROOT / "scripts/make-venv.sh"]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHON": str(old)}, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert "Python 3.11 or later" in result.stderr and str(old) in result.stderr
    assert not (tmp_path / ".venv").exists()
