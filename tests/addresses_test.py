"""What simulate makes of the lanes' addresses: bank conflicts, coalescing and cache hits."""
import unittest

from black_box import BlackBoxTest, target
from launched_kernel import ARGUMENTS, kernel, line_with, repeated

READS = {4: "ds_read_b32 v4, v1", 8: "ds_read_b64 v[4:5], v1", 12: "ds_read_b96 v[4:6], v1", 16: "ds_read_b128 v[4:7], v1"}


class AddressTest(BlackBoxTest):
    def simulate(self, text, *options):
        return self.json(0, "simulate", self.write("k.s", text), "--waves=1", "--simds=1", *options)["kernels"][0]


class BankTest(AddressTest):
    def conflicts(self, gpu, address, access, *options):
        report = self.simulate(f"{target(gpu)}k:\n{address}\n{access}\ns_waitcnt lgkmcnt(0)\ns_endpgm\n", *options)
        return line_with(report, "ds_")["bank_conflict_cycles"]

    def strided(self, gpu, stride, access, *options):
        return self.conflicts(gpu, f"v_mul_u32_u24 v1, {stride}, v0", access, *options)

    def test_the_counts_that_amd_shark_ai_measured_on_an_mi300x(self):
        measured = {4: {8: 2, 16: 6, 32: 14, 64: 30, 128: 62}, 8: {8: 0, 16: 4, 32: 12, 64: 28, 128: 60},
                    16: {16: 0, 32: 8, 64: 24, 128: 56}}
        for width, counts in measured.items():
            self.assertEqual({stride: self.strided("gfx942", stride, READS[width]) for stride in counts}, counts, width)

    def test_n_threads_in_one_bank_of_an_mi200_have_one_conflict_fewer(self):
        for threads in (1, 2, 7, 20):
            self.assertEqual(self.strided("gfx90a", 128, READS[4], f"--workgroup-size={threads}"), threads - 1)

    def test_lanes_conflict_only_with_those_of_their_phase(self):
        cases = (("gfx942", 16, [1, 2, 3, 20, 21, 22, 23]), ("gfx1100", 16, [1, 2, 3, 20, 21, 22, 23]),
                 ("gfx950", 16, [1, 2, 3, *range(12, 16), *range(20, 28)]), ("gfx950", 12, [1, 2, 3, 20, 21, 22, 23]),
                 ("gfx1201", 16, list(range(1, 8))), ("gfx942", 8, list(range(1, 16))), ("gfx950", 8, list(range(1, 32))))
        for gpu, width, partners in cases:
            def two_lanes(other):
                mask = f"s_mov_b32 exec_lo, {1 | 1 << other}" + ("\ns_mov_b32 exec_hi, 0" if gpu.startswith("gfx9") else "")
                return self.conflicts(gpu, "v_lshlrev_b32 v1, 8, v0\n" + mask, READS[width])
            self.assertEqual([other for other in range(1, 32) if two_lanes(other)], partners, (gpu, width))

    def test_one_address_is_broadcast(self):
        self.assertEqual(self.strided("gfx942", 0, READS[4]), 0)

    def test_an_offset_that_is_not_known_changes_nothing(self):
        self.assertEqual(self.conflicts("gfx942", "v_lshl_add_u32 v1, v0, 7, s9", READS[4]), 62)

    def test_an_annotation_overrides_the_addresses(self):
        self.assertEqual(self.strided("gfx942", 128, READS[4] + " ; wavecnt: conflicts=1"), 0)
        self.assertEqual(self.strided("gfx942", 4, READS[4] + " ; wavecnt: conflicts=4"), 6)

    def test_padding_speeds_up_a_transpose_and_the_report_names_the_line(self):
        def column(pitch):
            return kernel(f"v_mul_u32_u24 v1, {pitch}, v0\n.rept 64\n{READS[4]}\n.endr\ns_waitcnt lgkmcnt(0)", lds=40000)
        self.assertGreater(self.simulate(column(128))["cycles"], 5 * self.simulate(column(132))["cycles"])
        text = self.run_tool(0, "simulate", self.write("k.s", column(128))).stdout
        self.assertIn("line 9: 62 more each time  ds_read_b32", text)
        self.assertIn("lanes 0-31 share a bank, 128 bytes apart", text)

    def test_addresses_from_data_are_named_as_a_guess(self):
        report = self.simulate(kernel("ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\n" + READS[4]))
        self.assertTrue(any("no bank conflicts" in one and "(line 9)" in one for one in report["assumptions"]), report["assumptions"])

    def test_three_sources_in_one_vgpr_bank_are_slower_on_rdna(self):
        def cycles(step):
            body = "".join(f"v_fma_f32 v{100 + n % 16}, v{12 * (n % 7)}, v{12 * (n % 7) + step}, v{12 * (n % 7) + 2 * step}\n"
                           for n in range(400))
            return self.simulate(f"{target('gfx1100')}k:\n{body}s_endpgm\n")["cycles"]
        self.assertGreater(cycles(4), 2 * cycles(1))


