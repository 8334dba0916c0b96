"""Ordinary HIP and OpenCL kernels, with classic mistakes planted in them, checked with no option given.

The kernels are in tests/everyday, or in $EVERYDAY_KERNELS. $EVERYDAY_CACHE names a folder that keeps the compiled files.
-DMISTAKE=N switches on each kernel's Nth mistake, and 0 none. The comments above a kernel are its model-written labels:

    // kernel: NAME
    // calls: the helpers that are not inlined, whose findings count as the kernel's
    // launch: the options of `wavecnt run` for the launch that is meant, on one line or several
    // mistake N: what is wrong [the rules that may name it] on the GPUs where it is a fault, if not all
"""
import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from black_box import ROOT, WAVECNT

SHIMS = ROOT / "tests/everyday"
KERNELS = Path(os.environ.get("EVERYDAY_KERNELS", SHIMS))
GPUS = ("gfx942", "gfx1100", "gfx1201")
LANGUAGE_OPTIONS = {
    ".hip": "-x hip --cuda-device-only -nogpuinc --offload-arch={gpu}",
    ".cl": "-cl-std=CL1.2 -cl-kernel-arg-info --target=amdgcn-amd-amdhsa -mcpu={gpu}",
}

# clang emits each OpenCL kernel a second time, as a function that other kernels may call.
CALLABLE_COPY = "__clang_ocl_kern_imp_"
# clang 22 does not pad this hazard of gfx11, so a warning of it says nothing about the kernel's source.
COMPILERS_HAZARD = "dual-source-parity"

RIGHT_IN_ANOTHER_LAUNCH = "it is right in another launch that is as likely"
# The mistakes that verify-waits is known to miss on some GPU, by kernel and number, each with the reason.
MISSED = {
    ("blur_rows", 2): "no launch fits, and they do not agree on the instruction",
    ("column_sums", 2): RIGHT_IN_ANOTHER_LAUNCH,
    ("dot_shuffle", 2): RIGHT_IN_ANOTHER_LAUNCH,
    ("histogram_range", 2): RIGHT_IN_ANOTHER_LAUNCH,
    ("layernorm", 3): RIGHT_IN_ANOTHER_LAUNCH,
    ("transpose_16x16", 2): RIGHT_IN_ANOTHER_LAUNCH,
    ("transpose_batches", 2): RIGHT_IN_ANOTHER_LAUNCH,
    ("scan_blelloch", 3): "the size of its dynamic LDS is not stated",
    ("convolve_1d", 3): "it is reported under another rule",
    ("heat_2d", 3): "it is reported under another rule",
    ("transpose_32x8", 2): "it is reported under another rule",
}


@dataclass
class Mistake:
    text: str
    rules: set
    gpus: list


@dataclass
class Kernel:
    name: str
    calls: list = field(default_factory=list)
    launch: list = field(default_factory=list)
    mistakes: dict = field(default_factory=dict)

    def launch_entry(self):
        """The launch as an entry for --launches, so that one process runs all the kernels of a file."""
        entry = {"kernel": self.name, "args": {}, "buffers": {}}
        for option, value in zip(self.launch[::2], self.launch[1::2]):
            if option in ("--arg", "--buffer"):
                name, value = value.split("=")
                entry[option[2:] + "s"][name] = value
            else:
                entry[option[2:].replace("-", "_")] = json.loads(f"[{value}]" if "," in value else value)
        return entry


def read_labels(source):
    kernels = []
    for key, number, text in re.findall(r"^// (kernel|calls|launch|mistake) ?(\d*): (.*)", source.read_text(), re.M):
        if key == "kernel":
            kernels.append(Kernel(text))
        elif key == "mistake":
            what, rules, gpus = re.fullmatch(r"(.*) \[(.*)\](?: on (.*))?", text).groups()
            kernels[-1].mistakes[int(number)] = Mistake(what, set(rules.split()), gpus.split() if gpus else GPUS)
        else:
            getattr(kernels[-1], key).extend(text.split())
    return kernels


