"""What the tests of hand-offs through global memory have in common."""
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from black_box import ROOT, WAVECNT

RULES = ("global-race", "stale-poll")


def compile_hip(source, gpu, output, *options):
    subprocess.run(["clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", f"--offload-arch={gpu}", "-O2", "-S",
                    "-I", ROOT / "tests/everyday", *options, source, "-o", output], check=True)


def reports(*arguments):
    run = subprocess.run([WAVECNT, *arguments, "--format", "json"], capture_output=True, text=True)
    assert run.returncode in (0, 1), (arguments, run.returncode, run.stderr, run.stdout[-2000:])
    return json.loads(run.stdout)["files"]


def run_launches(path, launches):
    """Runs many kernels of one file in one process, and returns the report of each by its name."""
    listing = path.with_suffix(".json")
    listing.write_text(json.dumps({"version": 1, "launches": launches}))
    return {file["run"]["kernel"]: file for file in reports("run", path, "--launches", listing)}


def about_hand_offs(findings):
    return [finding for finding in findings if finding["rule"] in RULES]


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))
