#!/usr/bin/env python3
"""Assembles a corpus file for the target that it names.

usage: assemble.py FILE.s OUTPUT.o
"""
import re
import subprocess
import sys
from pathlib import Path


def gpu_of(path: Path) -> str:
    return str(re.findall(r"gfx[0-9]+[a-f]?", path.read_text())[0])


def assembler_command(path: Path, output: object) -> list[str]:
    system = "amdpal" if "amdpal" in path.read_text() else "amdhsa"
    features = ["-mattr=+wavefrontsize64"] if "wave64" in path.name else []
    return ["llvm-mc-22", f"-triple=amdgcn-amd-{system}", f"-mcpu={gpu_of(path)}", *features, "-filetype=obj", "-o", str(output), str(path)]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(subprocess.run(assembler_command(Path(sys.argv[1]), sys.argv[2]), check=False).returncode)
