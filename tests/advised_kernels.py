"""The HIP kernels of tests/advice. -DFOLLOWED=1 makes in each the edit that its first piece of advice asks for.

The comments above a kernel are its model-written labels:

    // kernel: NAME
    // launch: the options of `wavecnt simulate`
    // followed launch: those that the edit changes
    // gpu: if not gfx942
    // advice: the kind that comes first
"""
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from black_box import ROOT, WAVECNT


@dataclass
class AdvisedKernel:
    source: Path
    labels: dict

    @property
    def name(self):
        return self.labels["kernel"]

    def compiled(self, folder, followed=False):
        gpu = self.labels.get("gpu", "gfx942")
        path = Path(folder, f"{self.source.stem}.{gpu}.{int(followed)}.s")
        if not path.exists():
            subprocess.run(["clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", f"--offload-arch={gpu}", "-O3", "-S",
                            "-gline-tables-only", f"-DFOLLOWED={int(followed)}", "-I", ROOT / "tests/everyday", self.source, "-o", path],
                           check=True)
        return path

    def options(self, followed=False):
        """A later option overrules an earlier one."""
        return ["--kernel", self.name, *self.labels["launch"].split(), *self.labels.get("followed launch", "").split() * followed]

    def simulated(self, folder, followed=False):
        command = [WAVECNT, "simulate", "--format", "json", "--summary", *["--no-advice"] * followed, *self.options(followed)]
        return json.loads(subprocess.check_output([*command, self.compiled(folder, followed)]))["kernels"][0]


def kernels_of(name):
    source = ROOT / "tests/advice" / name
    blocks = re.findall(r"^// kernel: .*\n(?://.*\n)*", source.read_text(), re.M)
    kernels = [AdvisedKernel(source, dict(re.findall(r"^// ([a-z ]+): (.*)", block, re.M))) for block in blocks]
    return {kernel.name: kernel for kernel in kernels}
