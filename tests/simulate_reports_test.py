#!/usr/bin/env python3
"""The simulator's JSON, trace and comparison, as a user gets them. $WAVECNT is the program's path."""
import copy
import json
import re
import unittest
from collections import Counter, defaultdict

import jsonschema

from black_box import ROOT, BlackBoxTest

GEMM = ROOT / "tests" / "triton" / "gemm.gfx942.s"
SCHEMA = json.loads((ROOT / "docs" / "schemas" / "simulate.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n'
LOOP = TARGET + """k:
.Lloop:
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[0:1]
  s_waitcnt vmcnt(0)
  v_add_f32 v3, v1, v2
  s_cbranch_scc1 .Lloop
  s_endpgm
"""
FUNCTION = ".globl k\n.type k,@function\n"
SLOWER = LOOP.replace("  global_load_dword v2", "  s_waitcnt vmcnt(0)\n  global_load_dword v2")
STALE = LOOP.replace("  v_add_f32", "  ds_read_b32 v2, v0\n  v_add_f32")


class ReportTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        for name, text in {"loop.s": LOOP, "slower.s": SLOWER, "stale.s": STALE}.items():
            (self.folder / name).write_text(text)

    def simulate(self, status, *arguments):
        return self.run_tool(status, "simulate", *arguments)

    def report(self, status, *arguments):
        report = json.loads(self.simulate(status, "--format", "json", *arguments).stdout)
        VALIDATOR.validate(report)
        return report

    def trace(self, *arguments):
        return json.loads(self.simulate(0, "--format", "perfetto", *arguments).stdout)["traceEvents"]


class SchemaTest(ReportTest):
    def test_real_reports_are_valid(self):
        VALIDATOR.check_schema(SCHEMA)
        self.assertTrue(self.report(0, GEMM)["kernels"][0]["loops"])
        self.assertTrue(self.report(1, "stale.s")["kernels"][0]["stale"])
        self.assertTrue(self.report(1, "loop.s", "--max-instructions", "5")["kernels"][0]["stopped"])
        self.assertTrue(self.report(0, "loop.s", "--compare", "slower.s")["comparisons"][0]["lines"])

    def test_any_key_that_is_missing_or_mistyped_fails_and_an_added_one_passes(self):
        report = self.report(1, "stale.s", "--compare", "slower.s")
        kernel, comparison = report["kernels"][0], report["comparisons"][0]
        wait = next(line for line in kernel["lines"] if "waited_for" in line)
        # The first release wrote only the first two of these.
        optional = {"comparisons", "waited_for", "warnings", "bank_conflict_cycles", "before_line", "after_line", "verdict",
                    "new_findings", "before_fault", "caveats", "advice", "futile_changes"}
        for key in set(comparison) - set(SCHEMA["$defs"]["comparison"]["properties"]):
            del comparison[key]  # diff's schema describes it.
        for part in (report, kernel, wait, wait["waited_for"][0], kernel["loops"][0], kernel["stale"][0],
                     kernel["stale"][0]["producer"], comparison, comparison["cycles"], comparison["lines"][0]):
            for key, value in copy.copy(part).items():
                part[key] = True
                self.assertFalse(VALIDATOR.is_valid(report), key)
                del part[key]
                self.assertEqual(VALIDATOR.is_valid(report), key in optional, key)
                part[key] = value
            part["added"] = 1
            VALIDATOR.validate(report)

    def test_a_place_in_an_included_file_names_it(self):
        (self.folder / "load.inc").write_text("global_load_dword v1, v0, s[0:1]\n")
        (self.folder / "main.s").write_text(TARGET + 'k:\n.include "load.inc"\ns_waitcnt vmcnt(0)\ns_endpgm\n')
        wait = self.report(0, "main.s")["kernels"][0]["lines"][0]
        self.assertEqual((wait["line"], wait["waited_for"][0]["line"]), (4, 1))
        self.assertTrue(wait["waited_for"][0]["path"].endswith("load.inc"))


class PerfettoTest(ReportTest):
    def assert_accounts_for(self, events, kernel):
        """Each wave's slices follow one another with no gap, and add up to the report's figures."""
        ends, cycles = {}, Counter()
        for event in events:
            if event["ph"] != "X":
                continue
            self.assertEqual(event["ts"], ends.get(event["tid"], event["ts"]))
            ends[event["tid"]] = event["ts"] + event["dur"]
            cycles["issue" if event["cat"] == "issue" else event["name"]] += event["dur"]
        self.assertEqual(cycles, {"issue": kernel["issue_cycles"], **kernel["stalls"]})
        self.assertEqual((len(ends), max(ends.values())), (kernel["waves"], kernel["cycles"]))

    def test_slices_account_for_every_cycle(self):
        for path in (GEMM, ROOT / "traces" / "examples" / "saxpy.s"):
            self.assert_accounts_for(self.trace(path, "--waves", "1"), self.report(0, path, "--waves", "1")["kernels"][0])

    def test_a_counter_falls_to_zero_as_its_wait_ends(self):
        events = self.trace("loop.s", "--trip", ".Lloop=2")
        steps = [(event["ts"], event["args"]["in flight"]) for event in events if event["ph"] == "C"]
        waits = [event for event in events if event["name"] == "vmcnt"]
        self.assertEqual([count for _, count in steps], [1, 2, 1, 0] * 2)
        self.assertEqual([cycle for cycle, count in steps if count == 0], [wait["ts"] + wait["dur"] for wait in waits])
        self.assertEqual(waits[0]["args"], {"at": "line 6", "instruction": "s_waitcnt vmcnt(0)", "waited_for": "line 5"})

    def test_each_wave_has_the_counters_of_its_generation(self):
        names = defaultdict(set)
        for event in self.trace(ROOT / "traces" / "examples" / "saxpy.s", "--waves", "2", "--simds", "1"):
            names[event["ph"]].add(event["args"]["name"] if event["ph"] == "M" else event["name"])
        self.assertEqual(names["M"], {"saxpy (gfx1200)", "wave 0", "wave 1"})
        self.assertEqual(names["C"], {f"wave {wave} {counter}" for wave in (0, 1) for counter in ("loadcnt", "storecnt", "kmcnt")})

    def test_a_path_stays_text(self):
        self.write('a"b\\c/body.inc', LOOP[len(TARGET):])
        self.write("k.s", TARGET + '.include "body.inc"\n')
        places = {event.get("args", {}).get("at", "") for event in self.trace("k.s", "-I", 'a"b\\c')}
        self.assertTrue(any('a"b\\c/body.inc' in place for place in places), places)

    def test_a_long_run_is_summed_and_loses_no_cycle(self):
        arguments = ("loop.s", "--trip", ".Lloop=100000", "--waves", "1")
        run = self.simulate(0, "--format", "perfetto", *arguments)
        events = json.loads(run.stdout)["traceEvents"]
        self.assertIn("loop.s: note: k: the timeline is exact up to cycle", run.stderr)
        self.assertIn("coarsened", next(event["name"] for event in events if event["ph"] == "i"))
        self.assertLess(sum(event["ph"] == "X" for event in events), 500_000)
        self.assert_accounts_for(events, self.report(0, *arguments)["kernels"][0])

    def test_kernels_share_the_budget_and_one_note(self):
        body = "  s_nop 0\n" * 100 + "  s_cbranch_scc1 k{0}\n  s_endpgm\n"
        kernels = (f".type k{n},@function\nk{n}: ; wavecnt: trip=100\n" + body.format(n) for n in range(100))
        (self.folder / "many.s").write_text(TARGET + "".join(kernels))
        run = self.simulate(0, "--format", "perfetto", "many.s")
        self.assertLess(run.stdout.count('"ph":"X"'), 500_000)
        self.assertRegex(run.stderr, r"\A.* k0: the timeline .*\n.* 100 of 100 timelines are cut or coarsened.*\n\Z")

    def test_too_many_waves_are_cut(self):
        rows = "".join(f"{wave},0,{wave * 10 ** 9},9\n" for wave in range(300))
        (self.folder / "waves.csv").write_text("wave,simd,start_cycle,line\n" + rows)
        run = self.simulate(0, "--format", "perfetto", "loop.s", "--replay", "waves.csv")
        self.assertIn("the first 256 of 300 waves", run.stderr)
        self.assertEqual(run.stdout.count("thread_name"), 256)


class BinaryTest(ReportTest):
    def link(self, source, name="k.co", gpu="gfx942", flags=()):
        (self.folder / "in.s").write_text(source)
        for command in (["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", *flags, "in.s", "-o", "in.o"],
                        ["ld.lld-22", "-shared", "in.o", "-o", name]):
            self.call(*command)
        return name

    def test_a_binary_takes_the_cycles_of_its_text(self):
        for gpu in ("gfx942", "gfx1100", "gfx1201"):
            path = GEMM.with_name(f"gemm.{gpu}.s")
            text, = self.report(0, path)["kernels"]
            binary, = self.report(0, self.link(path.read_text(), gpu=gpu))["kernels"]
            for key in ("name", "target", "cycles", "instructions", "waves", "stalls"):
                self.assertEqual(binary[key], text[key], (gpu, key))

    def test_every_format_names_addresses(self):
        name = self.link(FUNCTION + STALE)
        kernel, = self.report(1, name)["kernels"]
        first, second, wait = kernel["lines"][:3]
        self.assertEqual((wait["line"], wait["address"], wait["text"]), (None, first["address"] + 16, "s_waitcnt vmcnt(0)"))
        self.assertEqual(wait["waited_for"][0]["address"], second["address"])
        self.assertEqual(kernel["stale"][0]["producer"], {"line": None, "address": wait["address"] + 4})
        self.assertRegex("".join(kernel["assumptions"]), rf"\(at {first['address']:#x}\b")
        text = self.simulate(1, name, "--max-instructions", "20").stdout
        self.assertRegex(text, f"at {wait['address']:#x}, takes .*, and waits for {second['address']:#x}")
        self.assertIn(f"in the loop k at {first['address']:#x}", text)
        self.assertNotRegex(text, r"\blines? \d")
        self.assertIn(f'"at":"{wait["address"]:#x}"', self.simulate(1, name, "--format", "perfetto").stdout)

    def test_a_loop_is_named_by_its_address_and_compared_by_its_order(self):
        name = self.link(FUNCTION + LOOP.replace("k:\n", "k:\n  s_nop 0\n"))
        label = self.report(0, name)["kernels"][0]["loops"][0]["label"]
        self.assertEqual(self.report(0, name, "--trip", f"{label}=3")["kernels"][0]["loops"][0]["iterations"], 3)
        self.assertIn("no loop has the label or address '0x2'", self.simulate(2, name, "--trip", "0x2=3").stderr)
        other = self.link(FUNCTION + SLOWER.replace("k:\n", "k:\n  s_nop 0\n  s_nop 0\n"), "other.co")
        self.assertEqual([loop["name"] for loop in self.report(0, name, "--compare", other)["comparisons"][0]["loops"]], ["loop 1"])

    def test_lines_name_their_source_by_loc(self):
        (self.folder / "loc.s").write_text(LOOP.replace("  s_wait", '.file 1 "/src/add.hip"\n.loc 1 9 2\n  s_wait'))
        _, load, wait, *_ = self.report(0, "loc.s")["kernels"][0]["lines"]
        self.assertNotIn("source", load)
        self.assertEqual((wait["line"], wait["source"]), (8, {"path": "/src/add.hip", "line": 9, "column": 2}))
        self.assertIn("s_waitcnt vmcnt(0)  from /src/add.hip:9", self.simulate(0, "loc.s").stdout)
        self.assertIn('"source":"/src/add.hip:9"', self.simulate(0, "loc.s", "--format", "perfetto").stdout)

    def test_lines_name_their_source_by_dwarf(self):
        name = self.link(FUNCTION + LOOP, flags=["-g"])
        wait = self.report(0, name)["kernels"][0]["lines"][2]
        self.assertEqual((wait["path"], wait["line"], wait["source"]), ("in.s", 8, {"path": "in.s", "line": 8, "column": None}))
        self.assertRegex(self.simulate(0, name).stdout, rf"{wait['address']:#x} .* s_waitcnt vmcnt\(0\)  from in.s:8")

    def test_every_code_object_runs_and_is_compared_on_its_own_target(self):
        objects = [self.link(FUNCTION + LOOP.replace("gfx942", gpu), f"{gpu}.co", gpu) for gpu in ("gfx942", "gfx1030")]
        self.call("ar", "rcS", "both.a", *objects)
        report = self.report(0, "both.a", "--compare", "both.a", "--max-slowdown", "0")
        self.assertCountEqual([kernel["target"] for kernel in report["kernels"]], ["gfx942", "gfx1030"])
        self.assertEqual([change["cycles"]["after"] for change in report["comparisons"]], [k["cycles"] for k in report["kernels"]])

    def test_replay_and_issue_log_are_refused(self):
        name = self.link(FUNCTION + LOOP)
        for flag in ("--replay", "--issue-log"):
            self.assertIn(f"{flag} names lines, and a binary has none", self.simulate(2, name, flag, "loop.s").stderr)


class ColourTest(ReportTest):
    def test_colour_adds_nothing_else_and_the_user_adds_none(self):
        (self.folder / "\x1b[5m.s").write_text(STALE)
        arguments = ("\x1b[5m.s", "--compare", "slower.s")
        plain, coloured = self.simulate(1, *arguments).stdout, self.simulate(1, *arguments, "--color", "always").stdout
        self.assertIn("\x1b[1;31merror:\x1b[0m", coloured)
        self.assertNotIn("\x1b", plain)
        self.assertEqual(re.sub("\x1b\\[[0-9;]+m", "", coloured), plain)


class SlowdownTest(ReportTest):
    def test_other_may_be_slower_by_the_threshold_and_no_more(self):
        cycles = self.report(0, "loop.s", "--compare", "slower.s")["comparisons"][0]["cycles"]
        slowdown = 100 * (cycles["after"] / cycles["before"] - 1)
        self.simulate(0, "loop.s", "--compare", "slower.s", "--max-slowdown", f"{slowdown + 0.01}")
        run = self.simulate(1, "loop.s", "--compare", "slower.s", "--max-slowdown", f"{slowdown - 0.01}%")
        self.assertIn(f"slower.s: error: k takes {cycles['after']:.0f} cycles, {slowdown:.2f}% longer than", run.stderr)
        self.assertIn("from this file to slower.s", run.stdout)

    def test_a_kernel_that_is_as_fast_or_faster_passes(self):
        self.simulate(0, "loop.s", "--compare", "loop.s", "--max-slowdown", "0")
        self.simulate(0, "slower.s", "--compare", "loop.s", "--max-slowdown", "0")

    def test_a_run_that_is_cut_short_does_not_pass(self):
        run = self.simulate(1, "loop.s", "--compare", "slower.s", "--max-slowdown", "1000", "--max-instructions", "45")
        self.assertIn("slower.s: error: k does not end", run.stderr)

    def test_a_kernel_that_other_lacks_is_named(self):
        (self.folder / "two.s").write_text(LOOP + ".type extra,@function\nextra:\n  s_endpgm\n")
        self.assertIn("has no kernel extra", self.simulate(0, "two.s", "--compare", "loop.s", "--max-slowdown", "0").stderr)

    def test_bad_usage(self):
        self.assertIn("--compare", self.simulate(2, "loop.s", "--max-slowdown", "5").stderr)
        for value in ("-1", "nan", "inf", "fast", "5x", "%"):
            self.assertIn("percentage", self.simulate(2, "loop.s", "--compare", "loop.s", f"--max-slowdown={value}").stderr)


if __name__ == "__main__":
    unittest.main()