@dataclass
class Build:
    """A source compiled for one GPU, with one number of mistake."""
    source: Path
    kernels: list
    gpu: str
    number: int
    folder: Path

    @property
    def path(self):
        return self.folder / f"{self.source.stem}.{self.number}.{self.gpu}.s"

    def compile(self):
        inputs = (self.source, *SHIMS.glob("*.h"), *KERNELS.glob("*.h"))
        if self.path.exists() and all(path.stat().st_mtime < self.path.stat().st_mtime for path in inputs):
            return
        options = LANGUAGE_OPTIONS[self.source.suffix].format(gpu=self.gpu).split()
        subprocess.run(["clang-22", *options, "-nogpulib", "-O3", "-w", "-S", f"-DMISTAKE={self.number}", "-I", SHIMS,
                        self.source, "-o", self.path], check=True)

    def labelled(self):
        """Each kernel that is correct here, with None; or each that has a fault here, with its mistake."""
        if self.number == 0:
            return [(kernel, None) for kernel in self.kernels]
        planted = [(kernel, kernel.mistakes[self.number]) for kernel in self.kernels if self.number in kernel.mistakes]
        return [(kernel, mistake) for kernel, mistake in planted if self.gpu in mistake.gpus]


def reports(*arguments):
    run = subprocess.run([WAVECNT, *arguments, "--format", "json"], capture_output=True, text=True)
    assert run.returncode in (0, 1), (arguments, run.returncode, run.stderr, run.stdout[-2000:])
    return json.loads(run.stdout)["files"]


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def verdict(mistake, found):
    if mistake is None:
        return "false" if found else "clean"
    return "found" if mistake.rules & {finding["rule"] for finding in found} else "missed"


def describe(build, kernel, mistake, found):
    rules = " ".join(sorted({finding["rule"] for finding in found})) or "nothing"
    return f"{build.path.name} {kernel.name}: {mistake.text if mistake else 'correct'}; got {rules}"


class EverydayTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.temporary = Path(temporary.name)
        folder = Path(os.environ.get("EVERYDAY_CACHE", cls.temporary))
        folder.mkdir(parents=True, exist_ok=True)
        cls.builds = []
        for source in sorted(path for path in KERNELS.iterdir() if path.suffix in LANGUAGE_OPTIONS):
            kernels = read_labels(source)
            numbers = {number for kernel in kernels for number in (0, *kernel.mistakes)}
            cls.builds += [Build(source, kernels, gpu, number, folder) for number in sorted(numbers) for gpu in GPUS]
        cls.builds = [build for build in cls.builds if build.labelled()]
        assert cls.builds, f"no labelled kernel in {KERNELS}"
        in_parallel(Build.compile, cls.builds)

    def test_the_meant_launch_bears_out_each_label(self):
        def disagreements(build):
            launches = self.temporary / f"{build.path.stem}.json"
            launches.write_text(json.dumps({"version": 1, "launches": [kernel.launch_entry() for kernel, _ in build.labelled()]}))
            found = {file["run"]["kernel"]: file["findings"] for file in reports("run", build.path, "--launches", launches)}
            return [describe(build, kernel, mistake, found[kernel.name]) for kernel, mistake in build.labelled()
                    if verdict(mistake, found[kernel.name]) in ("false", "missed")]

        self.assertEqual(sum(in_parallel(disagreements, self.builds), []), [])

    def test_mistakes_are_found_and_correct_kernels_get_nothing(self):
        counts, unexpected = Counter(), []
        for build, [file] in zip(self.builds, in_parallel(lambda build: reports("verify-waits", build.path), self.builds)):
            in_file = [finding for finding in file["findings"] if finding["hazard"] != COMPILERS_HAZARD]
            owners = {function: kernel for kernel in build.kernels for function in (kernel.name, *kernel.calls)}
            for kernel, mistake in build.labelled():
                found = [finding for finding in in_file if owners[finding["function"].removeprefix(CALLABLE_COPY)] is kernel]
                result = verdict(mistake, found)
                counts[build.gpu, result] += 1
                if result in ("false", "missed"):
                    print(f"{result}: {describe(build, kernel, mistake, found)}")
                    if (kernel.name, build.number) not in MISSED:
                        unexpected.append(f"{kernel.name}.{build.number}.{build.gpu}")
        for gpu in GPUS:
            print(f"{gpu}: " + ", ".join(f"{counts[gpu, result]} {result}" for result in ("found", "missed", "false", "clean")))
        self.assertFalse(unexpected, " ".join(unexpected))
        for gpu in GPUS:
            self.assertGreaterEqual(counts[gpu, "found"], 9 * counts[gpu, "missed"], f"under 90% are found on {gpu}")


if __name__ == "__main__":
    unittest.main()
