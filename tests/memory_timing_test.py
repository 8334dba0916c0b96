"""Where simulate takes a launch's lines to be, and how fast it takes each level to be."""
import json
import unittest

from black_box import BlackBoxTest
from launched_kernel import ARGUMENTS, kernel, line_with, repeated

ROW = 4096
OWN_ROWS = f"{ARGUMENTS}s_mul_i32 s9, s2, s8\nv_lshlrev_b32 v1, 4, v0\nv_lshl_add_u32 v1, s9, 12, v1\n"
NEXT_ROW = f"v_add_u32 v1, {ROW}, v1\n"
LOAD = "global_load_dwordx4 v[4:7], v1, s[4:5]\n"
STORE = "global_store_dwordx4 v1, v[4:7], s[6:7]\n"
# Each workgroup reads or writes n rows of its own.
READS = kernel(OWN_ROWS + repeated(f"{LOAD}{NEXT_ROW}s_waitcnt vmcnt(0)"))
WRITES = kernel(OWN_ROWS + repeated(STORE + NEXT_ROW))


class MemoryTest(BlackBoxTest):
    def simulate(self, text, *options):
        return self.json(0, "simulate", self.write("k.s", text), *options)["kernels"][0]

    def launch(self, text, grid, rows, *options):
        return self.simulate(text, f"--grid={grid}", f"--arg=n={rows}", *options)

    def megabytes(self, report, level):
        return report["launch"]["bytes_per_second"].get(level, 0) * report["microseconds"] / 1e12

    def iteration(self, *arguments):
        return self.launch(*arguments)["loops"][0]["cycles_per_iteration"]

    def model(self, **parameters):
        return "--model={}".format(self.write("m.json", json.dumps({"format_version": 1, "parameters": parameters})))