class CacheTest(AddressTest):
    LOAD = "global_load_dword v2, v1, s[4:5]"

    def waited(self, between, load=LOAD, address="v_lshlrev_b32 v1, 2, v0"):
        """For the second of two like loads."""
        body = f"{ARGUMENTS}{address}\n{load}\ns_waitcnt vmcnt(0)\n{between}\ns_waitcnt vmcnt(0)\n{load}\ns_waitcnt vmcnt(0) expcnt(0)"
        return line_with(self.simulate(kernel(body)), "expcnt")["stall_cycles"]

    def test_an_invalidate_beyond_the_workgroup_empties_l0_and_leaves_l2(self):
        hit = self.waited("s_nop 0")
        own, device, system = (self.waited(f"buffer_inv {bits}") for bits in ("sc0", "sc1", "sc0 sc1"))
        self.assertEqual((own, system), (hit, device))
        self.assertTrue(hit + 50 < device < self.waited("v_add_u32 v1, 4096, v1") - 200, (hit, device))

    def test_another_line_misses(self):
        self.assertGreater(self.waited("v_add_u32 v1, 4096, v1"), 3 * self.waited("s_nop 0"))

    def test_reuse_shows_through_a_pointer_that_is_not_known(self):
        self.assertEqual(self.waited("s_nop 0", self.LOAD.replace("4:5", "20:21")), self.waited("s_nop 0"))

    def test_an_annotation_overrides_a_hit(self):
        self.assertGreater(self.waited("s_nop 0", self.LOAD + " ; wavecnt: hit=dram"), 3 * self.waited("s_nop 0"))

    def test_a_stride_costs_lines(self):
        def cycles(shift):
            step = f".rept 8\n{self.LOAD}\nv_add_u32 v1, {64 << shift}, v1\n.endr\ns_waitcnt vmcnt(8)"
            return self.simulate(kernel(f"{ARGUMENTS}v_lshlrev_b32 v1, {shift}, v0\n{repeated(step)}"), "--arg=n=32")["cycles"]
        self.assertGreater(cycles(8), 3 * cycles(2))

    def test_a_working_set_hits_only_if_it_fits(self):
        def second_pass(kibibytes):
            walk = f"v_lshlrev_b32 v1, 4, v0\n.rept {kibibytes}\nglobal_load_dwordx4 v[4:7], v1, s[4:5]\nv_add_u32 v1, 1024, v1\n" \
                   "s_waitcnt vmcnt(0)\n.endr"
            once, twice = (self.simulate(kernel(ARGUMENTS + repeated(walk)), f"--arg=n={n}")["cycles"] for n in (1, 2))
            return (twice - once) / kibibytes
        times = [second_pass(size) for size in (16, 80, 500, 3000)]
        self.assertTrue(all(1.3 * near < far for near, far in zip(times, times[1:])), times)

    def test_scratch_is_followed_through_its_register(self):
        def cycles(step):
            body = f"scratch_load_dword v2, off, s9\ns_add_u32 s9, s9, {step}\ns_waitcnt vmcnt(0)"
            return self.simulate(kernel(f"{ARGUMENTS}s_mov_b32 s9, 0\n{repeated(body)}"), "--arg=n=50")["cycles"]
        self.assertGreater(cycles(4), 3 * cycles(0))

    def test_stores_back_up(self):
        step = "global_store_dwordx4 v1, v[4:7], s[4:5]\nv_add_u32 v1, 4096, v1"
        report = self.json(0, "simulate", self.write("k.s", kernel(f"{ARGUMENTS}v_lshlrev_b32 v1, 4, v0\n{repeated(step)}")), "--arg=n=200")
        self.assertGreater(report["kernels"][0]["stalls"]["memory-busy"], report["kernels"][0]["wave_cycles"] / 2)


if __name__ == "__main__":
    unittest.main()
