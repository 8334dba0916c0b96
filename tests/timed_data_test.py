"""simulate with --buffer: paths and addresses come from the emulator."""
import os
import sys
import tempfile
import unittest
from pathlib import Path

import numpy

from black_box import ROOT, WAVECNT, BlackBoxTest
from hand_off_tools import compile_hip
from launched_kernel import ARGUMENTS, kernel, line_with, repeated

RANDOM = numpy.random.default_rng(1)
BUILT = tempfile.TemporaryDirectory()


def built(gpu="gfx942"):
    path = Path(BUILT.name) / f"{gpu}.s"
    if not path.exists():
        compile_hip(ROOT / "tests/data_driven.hip", gpu, path)
    return path


class DataTest(BlackBoxTest):
    def buffer(self, name, values):
        numpy.save(self.folder / f"{name}.npy", numpy.asarray(values, dtype="int32"))
        return f"--buffer={name}={name}.npy"

    def simulate(self, name, *options, gpu="gfx942", status=0):
        return self.json(status, "simulate", built(gpu), f"--kernel={name}", *options)["kernels"][0]

    def assertUsesData(self, report):
        self.assertEqual(report["warnings"], [])
        self.assertIn("paths and addresses are those of a run", " ".join(report["assumptions"]))

    def warning(self, report):
        self.assertIn("what the buffers hold is not known", report["assumptions"])
        return report["warnings"][0]["message"]

    def megabytes(self, report, level):
        return report["launch"]["bytes_per_second"].get(level, 0) * report["microseconds"] / 1e12

    def paged(self, lengths, pages=None, *options):
        pages = RANDOM.permutation(len(lengths) * 64) if pages is None else pages
        buffers = self.buffer(16, pages), self.buffer(24, lengths)
        return self.simulate("paged_sum", f"--grid={len(lengths)}", "--arg=32=64", *buffers, *options)


class AddressTest(DataTest):
    def test_a_gather_fetches_the_lines_that_its_indices_name(self):
        count = 608 * 256
        streams = 2 * 4 * count / 1e6
        for indices, table in ((numpy.arange(count), 4 * count / 1e6), (RANDOM.integers(0, 1024, count), 0),
                               (RANDOM.permutation(count) * 32, 128 * count / 1e6)):
            report = self.simulate("gather", "--grid=608", "--no-advice", self.buffer(16, indices))
            self.assertUsesData(report)
            # L2 holds the stores.
            self.assertAlmostEqual(self.megabytes(report, "dram") / (streams / 2 + table), 1, delta=0.05)

    def test_pages_that_all_sequences_share_are_fetched_once(self):
        own, shared = (self.paged([64] * 304, pages) for pages in (None, numpy.tile(numpy.arange(64), 304)))
        self.assertAlmostEqual(self.megabytes(own, "dram") / (304 * 64 * 4096 / 1e6), 1, delta=0.02)
        self.assertLess(self.megabytes(shared, "dram"), 0.02 * self.megabytes(own, "dram"))

    def test_indices_that_pass_through_lds_give_bank_conflicts(self):
        def conflicts(indices):
            report = self.simulate("look_up_in_lds", "--grid=1", self.buffer(8, indices))
            return sum(line.get("bank_conflict_cycles", 0) for line in report["lines"])
        self.assertEqual(conflicts(numpy.arange(256)), 0)
        # In each of four waves, both halves have 32 lanes in one bank.
        self.assertEqual(conflicts(numpy.arange(256) % 64 * 32), 4 * 2 * 31)

    def test_data_that_repeats_what_the_code_says_gives_the_same_time(self):
        body = f"{ARGUMENTS}{{}}s_mul_i32 s9, s2, s8\nv_lshlrev_b32 v1, 4, v0\nv_lshl_add_u32 v1, s9, 12, v1\nv_lshlrev_b32 v2, 3, v0\n"
        body += repeated("global_load_dwordx4 v[4:7], v1, s[6:7]\nv_add_u32 v1, 4096, v1\ns_waitcnt vmcnt(0)\n"
                         "ds_write_b32 v2, v4\ns_waitcnt lgkmcnt(0)")
        reports = [self.json(0, "simulate", self.write("k.s", kernel(body.format(load), lds=2048)), "--grid=1000", *options)["kernels"][0]
                   for load, options in (("s_load_dword s10, s[4:5], 0\ns_waitcnt lgkmcnt(0)\n", ["--arg=n=20"]),
                                         ("s_load_dword s8, s[4:5], 0\ns_waitcnt lgkmcnt(0)\n", [self.buffer("a", [20])]))]
        self.assertUsesData(reports[1])
        self.assertAlmostEqual(reports[1]["microseconds"] / reports[0]["microseconds"], 1, delta=0.01)
        self.assertEqual(*[line_with(report, "ds_write")["bank_conflict_cycles"] for report in reports])


