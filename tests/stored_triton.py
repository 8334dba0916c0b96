"""Stands in for `python3 SCRIPT` in the Triton guide: fills $TRITON_CACHE_DIR with what Triton 3.6 made of that very script.

If $TRITON_PYTHON names a Python that has Triton, it runs the script with that, and stores the output in tests/guide_triton.
"""
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path


def store(cache, stored):
    """Keeps only what wavecnt reads, and no folder of this machine."""
    [code] = cache.glob("*/*.amdgcn")
    text = re.sub(r'(\.file\s+\d+) "[^"]*" ', r"\1 ", code.read_text())
    text = text[:text.index("\t.section\t.AMDGPU.csdata")] + re.search(r"\t\.amdgpu_metadata\n.*end_amdgpu_metadata\n", text, re.S)[0]
    metadata = json.loads(code.with_suffix(".json").read_text())
    stored.mkdir(parents=True, exist_ok=True)
    copy = stored / code.name
    copy.write_text(text)
    copy.with_suffix(".json").write_text(json.dumps({key: metadata[key] for key in ("name", "num_warps", "shared", "target")}) + "\n")
    copy.with_suffix(".ttgir").write_text(re.search(r"tt\.func public .*\n", code.with_suffix(".ttgir").read_text())[0])


def main():
    script, cache = Path(sys.argv[1]), Path(os.environ["TRITON_CACHE_DIR"])
    stored = Path(__file__).parent / "guide_triton" / hashlib.sha256(script.read_bytes()).hexdigest()[:8]
    if python := os.environ.get("TRITON_PYTHON"):
        subprocess.run([python, script], check=True)
        store(cache, stored)
    elif stored.is_dir():
        shutil.copytree(stored, cache / stored.name)
    else:
        sys.exit(f"{script} has changed. Empty tests/guide_triton, and run the test once with TRITON_PYTHON set.")


if __name__ == "__main__":
    main()
