"""What simulate advises, where it points, and its summary."""
import json
import re
import unittest

import jsonschema

from advised_kernels import kernels_of
from black_box import ROOT, BlackBoxTest
from launched_kernel import ARGUMENTS, column_reads, kernel, repeated

VALIDATOR = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/schemas/simulate.schema.json").read_text()))
COMPILED = kernels_of("first.hip")
GEMM = ROOT / "tests/triton/gemm.gfx942.s"
STREAM = "global_load_dword v4, v1, s[4:5]\ns_add_u32 s4, s4, 0x100000\ns_waitcnt vmcnt(0)"


def strided_loads(shift, **resources):
    return kernel(f"{ARGUMENTS}v_lshl_add_u32 v1, s2, 8, v0\nv_lshlrev_b32 v1, {shift}, v1\n{repeated(STREAM)}", **resources)


class AdviceTest(BlackBoxTest):
    def simulate(self, path, *options):
        report = self.json(0, "simulate", path, *options)
        VALIDATOR.validate(report)
        gains = [advice["gain_percent"] for advice in report["kernels"][0]["advice"]]
        self.assertEqual(gains, sorted(gains, reverse=True))
        return report["kernels"][0]

    def launch(self, text, *options, grid=4864):
        return self.simulate(self.write("k.s", text), f"--grid={grid}", "--arg=n=8", *options)

    def compiled(self, name, *options):
        return self.simulate(COMPILED[name].compiled(self.folder), *COMPILED[name].options(), *options)

    def test_a_conflict_gets_padding_if_there_is_room_for_it(self):
        text = column_reads(20000)
        advice, = self.launch(text)["advice"]
        self.assertIn("pad each row of 256 bytes by 4", advice["message"])
        self.assertEqual({text.split("\n")[line - 1].split()[0] for line in advice["lines"]}, {"ds_read_b32"})

    def test_a_conflict_gets_a_swizzle_if_padding_would_cost_a_workgroup(self):
        advice, = self.launch(column_reads(32768))["advice"]
        self.assertIn("c ^ (r % 32)", advice["message"])
        self.assertIn("room for 1 workgroup, not 2", advice["message"])
        self.assertIn("pad each row", self.launch(column_reads(32768), grid=304)["advice"][0]["message"])

    def test_only_sparse_accesses_are_to_be_coalesced(self):
        self.assertIn("4 bytes in every 32", self.launch(strided_loads(5))["advice"][0]["message"])
        report = self.launch(strided_loads(2))
        self.assertNotIn("coalescing", [change["kind"] for change in report["advice"] + report["futile_changes"]])

    def test_the_needs_that_it_names_are_the_most_that_let_another_wave_in(self):
        text = self.launch(strided_loads(2, vgprs=260))["advice"][0]["message"]
        most = int(re.match(r"Use at most (\d+) VGPRs", text)[1])
        self.assertEqual([self.launch(strided_loads(2, vgprs=vgprs))["occupancy"]["waves_per_simd"] for vgprs in (most, most + 1)], [2, 1])
        self.assertEqual(self.launch(strided_loads(2, vgprs=260), "--waves=1")["advice"], [])

    def test_it_says_when_another_wave_would_not_help(self):
        report = self.compiled("gram_matrix")
        self.assertEqual([change["kind"] for change in report["futile_changes"]], ["occupancy"])

    def test_scratch_leads_the_headline_of_a_launch_with_a_short_last_round(self):
        for options in ((), ("--no-advice",)):
            report = self.compiled("many_sums", "--grid=1300", *options)
            self.assertGreater(report["launch"]["rounds"], 1)
            self.assertRegex(report["bottleneck"], r"^Waves spend \d+% of their time on scratch")

    def test_a_barrier_and_a_fence_are_blamed_on_the_kernels_own_lines(self):
        source = COMPILED["gram_matrix"].source.read_text().split("\n")
        barrier = next(line for line in self.compiled("gram_matrix")["lines"] if line["text"] == "s_barrier")
        self.assertTrue(barrier["source"]["path"].endswith("hip_shim.h"))
        self.assertIn("__syncthreads", source[barrier["own_source"]["line"] - 1])
        text = self.run_tool(0, "simulate", "--all", COMPILED["gram_matrix"].compiled(self.folder), *COMPILED["gram_matrix"].options())
        self.assertNotIn("hip_shim.h", text.stdout)
        fenced = kernels_of("later.hip")["reverse_blocks"]
        place, = self.simulate(fenced.compiled(self.folder), *fenced.options())["advice"][0]["sources"]
        self.assertIn("__threadfence", fenced.source.read_text().split("\n")[place["line"] - 1])

    def test_the_gain_of_looser_waits_is_that_of_the_optimiser_with_a_named_loop_too(self):
        loop = repeated(STREAM + "\nglobal_load_dword v5, v1, s[4:5] offset:2048\ns_waitcnt vmcnt(0)\nv_add_f32 v6, v4, v5")
        self.write("k.s", kernel(f"{ARGUMENTS}v_lshlrev_b32 v1, 2, v0\n{loop}"))
        self.run_tool(0, "fix-waits", "--optimize", "k.s", "-o", "fast.s")
        before, after = (self.simulate(path, "--grid=304", "--trip=.Lloop=20") for path in ("k.s", "fast.s"))
        advice, = before["advice"]
        self.assertEqual(advice["kind"], "waits")
        self.assertAlmostEqual(advice["gain_percent"], 100 * (1 - after["microseconds"] / before["microseconds"]), delta=1)
        self.assertEqual(after["advice"], [])

    def test_a_long_run_is_judged_by_its_start(self):
        self.write("k.s", column_reads(20000))
        short, long = (self.simulate("k.s", f"--arg=n={trips}") for trips in (500, 30000))
        self.assertGreater(long["instructions"], 2_000_000)
        self.assertAlmostEqual(long["advice"][0]["gain_percent"], short["advice"][0]["gain_percent"], delta=2)

    def test_a_binary_gets_the_same_advice_by_address(self):
        text = self.launch(column_reads(20000))["advice"][0]
        binary = self.simulate(self.assemble("b", "gfx942", column_reads(20000)), "--grid=4864", "--arg=n=8")["advice"][0]
        self.assertEqual((binary["gain_percent"], binary["lines"], len(binary["addresses"])), (text["gain_percent"], [], 2))

    def test_advice_changes_no_figure_and_a_faulty_run_gets_none(self):
        advised, plain = self.launch(column_reads(20000)), self.launch(column_reads(20000), "--no-advice")
        self.assertEqual({key for key in plain if plain[key] != advised[key]} - {"futile_changes"}, {"advice", "bottleneck"})
        self.write("k.s", column_reads(20000).replace("v1 offset:4", "v1 offset:4\nv_mov_b32 v5, v2"))
        self.assertEqual(self.json(1, "simulate", "k.s")["kernels"][0]["advice"], [])

    def test_a_summary_is_the_report_without_its_lines(self):
        whole, summary = self.simulate(GEMM, "--lds=32768"), self.simulate(GEMM, "--lds=32768", "--summary")
        self.assertEqual(summary, {key: value for key, value in whole.items() if key != "lines"})
        self.assertLess(len(self.run_tool(0, "simulate", "--format=json", "--summary", GEMM).stdout), 4096)
        self.assertNotIn("mostly on   ", self.run_tool(0, "simulate", "--summary", GEMM).stdout)
        self.run_tool(2, "simulate", "--summary", "--format=html", GEMM)

    def test_a_summary_keeps_the_loops_that_take_longest(self):
        loops = "".join(f".L{trips}: ; wavecnt: trip={trips}\ns_nop 7\ns_cbranch_vccz .L{trips}\n" for trips in range(2, 14))
        summary = self.simulate(self.write("k.s", kernel(loops)), "--summary")
        self.assertEqual({loop["label"] for loop in summary["loops"]}, {f".L{trips}" for trips in range(6, 14)})


if __name__ == "__main__":
    unittest.main()