class PathTest(DataTest):
    def test_lengths_come_from_the_data(self):
        for gpu in ("gfx90a", "gfx942", "gfx1100", "gfx1201"):
            report = self.simulate("paged_sum", "--grid=1", "--arg=32=64", self.buffer(16, range(64)), self.buffer(24, [37]), gpu=gpu)
            self.assertUsesData(report)
            self.assertEqual(report["loops"][0]["iterations"], 37 * report["waves"])

    def test_one_long_sequence_holds_the_launch_up(self):
        lengths = [2] * 512
        short = self.paged(lengths)
        lengths[301] = 64
        report = self.paged(lengths)
        self.assertGreater(report["microseconds"], 4 * short["microseconds"])
        self.assertRegex(report["bottleneck"], r"^The longest workgroup has 1\d\.\d times")
        advice = report["advice"][0]
        self.assertEqual(advice["kind"], "tail")
        self.assertAlmostEqual(advice["gain_percent"], 100 * (1 - short["microseconds"] / report["microseconds"]), delta=5)

    def test_one_empty_sequence_changes_little(self):
        pages = RANDOM.permutation(6000 * 64)
        full, one_empty = (self.paged([first] + [4] * 5999, pages, "--no-advice")["microseconds"] for first in (4, 0))
        self.assertAlmostEqual(one_empty / full, 1, delta=0.02)

    def test_short_workgroups_pay_for_their_fences_in_full(self):
        with_last, without = (self.simulate("last_block", "--grid=4096", "--no-advice", self.buffer(8, [start]))["microseconds"]
                              for start in (0, 5000))
        self.assertAlmostEqual(with_last / without, 1.1, delta=0.2)

    def test_data_that_one_workgroup_reads_is_used(self):
        short, long = (self.simulate("one_loops", "--grid=4096", self.buffer(8, [laps])) for laps in (100, 1000))
        self.assertUsesData(long)
        self.assertGreater(long["launch"]["cycles"], 5 * short["launch"]["cycles"])

    def test_each_run_of_a_workgroup_starts_from_the_given_memory(self):
        report = self.simulate("count_down", "--grid=4", self.buffer(0, [11] * 256))
        self.assertEqual(report["loops"][0]["iterations"], 11 * report["waves"])

    def test_workgroups_share_the_tickets_of_a_counter(self):
        report = self.simulate("take_tickets", "--grid=304", f"--arg=16={304 * 10}", self.buffer(8, [0]))
        self.assertUsesData(report)
        self.assertEqual(line_with(report, "global_store")["count"], 10)

    def test_workgroups_may_wait_for_one_another(self):
        self.assertUsesData(self.simulate("relay", "--grid=8", self.buffer(0, [1] + [0] * 8)))

    def test_a_call_goes_where_its_pointer_leads(self):
        for choice in (0, 1):
            report = self.simulate("call_by_pointer", "--grid=1", self.buffer(8, [choice]))
            self.assertEqual(any("v_sqrt" in line["text"] for line in report["lines"]), choice == 1)

    def test_the_data_overrules_a_trip_count_and_says_so(self):
        label = self.paged([5])["loops"][0]["label"]
        report = self.paged([5], None, f"--trip={label}=9")
        self.assertEqual(report["loops"][0]["iterations"], 5 * report["waves"])
        self.assertIn("the buffers decide it", report["warnings"][0]["message"])

    def test_advice_that_edits_the_code_keeps_the_path(self):
        loads = "".join(f"global_load_dword v{2 + n}, v1, s[6:7] offset:{1024 * n}\ns_waitcnt vmcnt(0)\n" for n in range(4))
        text = kernel(f"{ARGUMENTS}s_load_dword s8, s[4:5], 0\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt lgkmcnt(0)\n"
                      + repeated(f"{loads}v_add3_u32 v6, v2, v3, v4\nv_add_u32 v6, v6, v5\nv_add_u32 v1, 4096, v1"))
        self.write("k.s", text)
        on_data, by_trip = (self.json(0, "simulate", "k.s", "--grid=1", "--assume-plain", option)["kernels"][0]["advice"][0]
                            for option in (self.buffer("a", [30]), "--trip=.Lloop=30"))
        self.assertEqual(on_data["kind"], "waits")
        self.assertAlmostEqual(on_data["gain_percent"], by_trip["gain_percent"], delta=1)


