"""gfx1250's tensor data mover and cluster loads in a run. What they must move is worked out by slicing arrays."""
import unittest

import numpy
from black_box import BlackBoxTest
from kernel_text import kernel

SIZE = 4096  # Of the input, the output and LDS.
INPUT = numpy.random.default_rng(1).integers(1, 255, SIZE, dtype=numpy.uint8)
SCHEDULES = ([], ["--worst-case"], ["--seed=1"], ["--seed=2"])

# s[4:5] is the input and s[6:7] the output. v1 is 16 times the thread's number.
PROLOGUE = "s_load_b128 s[4:7], s[0:1], 0\nv_lshlrev_b32 v1, 4, v0\ns_wait_kmcnt 0\n"
GROUPS = "s[8:11], s[12:19], s[20:23], s[24:27]\n"
LOAD, STORE = "tensor_load_to_lds " + GROUPS, "tensor_store_from_lds " + GROUPS
WAIT = "s_wait_tensorcnt 0\n"
READ = "ds_load_b128 v[4:7], v1\n"
KEEP = "s_wait_dscnt 0\nglobal_store_b128 v1, v[4:7], s[6:7]\n"
WRITE = "ds_store_b128 v1, v[4:7]\n"
FETCH = "global_load_b128 v[4:7], v1, s[4:5]\ns_wait_loadcnt 0\n"
BARRIER = "s_barrier_signal -1\ns_barrier_wait -1\n"
FILL = "".join(f"v_mov_b32 v{reg}, -1\n" for reg in range(4, 8)) + \
    "".join(f"ds_store_b128 v1, v[4:7] offset:{offset}\n" for offset in range(0, SIZE, 512)) + "s_wait_dscnt 0\n"
DUMP = "".join(f"ds_load_b128 v[4:7], v1 offset:{offset}\ns_wait_dscnt 0\nglobal_store_b128 v1, v[4:7], s[6:7] offset:{offset}\n"
               for offset in range(0, SIZE, 512))


def describe(tile, extent=None, strides=(), size=1, lds=0, pointer=4, count=1, flags=0, rows=None, index_bits=16, steps=None):
    """Sets a descriptor. Dimensions run from the innermost. `steps` is a count of iterations, and their steps in LDS and memory."""
    t, e, s = ((list(values) + [0] * 5)[:5] for values in (tile, extent or tile, strides))
    if steps:
        t[3], e[3], s[2], flags = steps[0] - 1, steps[1], steps[2], flags | 1 << 19
    first = count | lds << 32 | (1 << 31 | (index_bits == 32) << 30 if rows else 0)
    second = flags | (size.bit_length() - 1) << 16 | e[0] << 48 | e[1] << 80 | t[0] << 112 | t[1] << 128 | t[2] << 144 | \
        s[0] << 160 | s[1] << 208
    rest = sum(row << index_bits * place for place, row in enumerate(rows)) if rows else \
        e[2] | e[3] << 32 | s[2] << 64 | t[3] << 112 | s[3] << 128 | e[4] << 176 | t[4] << 208
    bits = first | second << 128 | rest << 384
    return "".join(f"s_mov_b32 s{8 + word}, {bits >> 32 * word & 0xffffffff:#x}\n" for word in range(20)) + \
        f"s_mov_b32 s10, s{pointer}\ns_or_b32 s11, s{pointer + 1}, 0x80000000\n"


