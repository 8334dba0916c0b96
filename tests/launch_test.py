"""The paths that simulate's waves take, how many a unit holds, and whole launches."""
import unittest

from black_box import ROOT, BlackBoxTest, target
from launched_kernel import ARGUMENTS, kernel, line_with, repeated

MFMA = "v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[8:11]"
MULTIPLY = kernel(ARGUMENTS + repeated(f".rept 8\n{MFMA}\n.endr"), lds=40000)


def copy(row="s2"):
    """Each workgroup reads n rows of 4 KiB, from row `row` * n on."""
    step = "global_load_dwordx4 v[4:7], v1, s[4:5]\ns_add_u32 s4, s4, 4096\ns_addc_u32 s5, s5, 0\ns_waitcnt vmcnt(4)"
    return kernel(f"{ARGUMENTS}s_mul_i32 s9, {row}, s8\nv_lshlrev_b32 v1, 4, v0\nv_lshl_add_u32 v1, s9, 12, v1\n{repeated(step)}")


class SimulateTest(BlackBoxTest):
    def simulate(self, text, *options):
        return self.json(0, "simulate", self.write("k.s", text), *options)["kernels"][0]


class PathTest(SimulateTest):
    def test_each_wave_takes_its_own_path(self):
        report = self.simulate(kernel("v_readfirstlane_b32 s9, v0\ns_cmp_lt_u32 s9, 64\ns_cbranch_scc1 .Lfirst\ns_nop 7\n.Lfirst:"),
                               "--waves=1")
        self.assertEqual(line_with(report, "s_nop 7")["count"], 3)

    def test_with_no_arguments_it_reaches_the_loop_and_names_the_argument(self):
        by_branch = "s_cmp_gt_i32 s8, 0\ns_cbranch_scc1 .Lloop\ns_nop 0\ns_branch .Lend\n"
        by_flag = "s_cmp_gt_i32 s8, 0\ns_mov_b32 s9, 1\ns_cbranch_scc1 .Ltest\ns_mov_b32 s9, 0\n" \
                  ".Ltest:\ns_cmp_eq_u32 s9, 0\ns_cbranch_scc1 .Lend\n"
        for guard in (by_branch, by_flag):
            report = self.simulate(kernel(f"{ARGUMENTS}{guard}{repeated(MFMA)}.Lend:"), "--waves=1", "--simds=1")
            self.assertEqual(line_with(report, "v_mfma")["count"], 8)
            self.assertTrue(any("--arg n=N" in one for one in report["assumptions"]), report["assumptions"])

    def test_a_loop_that_each_lane_leaves_names_its_argument_too(self):
        body = f"{ARGUMENTS}.Lloop:\nv_add_u32 v0, 256, v0\nv_cmp_le_i32 vcc, s8, v0\ns_andn2_b64 exec, exec, vcc\ns_cbranch_execnz .Lloop"
        self.assertTrue(any("--arg n=N" in one for one in self.simulate(kernel(body))["assumptions"]))

    def test_every_real_gemm_reaches_its_matrix_loop(self):
        paths = sorted((ROOT / "tests/triton").glob("gemm*.s"))
        self.assertTrue(paths)
        for path in paths:
            report = self.json(0, "simulate", path, "--waves=1", "--simds=1", "--workgroup-size=64")["kernels"][0]
            self.assertGreaterEqual(max(line["count"] for line in report["lines"] if "mma_" in line["text"] or "mfma" in line["text"]), 8)

    def test_assume_steers_a_branch_and_a_loop(self):
        def count(fact):
            body = f"; wavecnt: assume={fact}\n{ARGUMENTS}s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lend\n{repeated(MFMA)}.Lend:"
            report = self.simulate(kernel(body), "--waves=1", "--simds=1")
            return sum(line["count"] for line in report["lines"] if "v_mfma" in line["text"])
        self.assertEqual([count(fact) for fact in ("arg.n==0", "arg.n==100", "arg.n>=100")], [0, 100, 100])

    def test_a_trip_or_an_annotation_that_takes_no_effect_is_a_warning(self):
        body = f"{ARGUMENTS}s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lend\n{repeated('s_nop 0')}" \
               "ds_read_b32 v1, v0 ; wavecnt: conflicts=2\n.Lend:"
        path = self.write("k.s", kernel(body))
        text = self.run_tool(0, "simulate", path, "--trip=.Lloop=5", "--arg=n=0").stdout
        self.assertIn("k.s:13: warning: the trip count of the loop .Lloop took no effect", text)
        self.assertIn("k.s:17: warning: conflicts= took no effect", text)
        self.assertEqual(self.simulate(kernel(body), "--trip=.Lloop=5")["warnings"], [])

    def test_a_trip_in_a_function_that_is_not_run_is_noted(self):
        text = f"{target('gfx942')}.globl a\na:\ns_endpgm\n.globl b\nb:\n{repeated('s_nop 0')}s_endpgm\n"
        run = self.run_tool(0, "simulate", self.write("k.s", text), "--kernel=a", "--trip=.Lloop=5")
        self.assertIn("warning: --trip .Lloop took no effect", run.stdout + run.stderr)

    def test_values_survive_being_forgotten_in_a_long_run(self):
        body = "v_mov_b32 v1, v0\n.Lloop:\nv_add_u32 v1, 3, v1\ns_add_u32 s20, s20, s21\ns_mul_i32 s21, s21, s20\n" \
               "global_load_dword v2, v1, s[20:21]\ns_waitcnt vmcnt(0)\nv_cmp_gt_u32 vcc, 90000, v1\ns_cbranch_vccnz .Lloop"
        self.assertEqual(self.simulate(kernel(body), "--waves=1", "--simds=1")["loops"][0]["iterations"], 30000)

    def test_a_callee_gets_its_arguments(self):
        body = "s_mov_b32 s8, 13\ns_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\n" \
               f"s_swappc_b64 s[30:31], s[4:5]\ns_endpgm\n.type f,@function\nf:\n{repeated('s_nop 3')}s_setpc_b64 s[30:31]"
        self.assertEqual(line_with(self.simulate(kernel(body), "--waves=1", "--simds=1"), "s_nop 3")["count"], 13)

    def test_a_value_is_kept_through_scratch_whose_descriptor_was_moved(self):
        def guesses(more):
            body = f"s_mov_b64 s[26:27], s[2:3]\ns_mov_b64 s[24:25], s[0:1]\ns_mov_b64 s[0:1], 0\n{more}\n" \
                   "buffer_store_dword v0, off, s[24:27], 0 offset:8\nbuffer_load_dword v1, off, s[24:27], 0 offset:8\n" \
                   "s_waitcnt vmcnt(0)\nv_cmp_gt_u32 vcc, 64, v1\ns_cbranch_vccz .Lend\ns_nop 7\n.Lend:"
            fields = ".amdhsa_user_sgpr_private_segment_buffer 1\n.amdhsa_private_segment_fixed_size 16"
            report = self.simulate(kernel(body, "gfx90a", fields=fields), "--waves=1")
            return line_with(report, "s_nop 7")["count"], any("unknown value" in one for one in report["assumptions"])
        self.assertEqual(guesses(""), (1, False))
        for spoiler in ("s_mov_b32 s27, 0", "buffer_store_dword v2, off, s[0:3], 0 offset:8"):
            self.assertEqual(guesses(spoiler), (4, True))


