"""What users stored with an earlier release opens whole. No file in stored/ is ever changed."""
import json
import shutil
import unittest

from black_box import ROOT, BlackBoxTest


class FirstReleaseTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/stored/0.2", self.folder, dirs_exist_ok=True)

    def kernel(self, *arguments):
        (kernel,) = self.json(0, "simulate", *arguments)["kernels"]
        return kernel

    def test_its_baseline_excuses_every_entry(self):
        entries = json.loads((self.folder / "baseline.json").read_text())["findings"]
        text = (self.folder / "faults.s").read_text()
        # No wait is called redundant just after an open hazard, so each version has one of those two entries.
        for version in (text, text.replace("  v_add_f32", "  s_nop 0\n  v_add_f32")):
            self.write("faults.s", version)
            (file,) = self.json(0, "verify-waits", "--fail-on", "perf", "--baseline", "baseline.json", "faults.s")["files"]
            self.assertEqual((file["findings"], file["baselined"]), ([], len(entries) - 1))
        self.assertGreaterEqual(len({entry["rule"] for entry in entries}), 5)

    def test_its_baseline_and_fingerprints_outlast_the_split_of_a_hazard(self):
        (file,) = self.json(0, "verify-waits", "--strict", "--baseline", "split_hazards.json", "split_hazards.s")["files"]
        self.assertEqual((file["findings"], file["baselined"]), ([], 6))
        stored = {entry["hazard"] for entry in json.loads((self.folder / "split_hazards.json").read_text())["findings"]}
        self.assertEqual(stored & {finding["hazard"] for finding in self.findings(1, "--strict", "split_hazards.s")}, {"soft-clause"})
        log = json.loads(self.run_tool(1, "verify-waits", "--strict", "--format", "sarif", "split_hazards.s").stdout)
        self.assertEqual([result["partialFingerprints"] for result in log["runs"][0]["results"]],
                         json.loads((self.folder / "split_hazards.fingerprints.json").read_text()))

    def test_its_models_load_with_every_parameter(self):
        for gpu in ("gfx942", "gfx1100"):
            self.write("k.s", "ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_endpgm\n")
            model = json.loads((self.folder / f"model.{gpu}.json").read_text())
            before = self.kernel("--mcpu", gpu, "--model", f"model.{gpu}.json", "k.s")["cycles"]
            model["parameters"]["lds_latency"]["value"] += 1000
            self.write("slow.json", json.dumps(model))
            self.assertEqual(self.kernel("--mcpu", gpu, "--model", "slow.json", "k.s")["cycles"], before + 1000)

    def test_its_replay_runs_row_for_row(self):
        self.run_tool(0, "simulate", "annotated.s", "--replay", "replay.csv", "--issue-log", "log.csv")
        rows = [row.split(",") for row in (self.folder / "replay.csv").read_text().split()[1:]]
        logged = [row.split(",") for row in (self.folder / "log.csv").read_text().split()[1:]]
        self.assertEqual([row[:2] for row in logged], [[row[0], row[3]] for row in rows])

    def test_every_annotation_means_what_it_did(self):
        self.assertEqual(self.findings(0, "--perf", "annotated.s"), [])
        self.assertRegex(self.run_tool(0, "kernels", "annotated.s").stdout, r"kernel +\d+ +main\n.* callable +\d+ +helper")
        kernel = self.kernel("--waves", "1", "--simds", "1", "annotated.s")
        counts = {line["line"]: line["count"] for line in kernel["lines"]}
        self.assertEqual([counts.get(line) for line in (6, 10, 20, 31)], [3, 10, 7, None])
        self.assertGreater(kernel["cycles"], 10 * 5000)
        self.assertNotRegex(" ".join(kernel["assumptions"]), r"\b(3|1[0-5]|19)\b")


if __name__ == "__main__":
    unittest.main()
