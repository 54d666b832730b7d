"""Lets pip build the module with the project's CMake files. All that it writes goes to a temporary folder."""
import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parents[3]


def project_version() -> str:
    top = ROOT / "CMakeLists.txt"
    found = re.search(r"project\(ptool VERSION (\S+)", top.read_text()) if top.exists() else None
    if not found:
        sys.exit("The module is built from all of ptool's sources: run pip install src/library/python in a checkout.")
    return found[1]


def pybind11_options() -> list[str]:
    """Points CMake to the copy that pip fetched, if there is one. Otherwise it finds the system's."""
    try:
        return [f"-Dpybind11_DIR={importlib.import_module('pybind11').get_cmake_dir()}"]
    except ImportError:
        return []


class BuildWithCMake(build_ext):
    def run(self) -> None:
        if not shutil.which("cmake"):
            sys.exit("Building the module needs cmake, which is not installed.")
        folder = Path(self.build_temp)
        options = ["-DPTOOL_PROGRAM=OFF", "-DPTOOL_PYTHON=REQUIRED", f"-DPython_EXECUTABLE={sys.executable}"]
        options += ["-DCMAKE_UNITY_BUILD=ON", *pybind11_options()]
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", folder, "--target", "ptool_python", "--parallel", jobs], check=True)
        shutil.copytree(folder / "python", self.build_lib, dirs_exist_ok=True)


with tempfile.TemporaryDirectory(prefix="ptool-build-") as scratch:
    setup(
        version=project_version(),
        packages=[],
        ext_modules=[Extension("ptool.__init__", sources=[])],
        cmdclass={"build_ext": BuildWithCMake},
        options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}},
    )