class LoopTest(SimulateTest):
    def loops(self, body, *options):
        return self.simulate(kernel(body), "--waves=1", "--simds=1", *options)["loops"]

    def test_a_loop_with_two_ways_round_is_one_loop(self):
        body = f"{ARGUMENTS}s_mov_b32 s9, 0\n.Louter:\ns_nop 0\n.Linner:\ns_add_i32 s9, s9, 1\ns_cmp_eq_u32 s9, s8\n" \
               "s_cbranch_scc1 .Ldone\ns_bitcmp1_b32 s9, 0\ns_cbranch_scc1 .Linner\ns_nop 1\ns_branch .Louter\n.Ldone:"
        for options, iterations in ((["--arg=n=30"], 30), (["--trip=.Linner=21"], 21), (["--trip=.Louter=21"], 21), ([], 8)):
            self.assertEqual([(loop["label"], loop["iterations"]) for loop in self.loops(body, *options)], [(".Linner", iterations)])
        with_exit = body.replace("s_branch .Louter", "s_cmp_lt_u32 s9, 100\ns_cbranch_scc1 .Louter")
        self.assertEqual([loop["depth"] for loop in self.loops(with_exit, "--arg=n=30")], [1, 2])

    def test_a_loops_time_includes_its_callees(self):
        second = "s_mov_b32 s8, 5\n" + repeated("s_call_b64 s[30:31], f").replace(".Lloop", ".Lsecond")
        for kind in (".type f,@function\n", ""):
            body = f"s_mov_b32 s8, 3\n{repeated('s_call_b64 s[30:31], f')}{second}s_endpgm\n{kind}f:\ns_sleep 10\ns_setpc_b64 s[30:31]"
            first, later = (loop["cycles_per_iteration"] for loop in self.loops(body))
            self.assertTrue(640 < first < 750, first)
            self.assertAlmostEqual(first, later, delta=5)