class UnusedDataTest(DataTest):
    def test_a_kernel_that_no_data_steers_is_timed_as_without(self):
        self.assertEqual(self.simulate("copy", "--grid=1000", "--buffer=8=random:f32:256000"), self.simulate("copy", "--grid=1000"))

    def test_what_steers_and_is_not_given_is_named(self):
        report = self.simulate("paged_sum", "--grid=8", self.buffer(24, [4] * 8))
        self.assertTrue(self.warning(report).endswith("what is not given: --buffer 16, --arg 32"), report["warnings"])

    def test_so_are_a_size_that_is_divided_and_floats_that_are_compared(self):
        self.assertTrue(self.warning(self.simulate("embed", "--grid=8", self.buffer(16, range(8)))).endswith(": --arg 24"))
        self.assertTrue(self.warning(self.simulate("if_heavy", "--grid=1", self.buffer(8, range(256)))).endswith(": --buffer 16"))

    def test_a_counter_needs_its_buffer(self):
        self.assertIn("this atomic has no buffer", self.warning(self.simulate("last_block", "--grid=8", "--buffer=0=zeros:32")))

    def test_a_buffer_that_is_too_short_is_reported(self):
        report = self.simulate("gather", "--grid=8", self.buffer(16, range(1000)))
        self.assertIn("is outside buffer 16, whose size is 4000", report["warnings"][0]["message"])

    def test_a_run_that_cannot_end_is_left_to_the_guesses(self):
        report = self.simulate("count_down", "--grid=1", self.buffer(0, [2**30] * 64))
        self.assertIn("has not ended after 20 million instructions", self.warning(report))

    def test_a_pipe_is_not_read(self):
        os.mkfifo(self.folder / "pipe")
        self.assertIn("can be read only once", self.warning(self.simulate("count_down", "--buffer=0=pipe")))

    def test_bad_buffers_are_errors(self):
        for option, words in (("--buffer=8=absent.npy", "absent.npy: error: cannot be read"),
                              ("--buffer=table=zeros:4", "no argument named 'table'")):
            self.assertIn(words, self.run_tool(2, "simulate", built(), "--kernel=copy", option).stderr)

    def test_a_buffer_may_be_for_only_some_kernels(self):
        reports = self.json(0, "simulate", built(), "--kernel=c*", "--grid=1", self.buffer(8, [1]))["kernels"]
        warnings = {report["name"]: len(report["warnings"]) for report in reports}
        self.assertEqual(warnings, {"count_down": 1, "call_by_pointer": 0, "copy": 0})


@unittest.skipIf(os.environ.get("WAVECNT_SANITIZE"), "Python cannot load a library that needs a sanitizer's runtime")
class PythonTest(DataTest):
    def setUp(self):
        super().setUp()
        sys.path.append(str(Path(WAVECNT).parent / "python"))
        self.wavecnt = __import__("wavecnt")

    def test_arrays_steer_the_run_and_are_not_written(self):
        counts = numpy.full(64, 7, "int32")
        report = self.wavecnt.simulate(built(), kernel="count_down", grid=1, args={0: counts}).kernels[0]
        self.assertEqual(report.loops[0].iterations, 7)
        self.assertEqual(set(counts), {7})

    def test_candidates_are_ranked_on_their_buffers(self):
        candidates = {laps: self.wavecnt.Candidate(built(), buffers={0: numpy.full(64, laps, "int32")}) for laps in (30, 10, 20)}
        self.assertEqual([ranked.key for ranked in self.wavecnt.rank(candidates, kernel="count_down", grid=1)], [10, 20, 30])


if __name__ == "__main__":
    unittest.main()