class UnalignedLdsTest(MemoryTest):
    def reads(self, opcode, step, offset=0, gpu="gfx90a"):
        body = repeated(f"{opcode} offset:{offset}\n" * 4 + "s_waitcnt lgkmcnt(0)")
        return self.launch(kernel(f"{ARGUMENTS}v_mul_u32_u24 v1, {step}, v0\n{body}", gpu=gpu, lds=16384), 440, 100)

    def test_a_wide_access_that_is_not_aligned_takes_a_cycle_for_each_lane(self):
        for opcode, size in (("ds_read_b64 v[4:5], v1", 8), ("ds_read_b128 v[4:7], v1", 16), ("ds_write_b96 v1, v[4:6]", 16)):
            aligned = self.reads(opcode, size)
            self.assertNotIn("alignment", [advice["kind"] for advice in aligned["advice"]])
            for unaligned in (self.reads(opcode, size, size // 2), self.reads(opcode, size + 4)):
                self.assertAlmostEqual(unaligned["cycles"] / (unaligned["waves"] * 400 * 64), 1, delta=0.02)
                self.assertEqual(unaligned["advice"][0]["kind"], "alignment")
            gain = self.reads(opcode, size, size // 2)["advice"][0]["gain_percent"]
            self.assertAlmostEqual(gain, 100 * (1 - aligned["microseconds"] / unaligned["microseconds"]), delta=2)

    def test_a_dword_needs_no_more_than_its_own_alignment(self):
        self.assertEqual(self.reads("ds_read_b32 v4, v1", 4, 4)["cycles"], self.reads("ds_read_b32 v4, v1", 4)["cycles"])


class WarmTest(MemoryTest):
    def test_lines_come_from_the_nearest_cache_that_holds_them_all(self):
        for rows, past_l2, from_dram, words in ((16, 0, 0, "L2 still"), (128, 1, 0, "MALL still"), (512, 1, 1, "no cache")):
            report = self.launch(READS, 304, rows, "--warm")
            size = 304 * rows * ROW / 1e6
            self.assertAlmostEqual(self.megabytes(report, "mall") / size, past_l2, delta=0.02)
            self.assertAlmostEqual(self.megabytes(report, "dram") / size, from_dram, delta=0.02)
            self.assertIn(words, " ".join(report["assumptions"]))
        self.assertLess(self.iteration(READS, 304, 16, "--warm"), self.iteration(READS, 304, 16) / 2)

    def test_stores_take_room_too(self):
        copy = kernel(OWN_ROWS + repeated(f"{LOAD}s_waitcnt vmcnt(0)\n{STORE}{NEXT_ROW}"))
        self.assertIn("MALL still", " ".join(self.launch(copy, 304, 16, "--warm")["assumptions"]))

    def test_one_workgroup_has_one_dies_l2(self):
        self.assertIn("MALL still", " ".join(self.launch(READS, 1, 2048, "--warm")["assumptions"]))

    def test_rows_that_neighbours_share_count_once(self):
        stencil = READS.replace("s_mul_i32 s9, s2, s8", "s_mov_b32 s9, s2")
        self.assertIn("about 164.0 MB", " ".join(self.launch(stencil, 40000, 40, "--warm")["assumptions"]))

    def test_scalar_loads_are_warm_but_for_the_arguments(self):
        text = kernel(f"{ARGUMENTS}s_load_dword s9, s[4:5], 0\ns_waitcnt lgkmcnt(0) expcnt(0)", threads=64)
        cold, warm = (self.launch(text, 1, 1, *more) for more in ([], ["--warm"]))
        self.assertLess(line_with(warm, "expcnt")["stall_cycles"], line_with(cold, "expcnt")["stall_cycles"] / 2)
        self.assertEqual(line_with(warm, "lgkmcnt")["stall_cycles"], line_with(cold, "lgkmcnt")["stall_cycles"])

    def test_without_a_grid_all_is_taken_to_be_in_l2(self):
        cold, warm = (self.simulate(READS, "--arg=n=16", "--waves=1", *more) for more in ([], ["--warm"]))
        self.assertLess(warm["cycles"], cold["cycles"] / 2)
        self.assertIn("give --grid", " ".join(one for one in warm["assumptions"] if "is in L2" in one))

    def test_a_launches_file_and_diff_take_it(self):
        wanted = self.launch(READS, 304, 16, "--warm")["microseconds"]
        entry = {"kernel": "k", "grid": 304, "args": {"n": 16}, "warm": True}
        launches = self.write("l.json", json.dumps({"version": 1, "launches": [entry]}))
        self.assertEqual(self.simulate(READS, f"--launches={launches}")["microseconds"], wanted)
        text = self.run_tool(0, "diff", "k.s", "k.s", "--grid=304", "--arg=n=16", "--warm", "--no-results", "--format=json").stdout
        self.assertIn(str(wanted), text)


class StoreTest(MemoryTest):
    def test_each_cache_keeps_stores_until_it_is_full(self):
        few, more, many = (self.launch(WRITES, 304, rows) for rows in (16, 128, 1024))
        self.assertEqual((self.megabytes(few, "mall"), self.megabytes(more, "dram")), (0, 0))
        self.assertAlmostEqual(self.megabytes(more, "mall"), 304 * 128 * ROW / 1e6 - 33.6, delta=3)
        self.assertAlmostEqual(self.megabytes(many, "dram"), 304 * 1024 * ROW / 1e6 - 33.6 - 268.4, delta=10)

    def test_a_launch_ends_when_l2_has_written_them_out(self):
        reads, writes = (self.launch(text, 304, 16) for text in (READS, WRITES))
        around = [2100 * report["microseconds"] - report["launch"]["cycles"] for report in (reads, writes)]
        self.assertAlmostEqual(around[1] - around[0], 38 * 16 * ROW / 768, delta=25)

    def test_a_wave_takes_over_the_scratch_of_the_last(self):
        spills = "".join(f"scratch_store_dwordx4 off, v[4:7], off offset:{16 * at}\n" for at in range(8))
        text = kernel(spills, lds=40000, fields=".amdhsa_private_segment_fixed_size 128\n.amdhsa_enable_private_segment 1")
        report = self.launch(text, 304 * 20, 1)
        self.assertGreater(self.megabytes(report, "l2"), 190)
        self.assertEqual(self.megabytes(report, "dram"), 0)


class SpeedTest(MemoryTest):
    def test_dram_answers_sooner_in_an_idle_gpu(self):
        def slowdown(grid, **latencies):
            return self.iteration(READS, grid, 64, self.model(**latencies)) - self.iteration(READS, grid, 64)
        latencies = {"dram_idle_latency": 886, "dram_latency": 1286}
        self.assertLess(slowdown(1, **latencies), 10)
        self.assertGreater(slowdown(304, **latencies), 150)
        # An older file has one latency for both.
        self.assertAlmostEqual(slowdown(1, dram_latency=1286), 400, delta=10)

    def test_dram_keeps_its_speed_at_a_slower_clock(self):
        fast, slow = (self.iteration(READS, 1, 64, f"--clock={clock}") for clock in (2100, 1050))
        self.assertAlmostEqual(fast - slow, (886 - 213) / 2, delta=10)

    def test_fewer_units_on_a_die_each_get_more_of_its_l2(self):
        text = kernel(OWN_ROWS + repeated(f"{LOAD}{NEXT_ROW}s_waitcnt vmcnt(8)").replace("s[4:5]", "s[4:5] ; wavecnt: hit=l2"))
        full, sparse = (self.iteration(text, units, 256, f"--device={device}") for device, units in (("mi300x", 304), ("mi308x", 80)))
        self.assertAlmostEqual(full / sparse, 38 / 20, delta=0.1)

    def test_neighbouring_lanes_take_longer_where_they_cross_a_line(self):
        def cycles(offset):
            loads = f".rept 8\nglobal_load_dwordx4 v[4:7], v1, s[4:5] offset:{offset}\n.endr\ns_waitcnt vmcnt(8)"
            return self.iteration(kernel(f"{ARGUMENTS}v_lshlrev_b32 v1, 4, v0\n{repeated(loads)}", "gfx90a"), 1, 200)
        self.assertGreater(cycles(4) / cycles(0), 1.5)


class LoadedIndexTest(MemoryTest):
    def through_table(self, entry):
        """Each workgroup reads the n rows that an entry of the table b names."""
        index = f"s_lshl_b32 s10, {entry}, 2\ns_load_dword s10, s[6:7], s10\ns_waitcnt lgkmcnt(0)\ns_mul_i32 s9, s10, s8\n" \
                "s_lshl_b32 s9, s9, 12\ns_add_u32 s4, s4, s9\ns_addc_u32 s5, s5, 0\nv_lshlrev_b32 v1, 4, v0\n"
        return self.launch(kernel(ARGUMENTS + index + repeated(f"{LOAD}{NEXT_ROW}s_waitcnt vmcnt(0)")), "76,4", 32)

    def test_workgroups_share_lines_if_they_load_one_index(self):
        for entry, entries in (("s2", 76), ("s3", 4)):
            report = self.through_table(entry)
            self.assertAlmostEqual(self.megabytes(report, "dram") / (entries * 32 * ROW / 1e6), 1, delta=0.05)
            self.assertIn("loaded from different addresses differ", " ".join(report["assumptions"]))


if __name__ == "__main__":
    unittest.main()