class OccupancyTest(SimulateTest):
    def occupancy(self, *options, **resources):
        found = self.simulate(kernel("", **resources), *options)["occupancy"]
        return found["workgroups"], found["limit"]

    def test_dynamic_lds_adds_to_the_static(self):
        self.assertEqual(self.occupancy("--lds=16384", lds=16384), (2, "its LDS"))

    def test_lds_is_handed_out_in_each_gpus_steps(self):
        self.assertEqual(self.occupancy(gpu="gfx950", lds=32768)[0], 163840 // 33280)
        self.assertEqual(self.occupancy(gpu="gfx1030", threads=32, lds=2560)[0], 131072 // 3072)
        self.assertEqual(self.occupancy(gpu="gfx1250", threads=32, lds=9216)[0], 327680 // 10240)

    def test_register_files(self):
        self.assertEqual(self.occupancy(gpu="gfx12-generic", threads=32, vgprs=96), self.occupancy(gpu="gfx1201", threads=32, vgprs=96))
        self.assertEqual(self.occupancy(gpu="gfx700", threads=64, vgprs=4, sgprs=90), (4 * (512 // (96 + 16)), "its SGPRs"))

    def test_sgprs_come_in_blocks_and_the_trap_handler_takes_one(self):
        # Six more are reserved for VCC and the like.
        for gpu, sgprs, waves in (("gfx942", 74, 8), ("gfx942", 75, 7), ("gfx942", 91, 6), ("gfx906", 58, 10), ("gfx906", 59, 8)):
            self.assertEqual(self.occupancy(gpu=gpu, threads=64, vgprs=32 if gpu == "gfx942" else 4, sgprs=sgprs)[0], 4 * waves)

    def test_a_compute_unit_has_16_barriers(self):
        self.assertEqual(self.occupancy(gpu="gfx906", threads=128, vgprs=4), (16, "the unit's barriers"))
        self.assertEqual(self.occupancy(gpu="gfx906", threads=64, vgprs=4), (40, "the wave slots"))

    def test_the_workgroup_size_is_named_when_it_is_the_limit(self):
        self.assertEqual(self.occupancy(threads=768), (2, "its workgroup size"))
        self.assertEqual(self.occupancy(threads=512), (4, "the wave slots"))


class LaunchTest(SimulateTest):
    def launch(self, text, grid, *options):
        return self.simulate(text, "--device=mi300x", f"--grid={grid}", *options)

    def test_a_matrix_loop_runs_at_the_data_sheets_rate(self):
        report = self.launch(MULTIPLY, 304 * 50, "--arg=n=500", "--clock=2100")
        self.assertAlmostEqual(report["launch"]["flops"] / (304 * 50 * 4 * 500 * 8 * 2 * 16 ** 3), 1)
        self.assertTrue(0.75 * 1307 < report["launch"]["tflops"] <= 1307, report["launch"])
        self.assertIn("matrix pipe", report["bottleneck"])

    def test_the_clock_is_the_given_one_or_falls_with_matrix_work(self):
        free, fast, slow = (self.launch(MULTIPLY, 3040, "--arg=n=500", *clock) for clock in ([], ["--clock=2000"], ["--clock=1000"]))
        self.assertLess(free["launch"]["clock_mhz"], 1800)
        self.assertAlmostEqual(slow["microseconds"] / fast["microseconds"], 2, delta=0.05)

    def test_one_workgroup_more_costs_a_round(self):
        full, over, two = (self.launch(MULTIPLY, grid, "--arg=n=500") for grid in (304, 305, 608))
        self.assertAlmostEqual(over["launch"]["cycles"] / full["launch"]["cycles"], 2, delta=0.05)
        self.assertAlmostEqual(over["launch"]["cycles"] / two["launch"]["cycles"], 1, delta=0.01)
        self.assertIn("last of 2 rounds", over["bottleneck"])

    def test_sampled_launches_agree_with_one_that_is_run_whole(self):
        def cycles_each(rounds, trips):
            report = self.launch(MULTIPLY, 304 * rounds, f"--arg=n={trips}")
            self.assertEqual(report["launch"]["sampled"] == 1, rounds * trips <= 10000)
            self.assertLessEqual(report["instructions"], 2_000_000)
            return report["launch"]["cycles"] / rounds / trips
        whole = cycles_each(5, 2000)
        self.assertAlmostEqual(cycles_each(5000, 2000) / whole, 1, delta=0.01)
        self.assertAlmostEqual(cycles_each(3, 200000) / whole, 1, delta=0.01)

    def test_a_stream_is_bound_by_dram_and_a_shared_one_is_not(self):
        own, shared = (self.launch(copy(row), "304,16", "--arg=n=32") for row in ("s2", "s3"))
        apart = self.launch(copy(), 304 * 16, "--arg=n=32")
        rate = apart["launch"]["bytes_per_second"]["dram"]
        self.assertAlmostEqual(rate * apart["microseconds"] / 1e6 / (304 * 16 * 32 * 4096), 1, delta=0.02)
        self.assertTrue(3.3e12 < rate < 4e12, rate)
        self.assertIn("dram pipe", apart["bottleneck"])
        for reused in (own, shared):
            self.assertLess(reused["microseconds"], apart["microseconds"] / 2)

    def test_workgroups_of_different_lengths(self):
        def time(first, grid, trips):
            body = f"{ARGUMENTS}{first}\ns_cbranch_scc1 .Lend\n{repeated(MFMA)}.Lend:"
            return self.launch(kernel(body, lds=40000), grid, f"--arg=n={trips}", "--clock=2000")["microseconds"]
        for trips in (2000, 200000):
            whole = time("s_cmp_eq_u32 0, 1", 3040, trips)
            for first, grid, share in (("s_cmp_ge_u32 s2, 3040", 6000, 1), ("s_bitcmp1_b32 s2, 0", 6080, 1),
                                       ("s_cmp_lg_u32 s2, 3039", 3040, 0.1)):
                self.assertAlmostEqual(time(first, grid, trips) / whole / share, 1, delta=0.25, msg=(first, trips))
        rising = time("s_add_u32 s9, s2, 1\ns_mul_i32 s8, s8, s9\ns_cmp_eq_u32 0, 1", 304, 20)
        self.assertAlmostEqual(rising / time("s_cmp_eq_u32 0, 1", 1, 20 * 304), 1, delta=0.05)

    def test_a_comparison_goes_by_time_and_not_by_cycles(self):
        self.write("matrix.s", MULTIPLY)
        self.write("nops.s", kernel(ARGUMENTS + repeated(".rept 8\ns_nop 3\n.endr\ns_nop 2"), lds=40000))
        options = ["--grid=304", "--arg=n=5000", "--max-slowdown=1"]
        change = self.json(0, "simulate", "matrix.s", "--compare=nops.s", *options)["comparisons"][0]
        self.assertGreater(change["cycles"]["after"], 1.01 * change["cycles"]["before"])
        self.assertIn("microseconds", self.run_tool(1, "simulate", "nops.s", "--compare=matrix.s", *options).stderr)

    def test_without_a_descriptor_workgroups_share_nothing(self):
        bare = f"{target('gfx942')}k:\nv_lshlrev_b32 v1, 4, v0\nglobal_load_dwordx4 v[4:7], v1, s[4:5]\ns_endpgm\n"
        rates = self.launch(bare, 65536, "--workgroup-size=256")["launch"]["bytes_per_second"]
        self.assertEqual(rates["l2"], rates["l0"])

    def test_a_small_grid_says_that_units_are_idle(self):
        self.assertIn("Only 8 of 304 units", self.launch(MULTIPLY, 8, "--arg=n=500")["bottleneck"])

    def test_a_limit_applies_to_the_whole_launch(self):
        run = self.run_tool(1, "simulate", self.write("k.s", MULTIPLY), "--grid=304000", "--arg=n=100", "--max-cycles=1000000")
        self.assertIn("more than --max-cycles", run.stderr)
        self.assertIn("the device is mi300x", run.stdout)

    def test_a_launch_that_never_ends_is_stopped(self):
        report = self.json(1, "simulate", self.write("k.s", kernel(".L: s_branch .L")), "--grid=9999", "--max-instructions=5000")
        self.assertIn("limit of 5000", report["kernels"][0]["stopped"])

    def test_what_cannot_be_launched_is_an_error(self):
        for text, options, message in (
                (MULTIPLY, ["--device=mi300x", "--lds=30000"], "does not fit mi300x: it needs 70000 bytes of LDS"),
                (kernel("", threads=1024, vgprs=256), ["--grid=1"], "its VGPRs leave no room"),
                (MULTIPLY, ["--device=rx7900xtx"], "does not run on rx7900xtx"), (MULTIPLY, ["--device=h100"], "no device is named"),
                (kernel("", gpu="gfx900"), ["--grid=1"], "none is known for gfx900"), (MULTIPLY, ["--grid=0"], "is not a grid"),
                (MULTIPLY, ["--grid=99999,99999"], "is not a grid")):
            self.assertIn(message, self.run_tool(2, "simulate", self.write("k.s", text), *options).stderr)

    def test_every_device_times_text_that_names_no_gpu(self):
        devices = [row.split()[0] for row in self.run_tool(0, "devices").stdout.splitlines()[1:]]
        self.assertLessEqual({"mi210", "mi300x", "mi355x", "rx7900xtx", "rx9070xt"}, set(devices))
        for device in devices:
            self.assertGreater(self.simulate("k: v_add_f32 v1, v0, v0\ns_endpgm\n", f"--device={device}", "--grid=5000")["microseconds"], 1)


class RareWorkgroupTest(SimulateTest):
    def microseconds(self, choice, grid):
        """`choice` sets SCC in the workgroups that are long."""
        text = (ROOT / "tests/proofs/one-long-workgroup.s").read_text().replace("s10, 2000", "s10, 200")
        text = text.replace("s_and_b32 s10, s2, 63\ns_cmp_eq_u32 s10, 5", choice)
        text = text.replace(".end_amdhsa_kernel", ".amdhsa_system_sgpr_workgroup_id_y 1\n.end_amdhsa_kernel")
        return self.simulate(text, f"--grid={grid}", "--arg=n=700001")["microseconds"]

    def test_a_launch_lasts_as_long_as_its_longest_workgroup(self):
        alone = self.microseconds("s_cmp_eq_u32 s2, 5", 6)
        for choice, grid in (("s_and_b32 s10, s2, 63\ns_cmp_eq_u32 s10, 5", 4096), ("s_cmp_eq_u32 s2, 54321", 60000),
                             ("s_xor_b32 s10, s2, 777\ns_cmp_eq_u32 s10, 0", 1000), ("s_cmp_eq_u32 s3, 997", "64,1000"),
                             ("s_add_u32 s10, s2, 1\ns_cmp_eq_u32 s10, s8", 800000)):
            with self.subTest(choice):
                self.assertTrue(0.9 * alone < self.microseconds(choice, grid) < 20 * alone)


if __name__ == "__main__":
    unittest.main()
