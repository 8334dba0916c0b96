"""What the emulator finds while it runs, what it must leave alone, and what its schedules do to a result."""
import struct
import unittest

from black_box import BlackBoxTest
from kernel_text import kernel

LDS = ".amdhsa_group_segment_fixed_size 1024"
# s[4:5] is the input, whose words count from 1, and s[6:7] the output. v1 is the thread's offset, and v2 the mirrored one.
PROLOGUE = """
  s_load_dwordx4 s[4:7], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 0x1fc, v1
  s_waitcnt lgkmcnt(0)
"""
LOAD = "global_load_dword v3, v1, s[4:5]\ns_waitcnt vmcnt(0)\n"
STORE = "global_store_dword v1, v4, s[6:7]\n"
WAIT = "s_waitcnt lgkmcnt(0)\n"
BARRIER = WAIT + "s_barrier\n"
THREADS = 128
COUNTED = list(range(1, THREADS + 1))


class RunChecksTest(BlackBoxTest):
    def emulate(self, body, *options, gpu="gfx942", fields=LDS, words=THREADS):
        """The findings, as rules with the text of their lines; and the words of the output."""
        text = kernel(gpu, PROLOGUE + body, shape="none", fields=fields)
        self.write("k.s", text)
        self.write("in.bin", struct.pack(f"<{THREADS}I", *COUNTED))
        report = self.json((0, 1, 3), "run", "k.s", f"--workgroup-size={THREADS}", "--buffer=0=in.bin", f"--buffer=8=zeros:{4 * words}",
                           "--save=8=out.bin", *options)
        lines = text.splitlines()
        found = [(finding["rule"], lines[finding["line"] - 1].strip()) for finding in report["files"][0]["findings"]]
        return found, list(struct.unpack(f"<{words}I", (self.folder / "out.bin").read_bytes()))

    def assert_finds(self, body, rule, line, *options, **settings):
        self.assertEqual(self.emulate(body, *options, **settings)[0], [(rule, line.strip())])

    def assert_clean(self, body, expected=None, *options, **settings):
        """Under every schedule."""
        results = [self.emulate(body, *options, *schedule, **settings) for schedule in ([], ["--worst-case"], ["--seed=1"], ["--seed=2"])]
        self.assertEqual(results, [([], expected or results[0][1])] * len(results))

    def assert_bites(self, body, rule, line, expected, **settings):
        """The plain schedule gives what was meant, and the worst gives something else, the same each time."""
        self.assertEqual(self.emulate(body, **settings), ([(rule, line.strip())], expected))
        found, worst = self.emulate(body, "--worst-case", **settings)
        self.assertEqual(found, [(rule, line.strip())])
        self.assertNotEqual(worst, expected)
        self.assertEqual(self.emulate(body, "--worst-case", **settings)[1], worst)

    def test_a_missing_or_loose_wait_gives_a_stale_register(self):
        loads = "v_mov_b32 v3, 0\nglobal_load_dword v5, v2, s[4:5]\nglobal_load_dword v3, v1, s[4:5]\n"
        use = "v_mov_b32 v4, v3\n"
        self.assert_bites(loads + use + STORE, "missing-wait", use, COUNTED)
        self.assert_bites(loads + "s_waitcnt vmcnt(1)\n" + use + STORE, "missing-wait", use, COUNTED)
        self.assert_clean(loads + "s_waitcnt vmcnt(1)\nv_mov_b32 v4, v5\n" + STORE, COUNTED[::-1])

    def test_a_late_load_overwrites_a_newer_value(self):
        self.assert_bites("global_load_dword v4, v1, s[4:5]\nv_mov_b32 v4, 7\ns_waitcnt vmcnt(0)\n" + STORE, "missing-wait",
                          "v_mov_b32 v4, 7", [7] * THREADS)
        self.assert_clean("global_load_dword v4, v2, s[4:5]\nglobal_load_dword v4, v1, s[4:5]\ns_waitcnt vmcnt(0)\n" + STORE, COUNTED)

    def test_a_load_of_one_half_clears_the_other_where_registers_have_ecc(self):
        body = "v_mov_b32 v4, 7\nglobal_load_short_d16_hi v4, v1, s[4:5]\ns_waitcnt vmcnt(0)\n" + STORE
        self.assert_clean(body, [word << 16 for word in COUNTED])
        self.assert_clean(body.replace("v_mov_b32 v4, 7", ""), [word << 16 for word in COUNTED])
        self.assert_clean(body, [word << 16 | 7 for word in COUNTED], "--mattr=-sramecc")
        self.assert_clean(body, [word << 16 | 7 for word in COUNTED], gpu="gfx900")

    def test_scalar_loads_keep_no_order(self):
        loads = "s_mov_b32 s8, 0\ns_load_dword s8, s[4:5], 0\ns_load_dword s9, s[4:5], 4\n"
        self.assert_bites(loads + "s_waitcnt lgkmcnt(1)\nv_mov_b32 v4, s8\n" + STORE, "missing-wait", "v_mov_b32 v4, s8", [1] * THREADS)

    def test_a_read_needs_a_wait_and_a_barrier_after_the_write(self):
        write, read = LOAD + "ds_write_b32 v1, v3\n", "ds_read_b32 v4, v2\n"
        self.assert_clean(write + BARRIER + read + WAIT + STORE, COUNTED[::-1])
        for between in (WAIT, "s_barrier\n"):
            self.assert_bites(write + between + read + WAIT + STORE, "lds-race", read, COUNTED[::-1])

    def test_the_worst_schedule_holds_back_whichever_wave_writes(self):
        for wave in (0, 1):
            body = (f"v_readfirstlane_b32 s8, v0\nv_mov_b32 v5, 0\ns_cmp_lg_u32 s8, {64 * wave}\ns_cbranch_scc1 .Lread\nv_mov_b32 v3, 9\n"
                    f"ds_write_b32 v5, v3\n{WAIT}.Lread:\nds_read_b32 v4, v5\n{WAIT}{STORE}")
            self.assert_bites(body, "lds-race", "ds_read_b32 v4, v5", [9] * THREADS)

    def test_a_write_that_overtakes_a_read_counts_only_if_the_value_is_used(self):
        start = LOAD + "ds_write_b32 v1, v3\n" + BARRIER + "ds_read_b32 v4, v2\n" + WAIT + "ds_write_b32 v1, v0\n" + WAIT
        self.assert_bites(start + STORE, "lds-race", "ds_write_b32 v1, v0", COUNTED[::-1])
        self.assert_clean(start + "v_and_b32 v4, 0, v4\n" + STORE)

    def test_a_direct_load_races_with_its_own_wave(self):
        start = "v_readfirstlane_b32 s8, v1\ns_mov_b32 m0, s8\nglobal_load_lds_dword v1, s[4:5]\n"
        read = "ds_read_b32 v4, v1\n"
        self.assert_bites(start + WAIT + read + WAIT + STORE, "lds-race", read, COUNTED)
        self.assert_clean(start + "s_waitcnt vmcnt(0)\n" + read + WAIT + STORE, COUNTED)

    def test_writes_race_by_the_byte_unless_they_store_the_same(self):
        end = BARRIER + "v_and_b32 v5, 124, v1\nds_read_b32 v4, v5\n" + WAIT + STORE
        self.assert_clean("v_and_b32 v5, 63, v0\nv_lshrrev_b32 v6, 6, v0\nv_lshl_add_u32 v5, v5, 1, v6\nds_write_b8 v5, v0\n" + end)
        self.assert_clean("v_and_b32 v5, 252, v1\nds_write_b32 v5, v5\n" + end)
        self.assert_finds("v_and_b32 v5, 252, v1\nds_write_b32 v5, v0\n" + end, "lds-race", "ds_write_b32 v5, v0")

    def test_atomics_race_only_with_plain_accesses(self):
        start = "v_mov_b32 v5, 0\nds_write_b32 v5, v5\n" + BARRIER + "v_mov_b32 v6, 1\nds_add_u32 v5, v6\n"
        read = "ds_read_b32 v4, v5\n"
        self.assert_clean(start + BARRIER + read + WAIT + STORE, [THREADS] * THREADS)
        self.assertEqual({rule for rule, _ in self.emulate(start + read + WAIT + STORE)[0]}, {"lds-race"})

    def test_a_loop_of_swaps_is_an_atomic_and_a_lock_orders_what_it_guards(self):
        start = "v_mov_b32 v5, 0\nv_mov_b32 v6, 0\nds_write2_b32 v5, v6, v6 offset1:1\n" + BARRIER
        add = (f"ds_read_b32 v6, v5\n.Lagain:\n{WAIT}v_add_u32 v7, 1, v6\nds_cmpst_rtn_b32 v8, v5, v6, v7\n{WAIT}v_cmp_ne_u32 vcc, v8, v6\n"
               "v_mov_b32 v6, v8\ns_and_b64 exec, exec, vcc\ns_cbranch_execnz .Lagain\ns_mov_b64 exec, -1\n")
        self.assert_clean(f"{start}{add}{BARRIER}ds_read_b32 v4, v5\n{WAIT}{STORE}", [THREADS] * THREADS)
        self.assertEqual({rule for rule, _ in self.emulate(f"{start}{add}ds_read_b32 v4, v5\n{WAIT}{STORE}")[0]}, {"lds-race"})
        locked = (f"s_mov_b64 exec, 1\nv_mov_b32 v7, 1\n.Llock:\nds_cmpst_rtn_b32 v8, v5, v6, v7\n{WAIT}v_cmp_ne_u32 vcc, 0, v8\n"
                  f"s_cbranch_vccnz .Llock\nds_read_b32 v9, v5 offset:4\n{WAIT}v_add_u32 v9, 1, v9\nds_write_b32 v5, v9 offset:4\n"
                  "ds_write_b32 v5, v6\ns_mov_b64 exec, -1\n")
        self.assert_clean(f"{start}{locked}{BARRIER}ds_read_b32 v4, v5 offset:4\n{WAIT}{STORE}", [2] * THREADS)

    def test_a_counter_needs_a_barrier_after_it_is_set(self):
        clear = "v_mov_b32 v5, 0\nv_mov_b32 v6, 1\nv_cmpx_eq_u32 vcc, 0, v0\nds_write_b32 v5, v5\ns_mov_b64 exec, -1\n"
        count = "ds_add_rtn_u32 v4, v5, v6\n"
        # The second wave is held up, so that the first has counted before it comes.
        delay = "v_readfirstlane_b32 s8, v0\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lcount\ns_sleep 1\n.Lcount:\n"
        self.assert_finds(clear + delay + count + WAIT + STORE, "lds-race", count)
        self.assertEqual(self.emulate(clear + BARRIER + count + WAIT + STORE)[0], [])

    def test_a_swap_excuses_only_the_read_of_its_own_word(self):
        start = f"v_mov_b32 v5, 512\nds_write_b32 v5, v5\n{BARRIER}ds_write_b32 v1, v0\n"
        read = "ds_read_b32 v4, v2\n"
        for swap in ("ds_cmpst_rtn_b32 v8, v5, v5, v5\n", "v_mov_b32 v5, 0\nglobal_atomic_cmpswap v2, v[4:5], s[6:7]\n"):
            with self.subTest(swap=swap):
                self.assert_finds(start + read + WAIT + swap + STORE, "lds-race", read, "--disable=global-race")

    def test_a_lock_may_be_taken_by_an_exchange(self):
        pause = "s_nop 0\n" * 40
        self.assert_clean(f"""v_mov_b32 v5, 0\nds_write2_b32 v5, v5, v5 offset1:1\n{BARRIER}s_mov_b64 exec, 1\nv_mov_b32 v7, 1
          .Llock:\nds_wrxchg_rtn_b32 v8, v5, v7\n{WAIT}{pause}v_cmp_ne_u32 vcc, 0, v8\ns_cbranch_vccnz .Llock
          ds_read_b32 v9, v5 offset:4\n{WAIT}v_add_u32 v9, 1, v9\nds_write_b32 v5, v9 offset:4\nds_write_b32 v5, v5
          s_mov_b64 exec, -1\n{BARRIER}ds_read_b32 v4, v5 offset:4\n{WAIT}{STORE}""", [2] * THREADS)

    def test_lanes_that_write_one_word_race_if_they_differ_and_it_is_used(self):
        start, write = "v_and_b32 v5, 0x180, v1\n", "ds_write_b32 v5, v0\n"
        read = f"{BARRIER}ds_read_b32 v4, v5\n{WAIT}"
        self.assert_finds(start + write + read + STORE, "lds-race", write)
        self.assert_clean(start + write + read)
        self.assert_clean(start + "ds_write_b32 v5, v5\n" + read + STORE, [4 * thread & 0x180 for thread in range(THREADS)])
        self.assert_clean(start + write + "ds_write_b32 v5, v5\n" + read + STORE)

    def test_waves_keep_in_step_in_a_function_that_lies_before_its_call(self):
        read = "ds_read_b32 v4, v2\n"
        self.assert_bites(f"s_branch .Lcall\n.Lswap:\nds_write_b32 v1, v3\n{read}{WAIT}s_setpc_b64 s[10:11]\n"
                          f".Lcall:\n{LOAD}{BARRIER}s_call_b64 s[10:11], .Lswap\n{STORE}", "lds-race", read, COUNTED[::-1])

    def test_a_read_that_comes_before_its_racing_write_is_one_fault(self):
        write = "ds_write_b32 v1, v0\n"
        self.assert_finds(f"ds_read_b32 v4, v2\n{WAIT}{write}{STORE}", "lds-race", write)

    def test_scratch_that_was_never_written(self):
        fields = LDS + "\n.amdhsa_private_segment_fixed_size 8"
        write, read = "scratch_store_dword off, v0, off\n", "scratch_load_dword v4, off, off offset:4\n"
        end = "s_waitcnt vmcnt(0)\n" + STORE
        self.assert_finds(write + read + end, "unset-register", read, fields=fields)
        self.assert_clean(write + "scratch_load_dwordx2 v[4:5], off, off\n" + end, list(range(THREADS)), fields=fields)

    def test_a_flag_in_lds_orders_what_was_written_before_it(self):
        self.assert_clean(f"""v_mov_b32 v5, 512\nv_mov_b32 v6, 0\nds_write_b32 v5, v6\n{BARRIER}{LOAD}v_and_b32 v7, 252, v1
          v_readfirstlane_b32 s8, v0\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lpoll
          ds_write_b32 v7, v3\nds_write_b32 v5, v5\n.Lpoll:\nds_read_b32 v6, v5\n{WAIT}v_cmp_eq_u32 vcc, 0, v6\ns_cbranch_vccnz .Lpoll
          ds_read_b32 v4, v7\n{WAIT}{STORE}""", COUNTED[64:] * 2)

    def test_an_unset_value_counts_at_an_address_a_branch_or_a_store(self):
        first = "v_add_u32 v4, v20, v0\n"
        for sink in (STORE, "v_and_b32 v4, 4, v4\nglobal_store_dword v4, v0, s[6:7]\n", "v_cmp_gt_u32 vcc, 999, v4\ns_cbranch_vccz 0\n",
                     "v_cmpx_gt_u32 vcc, 999, v4\n", f"ds_write_b32 v1, v4\nds_read_b32 v4, v1\n{WAIT}{STORE}",
                     f"scratch_store_dword off, v4, off\nscratch_load_dword v4, off, off\ns_waitcnt vmcnt(0)\n{STORE}"):
            with self.subTest(sink=sink):
                self.assert_finds(first + sink, "unset-register", first, "--disable=global-race",
                                  fields=LDS + "\n.amdhsa_private_segment_fixed_size 4")
        for test in ("v_cmp_eq_u32 vcc, 1, v20\ns_cbranch_vccz 0\n", "s_cmp_lg_u32 s20, 77\ns_cbranch_scc1 0\n"):
            self.assert_finds(test, "unset-register", test.splitlines()[0])
        self.assert_finds("s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 0\n", "unset-register", "s_cmp_eq_u32 s20, 0")

    def test_unset_bits_that_are_dropped_do_not_count(self):
        for body in ("v_lshl_or_b32 v4, v20, 16, v0\nglobal_store_short v1, v4, s[6:7]\n",
                     "s_mov_b64 vcc, -1\nv_cndmask_b32 v4, v20, v0, vcc\n" + STORE,
                     "v_mov_b32 v20, 1\nv_mad_u64_u32 v[4:5], vcc, v0, v0, v[20:21]\n" + STORE,
                     "v_writelane_b32 v20, s4, 3\nv_readlane_b32 s8, v20, 3\nv_mov_b32 v4, s8\n" + STORE,
                     "v_cmp_gt_u32 vcc, 9, v0\ns_and_saveexec_b64 s[8:9], vcc\nv_mov_b32 v4, 1\n" + STORE,
                     f"ds_write_b32 v1, v20\nds_read_b32 v4, v1\n{WAIT}"):
            with self.subTest(body=body):
                self.assert_clean(body)
        partly_set = "v_cmp_gt_u32 vcc, 9, v0\ns_and_saveexec_b64 s[8:9], vcc\nv_mov_b32 v4, 1\ns_mov_b64 exec, s[8:9]\n"
        self.assert_finds(partly_set + STORE, "unset-register", STORE)

    def test_lds_that_was_never_written(self):
        read = "ds_read_b32 v4, v1\n"
        self.assert_finds("ds_write_b16 v1, v0\n" + read + WAIT + STORE, "unset-lds", read)
        self.assert_clean("ds_write_b16 v1, v0\n" + read + WAIT + "global_store_short v1, v4, s[6:7]\n", list(range(THREADS)))
        add = "ds_add_u32 v1, v0\n"
        self.assert_finds(add + read + WAIT + STORE, "unset-lds", add)

    def test_lds_past_the_launch(self):
        write, read = "ds_write_b32 v1, v0 offset:768\n", "ds_read_b32 v4, v1 offset:1024\n"
        self.assert_finds(write, "lds-bounds", write)
        self.assert_clean(write, None, "--lds=256")
        self.assert_finds(read + WAIT + STORE, "lds-bounds", read)
        self.assert_clean(read + WAIT)
        self.assert_clean("v_mov_b32 v5, -1\nds_write_b32 v5, v0\nv_mov_b32 v5, 0xf00000\nds_read_b32 v4, v5\n" + WAIT + STORE,
                          [0] * THREADS)
        self.assert_finds("v_add_u32 v5, -4, v1\nds_write_b32 v5, v0\n", "lds-bounds", "ds_write_b32 v5, v0")

    def test_accesses_outside_buffers(self):
        for line in ("global_store_dword v1, v0, s[6:7] offset:4", "global_load_dword v4, v1, s[4:5] offset:-4",
                     "s_load_dword s8, s[4:5], 512", "global_atomic_add v1, v0, s[6:7] offset:4", "scratch_store_dword off, v0, off"):
            with self.subTest(line=line):
                self.assert_finds(line, "out-of-bounds", line)
        widened = "s_load_dwordx2 s[8:9], s[4:5], 508\n"
        self.assert_clean(widened + WAIT + "v_mov_b32 v4, s8\n" + STORE, [THREADS] * THREADS)
        self.assert_finds(widened + WAIT + "v_mov_b32 v4, s9\n" + STORE, "out-of-bounds", widened)

    def test_a_range_check_drops_each_dword_by_itself(self):
        resource = "s_mov_b64 s[8:9], s[4:5]\ns_mov_b32 s10, 16\ns_mov_b32 s11, 0x20000\n"
        self.assert_clean(resource + "buffer_load_dwordx2 v[4:5], v1, s[8:11], 4 offen\ns_waitcnt vmcnt(0)\nv_lshl_or_b32 v4, v5, 8, v4\n"
                          + STORE, [0x302, 0x403, 0x4] + [0] * (THREADS - 3))

    def test_barriers_that_some_waves_skip(self):
        skip = "v_readfirstlane_b32 s8, v0\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lafter\ns_barrier ; some\n.Lafter:\n"
        self.assert_finds(skip + "ds_write_b32 v1, v0\n", "barrier-divergence", "s_barrier ; some")
        self.assert_finds(skip + "s_barrier\n", "barrier-divergence", "s_barrier ; some")
        self.assert_clean("ds_write_b32 v1, v0\n" + WAIT + skip)
        self.assert_clean(skip + "s_barrier\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc0 .Lend\ns_barrier\n.Lend:\n")

    def test_split_barriers_without_a_partner(self):
        signal, wait = "s_barrier_signal -1\n", "s_barrier_wait -1\n"
        self.assert_clean(signal + wait, gpu="gfx1201")
        self.assert_finds(signal + "s_barrier_signal -1 ; again\n" + wait, "barrier-mismatch", "s_barrier_signal -1 ; again", gpu="gfx1201")
        self.assertEqual({rule for rule, _ in self.emulate(wait, gpu="gfx1201")[0]}, {"barrier-mismatch", "deadlock"})

    def test_an_endless_run_names_its_outer_loop(self):
        body = ".Louter:\ns_mov_b32 s8, 9\n.Linner:\ns_sub_u32 s8, s8, 1\ns_cbranch_scc0 .Linner\ns_branch .Louter\n"
        self.assert_finds(body, "instruction-limit", "s_branch .Louter", "--max-instructions=20000", "--grid=9")

    def test_workgroups_that_wait_for_later_ones_get_their_turn(self):
        body = """v_mov_b32 v5, 0\ns_lshl_b32 s8, s2, 2\nv_mov_b32 v6, s8\ns_cmp_eq_u32 s2, 15\ns_cbranch_scc1 .Lset
          .Lpoll:\nglobal_load_dword v5, v6, s[6:7] offset:4 sc1\ns_waitcnt vmcnt(0)\nv_cmp_eq_u32 vcc, 0, v5\ns_cbranch_vccnz .Lpoll
          .Lset:\nv_add_u32 v5, 1, v5\nglobal_store_dword v6, v5, s[6:7] sc1"""
        for threads in ("-j1", "-j3"):
            self.assert_clean(body, list(range(16, 0, -1)), "--grid=16", threads, words=16)
        found, _ = self.emulate(body, "--grid=15", "--max-instructions=20000", words=16)
        self.assertEqual([rule for rule, _ in found], ["instruction-limit"])

    def test_workgroups_that_meet_in_memory_give_the_same_bytes_on_any_number_of_threads(self):
        body = "global_load_dword v4, v1, s[6:7]\ns_waitcnt vmcnt(0)\nv_mad_u32_u24 v4, v4, 3, s2\n" + STORE
        results = [self.emulate(body, "--grid=3000", f"-j{threads}") for threads in (1, 2, 7)]
        self.assertEqual(results[1:], results[:2])

    def test_the_carry_of_a_signed_wide_sum_is_its_sign(self):
        for addend, is_negative in ((0, 1), (2, 0)):
            self.assert_clean(f"v_mad_i64_i32 v[6:7], vcc, -1, 1, {addend}\nv_cndmask_b32 v4, 5, 6, vcc\n" + STORE,
                              [5 + is_negative] * THREADS)

    def test_indexed_registers(self):
        start = "v_mov_b32 v10, 5\nv_mov_b32 v11, 6\nv_mov_b32 v12, 7\n"
        self.assert_clean(start + "s_set_gpr_idx_on 2, gpr_idx(SRC0)\nv_mov_b32 v4, v10\ns_set_gpr_idx_off\n" + STORE, [7] * THREADS)
        self.assert_clean(start + "s_mov_b32 m0, 1\nv_movreld_b32 v3, v12\n" + STORE, [7] * THREADS, gpu="gfx1030")
        self.assert_clean(start + "s_mov_b32 m0, 1\nv_movrels_b32 v4, v10\n" + STORE, [6] * THREADS, gpu="gfx1030")
        self.assert_clean("s_mov_b32 s10, 7\ns_mov_b32 m0, 2\ns_movrels_b32 s9, s8\ns_movreld_b32 s12, s9\nv_mov_b32 v4, s14\n" + STORE,
                          [7] * THREADS)

    def test_an_instruction_that_cannot_run_stops_the_run(self):
        line = "image_load v[4:7], v[0:3], s[8:15] dmask:0xf unorm"
        self.assertEqual(self.emulate(line + "\n" + STORE, gpu="gfx900"), ([("unchecked", line)], [0] * THREADS))


if __name__ == "__main__":
    unittest.main()
