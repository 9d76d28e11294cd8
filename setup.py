"""For pip: has CMake build the Python package and libkiln. The packages of scripts/setup must be installed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class CMakeBuild(build_ext):
    def run(self) -> None:
        tree = ROOT / "build-pip"
        options = ["-DKILN_TESTS=OFF", "-DKILN_USD=OFF", f"-DPython_EXECUTABLE={sys.executable}"]
        options += os.environ.get("KILN_CMAKE_OPTIONS", "").split()
        if shutil.which("ccache"):
            options.append("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
            os.environ["CCACHE_BASEDIR"] = str(ROOT)  # so that checkouts in different places share objects
        jobs = os.environ.get("KILN_JOBS", str(len(os.sched_getaffinity(0))))
        for arguments in (
            ["-S", str(ROOT), "-B", str(tree), "-G", "Ninja", *options],
            ["--build", str(tree), "--parallel", jobs, "--target", "kiln_python"],
            ["--install", str(tree), "--component", "wheel", "--strip", "--prefix", os.path.abspath(self.build_lib)],
        ):
            subprocess.run(["cmake", *arguments], check=True)


setup(
    version=re.findall(r"project\(kiln VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0],
    ext_modules=[Extension("kiln._kiln", sources=[])],
    cmdclass={"build_ext": CMakeBuild},
)
