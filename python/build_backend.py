#!/usr/bin/env python3
"""Builds the wheel for pip, which holds the Python package, the library and the program.

usage: build_backend.py BUILD FOLDER     packs a CMake build that is done already into a wheel in FOLDER

With pip, $WAVECNT_BUILD names such a build.
"""
from __future__ import annotations

import base64
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"project\(wavecnt VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
NATIVE = ("libwavecnt.so", "wavecnt")
EVERYWHERE = re.compile(r"(libc|libm|libz|ld-linux[\w-]*)\.so")


def platform_of(files: list[Path]) -> str:
    """By the newest glibc whose symbols they use, unless they need a library that not every system has."""
    headers = subprocess.run(["objdump", "-p", *files], check=True, capture_output=True, text=True).stdout
    if not all(map(EVERYWHERE.match, re.findall(r"NEEDED\s+(\S+)", headers))):
        return f"linux_{platform.machine()}"
    glibc = max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers)))
    return f"manylinux_2_{glibc}_{platform.machine()}"


def pack(build: Path, folder: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        for name in NATIVE:
            subprocess.run(["strip", build / "python/wavecnt" / name, "-o", Path(scratch, name)], check=True)
        tag = "py3-none-" + platform_of([Path(scratch, name) for name in NATIVE])
        files = {f"wavecnt/{name}": Path(scratch, name).read_bytes() for name in NATIVE}
    files.update({f"wavecnt/{path.name}": path.read_bytes() for path in sorted((ROOT / "python/wavecnt").iterdir()) if path.is_file()})
    info = f"wavecnt-{VERSION}.dist-info"
    files.update({
        f"{info}/METADATA": (f"Metadata-Version: 2.1\nName: wavecnt\nVersion: {VERSION}\nLicense: MIT\nRequires-Python: >=3.9\n"
                             "Summary: Checks, repairs and times waits in AMD GPU assembly\n").encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: wavecnt\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        f"{info}/entry_points.txt": b"[console_scripts]\nwavecnt = wavecnt.__main__:main\n",
        f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes()})
    record = "".join(f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b'=').decode()},{len(data)}\n"
                     for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel_name = f"wavecnt-{VERSION}-{tag}.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / wheel_name, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if Path(name).name in NATIVE else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    if "WAVECNT_BUILD" in os.environ:
        return pack(Path(os.environ["WAVECNT_BUILD"]), Path(wheel_directory))
    with tempfile.TemporaryDirectory() as build:
        if not shutil.which("cmake") or subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DBUILD_TESTING=OFF"], check=False).returncode:
            sys.exit("wavecnt cannot be built here yet. Run tools/setup in its source, which installs or names what it needs.")
        subprocess.run(["cmake", "--build", build, "--parallel", str(os.cpu_count() or 1)], check=True)
        return pack(Path(build), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"wavecnt-{VERSION}"
    subprocess.run(["git", "-C", ROOT, "archive", f"--prefix={name}/",
                    f"--add-virtual-file={name}/PKG-INFO:Metadata-Version: 2.1\nName: wavecnt\nVersion: {VERSION}\n",
                    "-o", Path(sdist_directory, name + ".tar.gz").resolve(), "HEAD"], check=True)
    return name + ".tar.gz"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(Path(sys.argv[2], pack(Path(sys.argv[1]), Path(sys.argv[2]))))
