"""Faults in hand-offs through global memory that were reported in public, each rewritten as a small kernel in tests/hand_offs.

MISTAKE=N switches on a kernel's Nth mistake, and 0 none. The comments at the top of its file are its model-written labels:

    // gpus: those that it is built for
    // mistake N: what is wrong [the rules that may name it] the address of the report

$HAND_OFFS_KEEP names a folder that keeps each version as assembly.
"""
import os
import re
import unittest
from pathlib import Path

import numpy as np

from black_box import ROOT, BlackBoxTest, target
from hand_off_tools import about_hand_offs, compile_hip, reports

SOURCES = sorted(path for path in (ROOT / "tests/hand_offs").iterdir() if path.suffix in (".hip", ".s"))
GROUPS, THREADS = 4, 128
INPUT = np.arange(1, GROUPS * THREADS + 1, dtype=np.uint32).reshape(GROUPS, THREADS)

SUM = INPUT.sum(axis=0)
PAIR_SUMS = np.concatenate([INPUT[0] + INPUT[1], np.zeros(THREADS), INPUT[2] + INPUT[3]])
# What each kernel leaves at the start of `out`.
RESULTS = {
    "atomic_split_k": SUM,
    "committed_stores": SUM,
    "histogram_barrier": np.tile(SUM, GROUPS),
    "histogram_release": np.tile(SUM, GROUPS),
    "look_back_scan": INPUT.cumsum(),
    "serial_split_k": SUM,
    "stream_k_parts": PAIR_SUMS,
    "stream_k_poll": PAIR_SUMS,
    "stream_k_store_wait": SUM,
    "two_stage_reduction": SUM,
}


def gpus(source):
    return re.search(r"^// gpus: (.*)", source.read_text(), re.M)[1].split()


def mistakes(source):
    labels = re.findall(r"^// mistake (\d+): .* \[(.*)\] https://\S+$", source.read_text(), re.M)
    assert labels, source
    return [(int(number), set(rules.split())) for number, rules in labels]


class PublicHandOffsTest(BlackBoxTest):
    def build(self, source, gpu, mistake):
        path = Path(os.environ.get("HAND_OFFS_KEEP", self.folder)) / f"{source.stem}.{mistake}.{gpu}.s"
        path.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".hip":
            compile_hip(source, gpu, path, f"-DMISTAKE={mistake}")
        else:
            path.write_text(f"{target(gpu)}.set MISTAKE, {mistake}\n{source.read_text()}")
        return path

    def run_kernel(self, path, *options):
        np.save(self.folder / "in.npy", INPUT)
        buffers = [f"--buffer=0={self.folder / 'in.npy'}", *(f"--buffer={offset}=zeros:u32:{INPUT.size}" for offset in (8, 16, 24))]
        [file] = reports("run", path, f"--grid={GROUPS}", f"--workgroup-size={THREADS}", *buffers, *options)
        return file

    def test_corrected_kernels_get_nothing_and_compute_the_right_values(self):
        for source, gpu in ((source, gpu) for source in SOURCES for gpu in gpus(source)):
            path = self.build(source, gpu, 0)
            with self.subTest(path.name, command="run"):
                file = self.run_kernel(path, "--worst-case", f"--save=24={self.folder / 'out.npy'}")
                self.assertEqual([finding["message"] for finding in file["findings"]], [])
                expected = RESULTS[source.stem]
                np.testing.assert_array_equal(np.load(self.folder / "out.npy")[:expected.size], expected)
            with self.subTest(path.name, command="verify-waits"):
                [file] = reports("verify-waits", path)
                self.assertEqual([finding["message"] for finding in about_hand_offs(file["findings"])], [])

    def test_each_mistake_is_reported(self):
        for source, gpu in ((source, gpu) for source in SOURCES for gpu in gpus(source)):
            for mistake, rules in mistakes(source):
                path = self.build(source, gpu, mistake)
                for command, file in (("run", self.run_kernel(path)), ("verify-waits", reports("verify-waits", path)[0])):
                    with self.subTest(path.name, command=command):
                        found = {finding["rule"] for finding in file["findings"]}
                        self.assertTrue(found & rules, f"gives {sorted(found) or 'nothing'}")


if __name__ == "__main__":
    unittest.main()
