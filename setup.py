"""Has CMake build the library and the program for the wheel. $WAVECNT_BUILD may name a build that is done already."""
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent


def compile_into(build: str) -> str:
    if not shutil.which("cmake") or subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DBUILD_TESTING=OFF"], check=False).returncode:
        sys.exit("wavecnt cannot be built here yet. Run tools/setup in its source, which installs or names what it needs.")
    subprocess.run(["cmake", "--build", build, "--parallel", str(os.cpu_count() or 1)], check=True)
    return build


class BuildWithCMake(build_py):
    def run(self) -> None:
        if self.editable_mode:
            sys.exit("wavecnt has no editable install. Build it with CMake, and put the build's python/ on PYTHONPATH.")
        super().run()
        with tempfile.TemporaryDirectory() as scratch:
            build = os.environ.get("WAVECNT_BUILD") or compile_into(scratch)
            for name in ("libwavecnt.so", "wavecnt"):
                subprocess.run(["strip", Path(build, "python/wavecnt", name), "-o", Path(self.build_lib, "wavecnt", name)], check=True)


# The package has no extension module, so one wheel serves every Python 3 of its platform.
setup(version=re.findall(r"project\(wavecnt VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      cmdclass={"build_py": BuildWithCMake},
      options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}, "build": {"build_base": "build/wheel"}})
