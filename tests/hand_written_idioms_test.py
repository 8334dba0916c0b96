"""Runs of what hand-written kernels use and compilers seldom do: transposing loads, VSKIP, and code for each wave."""
import unittest

import numpy as np

from black_box import BlackBoxTest
from matrix_kernel import kernel_text, pack, run_instructions


class TransposingLoadTest(BlackBoxTest):
    def check(self, gpu, name, bits, elements, source_lane):
        """Each lane addresses one row. `source_lane` says whose row an element of a lane's result is from."""
        lanes = 64 if gpu == "gfx950" else 32
        rows = np.random.default_rng(1).integers(1 << bits, size=(elements, lanes))
        words = pack(rows, bits)
        if name.startswith("global"):
            stored = np.ascontiguousarray(words.T).reshape(words.shape)
            statement = f"v_mul_u32_u24 v2, {len(words)}, v0\n{name} {{c}}, v2, s[4:5]\ns_wait_loadcnt 0"
        else:
            stored, wait = words, "s_waitcnt lgkmcnt(0)" if gpu == "gfx950" else "s_wait_dscnt 0"
            statement = f"v_lshlrev_b32 v2, 2, v0\nds_write_b{32 * len(words)} v2, {{a}}\n{name} {{c}}, v2\n{wait}"
        result, = run_instructions(self, gpu, lanes, [(statement, {"a": stored, "c": np.zeros_like(words)})])
        element, lane = np.ogrid[:elements, :lanes]
        np.testing.assert_array_equal(result, pack(rows[lane % elements, source_lane(lane, element)], bits), name)

    def test_gfx950(self):
        self.check("gfx950", "ds_read_b64_tr_b16", 16, 4, lambda lane, element: lane & 48 | element << 2 | lane >> 2 & 3)
        self.check("gfx950", "ds_read_b64_tr_b8", 8, 8, lambda lane, element: lane & 48 | element << 1 | lane >> 3 & 1)
        self.check("gfx950", "ds_read_b64_tr_b4", 4, 16, lambda lane, element: lane & 48 | element)

    def test_gfx1250(self):
        self.check("gfx1250", "ds_load_tr16_b128", 16, 8, lambda lane, element: lane & 24 | element)
        self.check("gfx1250", "ds_load_tr8_b64", 8, 8, lambda lane, element: lane & 16 | element >> 2 << 3 | lane >> 1 & 4 | element & 3)
        self.check("gfx1250", "ds_load_tr6_b96", 6, 16, lambda lane, element: element >> 2 << 3 | lane >> 2 & 4 | element & 3)
        self.check("gfx1250", "ds_load_tr4_b64", 4, 16, lambda lane, element: element >> 3 << 4 | lane >> 1 & 8 | element & 7)

    def test_global_memory(self):
        self.check("gfx1200", "global_load_tr_b128", 16, 8, lambda lane, element: lane & 24 | element)
        self.check("gfx1200", "global_load_tr_b64", 8, 8, lambda lane, element: lane & 24 | element)


class WaveControlTest(BlackBoxTest):
    def run_body(self, status, threads, body):
        """Gives what the kernel stores, one word for each thread, and the rules of its findings."""
        self.write("k.s", kernel_text("gfx942", 64, [body]))
        report = self.json(status, "run", "k.s", "--grid", "1", "--workgroup-size", str(threads), "--buffer", f"0=zeros:{4 * threads}",
                           "--save", "0=out.bin")
        return np.fromfile(self.folder / "out.bin", np.uint32), {finding["rule"] for finding in report["files"][0]["findings"]}

    def test_vskip_skips_vector_instructions_alone(self):
        stored, _ = self.run_body(0, 64, """
            v_mov_b32 v1, 1
            s_mov_b32 s8, 4
            s_mov_b32 s9, 2
            s_setvskip s8, s9
            v_mov_b32 v1, 100
            s_mov_b32 s9, 20
            s_setvskip s8, 1
            v_add_u32 v1, s9, v1
            global_store_dword v0, v1, s[4:5]
            s_setvskip 1, 0
            global_store_dword v0, v0, s[4:5]""")
        np.testing.assert_array_equal(stored, 21)

    def test_skipped_store_is_not_counted(self):
        body = """
            global_load_dword v1, v0, s[4:5]
            s_setvskip {}, 0
            global_store_dword v0, v0, s[4:5]
            s_setvskip 0, 0
            s_waitcnt vmcnt(1)
            global_store_dword v0, v1, s[4:5]"""
        self.assertEqual(self.run_body(0, 64, body.format(0))[1], set())
        self.assertEqual(self.run_body(1, 64, body.format(1))[1], {"missing-wait"})

    def test_plain_schedule_keeps_copies_of_the_code_in_step(self):
        copy = """
            ds_write_b32 v0, v0
            s_waitcnt lgkmcnt(0)
            s_barrier
            ds_read_b32 v1, v2
            ds_write_b32 v0, v3
            s_waitcnt lgkmcnt(0)
            global_store_dword v0, v1, s[4:5]
            s_endpgm"""
        stored, rules = self.run_body(1, 128, f"""
            v_xor_b32 v2, 256, v0
            v_mov_b32 v3, -1
            v_cmp_gt_u32 vcc, v0, v2
            s_cbranch_vccnz .Lsecond
            {copy}
            .Lsecond:
            {copy}""")
        np.testing.assert_array_equal(stored, 4 * np.arange(128) ^ 256)
        self.assertEqual(rules, {"lds-race"})


if __name__ == "__main__":
    unittest.main()
