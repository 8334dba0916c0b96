"""Flags, locks and counters in LDS order accesses, and loops that only look like them do not."""
import json
import re
import unittest

import numpy as np
from black_box import ROOT, BlackBoxTest

SOURCE = ROOT / "tests/signals/lds_signals.hip"
KERNELS = re.findall(r"^KERNEL\((\w+)\)", SOURCE.read_text(), re.M)
RACY = {name for name in KERNELS if name.startswith("racy_")}
# Their addresses need no data, so the search shows them too.
SHOWN_WITHOUT_DATA = {"racy_after_binary_search", "racy_after_probing", "racy_after_global_swaps", "racy_around_lds_swaps", "racy_count"}


class SignalTest(BlackBoxTest):
    def compile(self, gpu, level):
        self.call("clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", level, "-S", f"--offload-arch={gpu}",
                  str(SOURCE), "-o", "k.s")

    def racing(self, report, severities=("error", "warning")):
        return {finding["function"] for file in report["files"] for finding in file["findings"]
                if finding["rule"] == "lds-race" and finding["severity"] in severities}

    def check_run(self):
        self.write("in.bin", np.random.default_rng(1).integers(0, 1 << 20, 2048, dtype=np.int32).tobytes())
        launches = [{"kernel": name, "workgroup_size": 256, "buffers": {"0": "in.bin", "8": "zeros:4096"}} for name in KERNELS]
        self.write("launches.json", json.dumps({"version": 1, "launches": launches}))
        report = self.json(1, "run", "--all", "--launches=launches.json", "k.s")
        self.assertEqual(len(report["files"]), len(KERNELS))
        for name, file in zip(KERNELS, report["files"]):
            rules = {finding["rule"] for finding in file["findings"]}
            self.assertTrue("lds-race" in rules if name in RACY else not rules, (name, file["findings"]))

    def check_search(self):
        errors = self.racing(self.json(1, "verify-waits", "--all", "--only=lds-race", "--workgroup-size=256", "k.s"), ("error",))
        self.assertEqual((errors - RACY, SHOWN_WITHOUT_DATA - errors), (set(), set()))

    def test_optimised_code(self):
        for gpu in ("gfx942", "gfx1100", "gfx1201"):
            self.compile(gpu, "-O3")
            for check in (self.check_run, self.check_search):
                with self.subTest(gpu=gpu, check=check.__name__):
                    check()

    def test_unoptimised_code(self):
        self.compile("gfx942", "-O0")
        self.check_run()

    def test_waves_that_meet_by_a_counter_and_lds_direct(self):
        path = ROOT / "tests/proofs/later-counter-in-lds.s"
        report = self.json(0, "verify-waits", path)["files"][0]
        self.assertNotIn("lds-race", [finding["rule"] for finding in report["findings"]])
        self.assertIn("poll", [entry["kind"] for entry in report["lds"]["assumptions"]])
        for schedule in ([], ["--worst-case"], ["--seed=1"]):
            self.run_tool(0, "run", path, "--buffer=0=zeros:512", "--save=0=out.bin", *schedule)
            self.assertEqual(np.fromfile(self.folder / "out.bin", np.int32).tolist(), [thread ^ 64 for thread in range(128)])

    def test_a_table_that_is_read_as_it_is_filled(self):
        path = ROOT / "tests/proofs/race-swap-then-read.s"
        for command in (["verify-waits"], ["run", "--buffer=0=zeros:512"]):
            self.assertEqual(self.racing(self.json(1, *command, path)), {"k"})


if __name__ == "__main__":
    unittest.main()