def padding(interval, amount):
    """In bytes."""
    return 1 << 20 | (interval.bit_length() - 4) << 22 | (amount // 4 - 1) << 25


def followed_by(array, filler):
    data = array.tobytes()
    return data + bytes([filler]) * (SIZE - len(data))


ROW = describe([512])
ROW_OUT = describe([512], pointer=6)
COPIED = followed_by(INPUT[:512], 0)


class RunTensorTest(BlackBoxTest):
    def emulate(self, body, *options, threads=32):
        """The findings, as rules with the text of their lines; and the output."""
        text = kernel("gfx1250", PROLOGUE + body, shape="none", fields=f".amdhsa_group_segment_fixed_size {SIZE}")
        self.write("k.s", text)
        self.write("in.bin", INPUT.tobytes())
        report = self.json((0, 1, 3), "run", "k.s", f"--workgroup-size={threads}", "--buffer=0=in.bin", f"--buffer=8=zeros:{SIZE}",
                           "--save=8=out.bin", *options)
        self.found = report["files"][0]["findings"]
        saved = self.folder / "out.bin"
        return [(finding["rule"], text.splitlines()[finding["line"] - 1] + "\n") for finding in self.found], \
            saved.read_bytes() if saved.exists() else None

    def assert_clean(self, body, expected, **settings):
        for schedule in SCHEDULES:
            self.assertEqual(self.emulate(body, *schedule, **settings), ([], expected), schedule)

    def assert_loads(self, descriptor, expected):
        self.assert_clean(FILL + descriptor + LOAD + WAIT + DUMP, followed_by(expected, 255))

    def assert_finds(self, body, rule, line, message, *options):
        self.assertEqual(self.emulate(body, *options)[0], [(rule, line)])
        self.assertIn(message, self.found[0]["message"])

    def assert_bites(self, body, line, message, expected):
        """The plain schedule gives what was meant, and the worst gives something else."""
        self.assertEqual(self.emulate(body), ([("lds-race", line)], expected))
        self.assertIn(message, self.found[0]["message"])
        self.assertNotEqual(self.emulate(body, "--worst-case")[1], expected)

    def test_a_load_packs_a_tile_of_each_rank_and_element_size(self):
        for size, shape, tile in ((1, [4096], [1501]), (2, [64, 32], [24, 30]), (4, [16, 8, 8], [5, 3, 7]),
                                  (8, [8, 4, 4, 4], [6, 3, 2, 4]), (1, [16, 4, 4, 4, 4], [3, 2, 4, 3, 2])):
            with self.subTest(tile=tile):
                tensor = INPUT.view(f"u{size}").reshape(shape[::-1])
                strides = numpy.cumprod(shape).tolist()[:-1]
                self.assert_loads(describe(tile, shape, strides, size), tensor[tuple(slice(side) for side in tile[::-1])])

    def test_a_load_gives_zeros_past_each_bound(self):
        tensor = INPUT.view("u2").reshape(4, 4, 4, 4, 8)[:2, :3, :1, :2, :5]
        self.assert_loads(describe([8, 3, 2, 4, 3], [5, 2, 1, 3, 2], [8, 32, 128, 512], 2),
                          numpy.pad(tensor, [(0, 1), (0, 1), (0, 1), (0, 1), (0, 3)]))
        self.assert_loads(describe([16, 4], [16, 0], [1 << 40]), numpy.zeros(64, "u1"))

    def test_padding_leaves_gaps_in_a_load_and_none_in_a_store(self):
        packed = INPUT.reshape(-1, 64)[:8, :48].reshape(-1, 32)
        self.assert_loads(describe([48, 8], strides=[64], lds=20, flags=padding(32, 12)),
                          numpy.pad(numpy.pad(packed, [(0, 0), (0, 12)], constant_values=255).ravel(), (20, 0), constant_values=255))
        self.assert_clean(ROW + LOAD + describe([512], pointer=6, flags=padding(32, 12)) + STORE, COPIED)

    def test_a_store_drops_what_lies_past_the_bounds(self):
        expected = numpy.zeros((64, 32), "u2")
        expected[:5, :11] = INPUT.view("u2").reshape(-1, 16)[:5, :11]
        self.assert_clean(ROW + LOAD + describe([16, 99], [11, 5], [32], 2, pointer=6) + STORE, expected.tobytes())

    def test_rows_are_gathered_and_scattered(self):
        tensor = INPUT.reshape(64, 64)
        for index_bits, rows in ((16, [9, 3, 60, 3, 0, 1, 2, 7, 8, 40, 41]), (32, [5, 63, 2, 8, 1, 30])):
            self.assert_loads(describe([32, len(rows) + 1], [64, 64], [64], rows=rows + [64], index_bits=index_bits),
                              numpy.pad(tensor[rows, :32], [(0, 1), (0, 0)]))
        expected = numpy.zeros_like(tensor)
        expected[[7, 2, 50]] = tensor[:3]
        self.assert_clean(ROW + LOAD + describe([64, 3], [64, 64], [64], pointer=6, rows=[7, 2, 50]) + STORE, expected.tobytes())

    def test_an_iteration_steps_through_both_memories(self):
        pairs = INPUT.view("u2").reshape(8, 8, 32)[:3, :2, :16].reshape(3, 32)
        self.assert_loads(describe([16, 2], [32, 24], [32], 2, steps=(4, 40, 256)),
                          numpy.pad(numpy.pad(pairs, [(0, 1), (0, 0)]), [(0, 0), (0, 8)], constant_values=0xffff))

    def test_exec_does_not_matter_and_two_groups_are_enough(self):
        self.assert_clean(ROW + "s_mov_b32 exec_lo, 0\ntensor_load_to_lds s[8:11], s[12:19]\ns_mov_b32 exec_lo, -1\n" + WAIT + READ + KEEP,
                          COPIED)

    def test_as_aiter_encodes_them(self):
        load, store = (f".long {word:#x}, 0, 0x7c7c0c08\n" for word in (0xd0310000, 0xd0314000))
        self.assert_clean(ROW + load + ROW_OUT + store, COPIED)

    def test_a_read_needs_a_wait_for_the_load(self):
        second = describe([512], lds=512) + LOAD
        for between in ("", "s_wait_asynccnt 0\ns_wait_loadcnt_dscnt 0\n", second + "s_wait_tensorcnt 2\n"):
            self.assert_bites(FILL + ROW + LOAD + between + READ + KEEP, READ, "its own tensor load there may be in flight", COPIED)
        self.assert_clean(ROW + LOAD + second + "s_wait_tensorcnt 1\n" + READ + KEEP, COPIED)

    def test_one_that_is_turned_off_still_counts(self):
        self.assert_clean(ROW + LOAD + describe([512], count=0, pointer=6) + LOAD + "s_wait_tensorcnt 1\n" + READ + KEEP, COPIED)

    def test_another_wave_needs_the_wait_before_the_barrier(self):
        first_wave = "v_readfirstlane_b32 s2, v0\ns_cmp_eq_u32 s2, 0\ns_cbranch_scc0 .Lskip\n" + describe([SIZE]) + LOAD + ".Lskip:\n"
        expected = followed_by(INPUT[:1024], 0)
        self.assert_clean(first_wave + WAIT + BARRIER + READ + KEEP, expected, threads=64)
        found, worst = self.emulate(first_wave + BARRIER + WAIT + READ + KEEP, "--worst-case", threads=64)
        self.assertEqual(found, [("lds-race", READ)])
        self.assertNotEqual(worst, expected)

    def test_a_store_needs_a_wait_on_each_side(self):
        written, overwrite = FILL + FETCH + WRITE, "ds_store_b32 v1, v0\n"
        self.assert_clean(written + "s_wait_dscnt 0\n" + ROW_OUT + STORE + WAIT + overwrite, COPIED)
        self.assert_bites(written + ROW_OUT + STORE, STORE, "its own write there may be in flight", COPIED)
        self.assert_bites(written + "s_wait_dscnt 0\n" + ROW_OUT + STORE + overwrite, overwrite, "its own tensor store there", COPIED)

    def test_bounds_and_unset_values_are_checked(self):
        self.assert_finds(describe([512], lds=SIZE - 256) + LOAD, "lds-bounds", LOAD, f"wave 0 writes LDS at byte {SIZE}")
        self.assert_finds(describe([16, 2], strides=[SIZE]) + LOAD, "out-of-bounds", LOAD, f"wave 0 reads 16 bytes at offset {SIZE}")
        self.assert_finds(ROW + LOAD + describe([16, 2], strides=[SIZE], pointer=6) + STORE, "out-of-bounds", STORE, "wave 0 writes")
        self.assert_finds(ROW + LOAD + describe([516], pointer=6) + STORE, "unset-lds", STORE, "0x200")
        self.assert_finds(ROW.replace("s_mov_b32 s9, 0x0\n", "") + LOAD, "unset-register", LOAD, "s9")
        self.assert_clean(ROW.replace("s_mov_b32 s19, 0x0\n", "") + LOAD + WAIT + READ + KEEP, COPIED)

    def test_what_cannot_be_run_stops_the_run(self):
        for descriptor, message in ((describe([512], flags=3), "other workgroups"), (describe([512], flags=1 << 18), "signals a barrier"),
                                    (describe([512], count=2), "count"), (describe([65535] * 5), "more than LDS holds"),
                                    (describe([4, 0, 4]), "skips a dimension"), (describe([4, 17], rows=[1]), "more rows"),
                                    (describe([4, 2], [4, 8], [4], rows=[9, 1]), "outside"),
                                    (describe([4, 2], steps=(2, 8, 8)), "strides")):
            self.assert_finds(descriptor + LOAD, "unchecked", LOAD, message)

    def test_large_tiles_bring_an_endless_loop_to_its_limit_sooner(self):
        self.assert_finds("s_mov_b32 s2, 0\n" + describe([SIZE]) + ".Lloop:\n" + LOAD + "s_add_co_u32 s2, s2, 1\ns_cmp_lt_u32 s2, 200\n"
                          "s_cbranch_scc1 .Lloop\n", "instruction-limit", "s_cbranch_scc1 .Lloop\n", "1000", "--max-instructions=1000")

    def test_a_timing_on_data_undoes_a_tensor_store_between_its_runs(self):
        """The kernel goes round as often as its first word says, and then stores zeros over that."""
        loop = "s_load_b32 s30, s[6:7], 0\ns_wait_kmcnt 0\n.Lloop:\ns_sub_co_u32 s30, s30, 1\ns_cbranch_scc0 .Lloop\n"
        self.write("k.s", kernel("gfx1250", PROLOGUE + loop + ROW_OUT + STORE + WAIT, shape="none",
                                 fields=f".amdhsa_group_segment_fixed_size {SIZE}"))
        self.write("counts.bin", numpy.full(128, 20, dtype="uint32").tobytes())
        report = self.json(0, "simulate", "k.s", "--workgroup-size=32", "--buffer=8=counts.bin")["kernels"][0]
        self.assertEqual(report["loops"][0]["iterations"], 21 * report["waves"])

    def test_cluster_loads_are_plain_loads_outside_a_cluster(self):
        self.assert_clean("s_mov_b32 m0, 0\ncluster_load_b128 v[4:7], v1, s[4:5]\ns_wait_loadcnt 0\n" + KEEP, COPIED)
        load = "s_mov_b32 m0, 15\nv_xor_b32 v2, 0x1f0, v1\ncluster_load_async_to_lds_b128 v2, v1, s[4:5]\n"
        expected = followed_by(INPUT[:512].reshape(32, 16)[::-1], 0)
        self.assert_clean(load + "s_wait_asynccnt 0\n" + READ + KEEP, expected)
        self.assert_bites(load + READ + KEEP, READ, "direct load", expected)


if __name__ == "__main__":
    unittest.main()
