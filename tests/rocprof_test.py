"""simulate and calibrate on rocprofv3 folders."""
import json
import random
import re
import shutil
import subprocess
import sys
import unittest

import jsonschema

from black_box import ROOT, WAVECNT
from launched_kernel import kernel, line_with
from made_up_trace import WAVE, TraceMaker


class TraceTest(TraceMaker):
    def simulate(self, *arguments):
        report = self.json(0, "simulate", *arguments)
        jsonschema.validate(report, json.loads(next((ROOT / "docs/schemas").glob("sim*")).read_text()))
        return report["kernels"][0]

    def test_a_wave_with_a_record_that_has_no_address_is_left_out(self):
        report = self.simulate(ROOT / "tests/proofs/trace-unmatched")
        self.assertEqual(line_with(report, "v_mov_b32")["count"], 1)
        self.assertTrue(any("did not match to the code (1)" in one for one in report["assumptions"]), report["assumptions"])

    def test_the_twins_that_macos_makes_of_files_are_passed_over(self):
        folder = self.trace()
        shutil.copy(self.object, folder.parent / "k_code_object_id_7.out")
        before = self.simulate(folder.parent)
        for path in list(folder.parent.rglob("*")):
            path.with_name("._" + path.name).write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
        self.assertEqual(self.simulate(folder.parent), before)

    def test_measured_stalls_stand_beside_simulated_ones(self):
        folder = self.trace()
        report = self.simulate(folder)
        self.assertEqual((report["name"], report["target"], report["waves"]), ("k", "gfx942", 4))
        measured = report["measured"]
        self.assertEqual((measured["cycles"], measured["workgroups"], measured["clock_mhz"]), (self.end - 1000, 2, 1800))
        wait = line_with(report, "vmcnt(0)")
        self.assertAlmostEqual(wait["measured_stall_cycles"] / wait["count"], 1500, delta=50)
        self.assertLess(wait["stall_cycles"], 0.7 * wait["measured_stall_cycles"])
        self.assertEqual(wait["source"]["path"], "k.hip")
        self.assertRegex(self.run_tool(0, "simulate", folder).stdout, rf"measured +simulated.*\n.* {wait['measured_stall_cycles']} ")

    def test_with_the_gpus_own_model_the_two_agree(self):
        report = self.simulate(self.trace(), "--model=slow.json")
        self.assertEqual(report["cycles"], report["measured"]["cycles"])
        for text in ("vmcnt(0)", "s_barrier", "lgkmcnt(0)"):
            self.assertEqual(line_with(report, text)["stall_cycles"], line_with(report, text)["measured_stall_cycles"], text)

    def test_the_forms_of_a_folder_give_one_result(self):
        plain, packed = self.trace("plain"), self.trace("packed", packed=True)
        expected = self.simulate(plain)
        self.assertEqual(self.simulate(packed), expected)
        self.assertEqual(self.simulate(plain.parent), expected)
        for encoding in ("utf-8-sig", "utf-16"):
            (packed / "code.json").write_text(json.dumps(json.loads((plain / "code.json").read_text()), indent=1), encoding, newline="\r\n")
            self.assertEqual(self.simulate(packed), expected)
        self.assertEqual(self.simulate(plain, "--engine=2")["measured"]["engine"], 2)
        self.assertIn("these have: 0, 2", self.run_tool(2, "simulate", plain, "--engine=1").stderr)

    def test_a_code_object_beside_it_gives_the_gpu_and_must_match(self):
        folder = self.trace()
        beside = folder.parent / "out_gfx942_code_object_id_7.out"
        shutil.copy(self.object, beside)
        report = self.simulate(folder, "--model=slow.json")
        self.assertFalse(any("--mcpu" in one for one in report["assumptions"]))
        self.assertEqual(report["cycles"], report["measured"]["cycles"])
        shutil.copy(self.assemble("other", "gfx942", kernel("s_nop 0")), beside)
        self.assertIn("does not match the trace", self.run_tool(2, "simulate", folder).stderr)

    def test_a_wave_that_was_not_matched_borrows_a_path(self):
        folder = self.trace()
        file = folder / "se0_sm3_sl0_wv0.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"num_stitched": 5}))
        report = self.simulate(folder)
        self.assertEqual((report["waves"], line_with(report, "s_endpgm")["count"]), (4, 3))
        self.assertEqual(report["issue_cycles"] + sum(report["stalls"].values()), report["wave_cycles"])
        self.assertIn(f'"measuredCycles":{self.end - 1000}', self.run_tool(0, "simulate", folder, "--format=html").stdout)

    def test_damage_is_named(self):
        whole = self.trace()
        for name, change, message in (
                (WAVE, None, f"has no file {WAVE}"), ("occupancy.json", None, "has no file occupancy.json"),
                ("code.json", None, "has no file code.json"), (WAVE, lambda text: text[:200], f"{WAVE}:1: error: is damaged or cut short"),
                ("filenames.json", lambda text: "[]", "filenames.json: error: is not as rocprofv3 writes it"),
                (WAVE, lambda text: text.replace(", 4, 1]", ", 4, 999]"), "names row 999"),
                (WAVE, lambda text: re.sub(r", \[\d+, 2, \d+, \d+, 2\]", "", text), "is incomplete"),
                ("code.json", lambda text: text.replace("s_barrier", "s_nop 0\\n.include \\\"x\\\""), "is not an instruction"),
                ("code.json", lambda text: text.replace("; k", "; Begin ATT ASM"), "rocprofv2")):
            folder = shutil.copytree(whole, self.folder / "damaged", dirs_exist_ok=True)
            if change:
                (folder / name).write_text(change((folder / name).read_text()))
            else:
                (folder / name).unlink()
            for command in ("simulate", "calibrate"):
                self.assertIn(message, self.run_tool(2, command, folder).stderr)
        self.assertIn("has no code.json", self.run_tool(2, "simulate", self.folder).stderr)

    def test_each_limit_is_a_refusal(self):
        folder = self.trace(engines=(0,))
        listed = (folder / "filenames.json").read_text()
        for names, message in (([f"{n}.json" for n in range(65537)], "more than 65536 waves"), ([WAVE] * 2, f"lists {WAVE} twice")):
            waves = {str(n): [name, 0, 0] for n, name in enumerate(names)}
            (folder / "filenames.json").write_text(json.dumps({"gfxip": 9, "wave_filenames": {"0": {"0": {"0": waves}}}}))
            self.assertRegex(self.run_tool(2, "simulate", folder).stderr, f"filenames.json: error: .*{message}")
        (folder / "filenames.json").write_text(listed)
        (folder / "occupancy.json").write_text(json.dumps({"0": [[1100, 3, 0, 1, 1], [1200, 3, 0, 1, 0]] * 65536}))
        self.assertIn("more than 65536 waves", self.run_tool(2, "simulate", folder).stderr)
        with (folder / WAVE).open("r+") as sparse:
            sparse.truncate(2**30 + 1)
        self.assertRegex(self.run_tool(2, "simulate", folder).stderr, f"{WAVE}: error: .*limit of 1 GiB")

    def test_lost_records_are_named_and_not_blamed_on_the_kernel(self):
        file = self.trace() / WAVE
        whole = file.read_text()
        for lost, message in ((slice(6, 7), "records skip from here"), (slice(30, None), "records stop here")):
            content = json.loads(whole)
            del content["wave"]["instructions"][lost]
            content["num_insts"] = content["num_stitched"] = len(content["wave"]["instructions"])
            file.write_text(json.dumps(content))
            self.assertIn(message, self.run_tool(0, "simulate", file.parent).stdout)

    def test_no_changed_number_crashes_it(self):
        folder, seeded = self.trace(), random.Random(1)
        for _ in range(120):
            file = folder / seeded.choice([WAVE, "code.json", "filenames.json", "occupancy.json", "realtime.json"])
            text = file.read_text()
            number = seeded.choice(list(re.finditer(r"\d+", text))[:60])
            file.write_text(text[:number.start()] + seeded.choice(["0", "-1", "63", "1e30", "null", "[]", "9" * 14]) + text[number.end():])
            run = subprocess.run([WAVECNT, "simulate", folder], capture_output=True, text=True, timeout=60)
            self.assertIn(run.returncode, (0, 1, 2), run.stderr)
            file.write_text(text)

    def test_calibrate_finds_the_latency_and_the_clock(self):
        for folders, unseen in (([self.trace("a")], "shader engine 2"), ([self.trace("b", engines=(1,))], "the second half"),
                                ([self.trace("c"), self.trace("d")], "/d/")):
            run = self.run_tool(0, "calibrate", *folders, "-o", "model.json")
            self.assertIn(unseen, run.stdout)
            model = json.loads((self.folder / "model.json").read_text())
            self.assertAlmostEqual(model["parameters"]["vmem_default_latency"]["value"], 1500, delta=150)
            self.assertEqual(model["parameters"]["clock_mhz"]["value"], 1800)
            life = model["calibration"]["errors_not_fitted"]["life"]
            self.assertTrue(life["after"] < 0.05 and life["before"] > 0.3, life)
            report = self.simulate(folders[0], "--model=model.json")
            self.assertAlmostEqual(report["cycles"] / report["measured"]["cycles"], 1, delta=0.05)

    def test_calibrate_keeps_the_model_that_it_starts_from_and_its_inputs(self):
        folder = self.trace()
        run = self.run_tool(0, "calibrate", folder, "--model", self.write("own.json", '{"parameters": {"export_latency": 77}}'))
        self.assertEqual(json.loads(run.stdout)["parameters"]["export_latency"], 77)
        before = (folder / "code.json").read_bytes()
        self.run_tool(2, "calibrate", folder, "-o", folder / "code.json")
        self.assertEqual((folder / "code.json").read_bytes(), before)

    def test_the_scorer_agrees_with_calibrate(self):
        folder = self.trace()
        self.call(sys.executable, ROOT / "tools/trace_to_case.py", folder, "case", "--target=gfx942", "--workgroup-size=128")
        scored = re.search(r"life +([\d.]+)%", self.call(sys.executable, ROOT / "tools/score_traces.py", WAVECNT, "case"))
        life = json.loads(self.run_tool(0, "calibrate", folder).stdout)["calibration"]["errors_not_fitted"]["life"]["before"]
        self.assertAlmostEqual(float(scored[1]) / 100, life, delta=0.005)


if __name__ == "__main__":
    unittest.main()
